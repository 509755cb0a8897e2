package engine

const (
	// LineBytes is the size of a cache line.
	LineBytes = 64
	// FarBytes of reading and writing pass the second-level cache. For a piece of
	// that size, kernels prefetch and tiles are small, so that memory is never left
	// idle for long.
	FarBytes          = 1 << 20
	nearTile, farTile = 12 << 10, 6 << 10 // bytes of planes and scratch
	// warmBytes of reading and writing fit the last-level cache.
	warmBytes, warmTile = 24 << 20, 24 << 10
	// minTile, in elements, keeps the cost of calling each step small.
	minTile = 256
	// chunkBytes bounds one call of a kernel, which cannot be preempted.
	chunkBytes = 256 << 10
	// maxScratch is the most stack that a tile takes.
	maxScratch = 32 << 10
)

// pace holds the sizes above, in a plan's elements.
type pace struct{ far, nearTile, farTile, warmTile, chunk int }

func (p *Plan) setPace() {
	elements := func(bytes int) int { return 8 * bytes / (p.scratchBits + p.edgeBits) &^ (p.block - 1) }
	most := elements(maxScratch - 2*LineBytes)
	if most == 0 {
		panic("engine: no room for a block of " + p.String())
	}
	tile := func(bytes int) int { return min(max(elements(bytes), minTile, p.block), most) }
	p.pace = pace{8 * FarBytes / p.edgeBits, tile(nearTile), tile(farTile), tile(warmTile), elements(chunkBytes)}
}

func (p *Plan) isFar(piece Piece) bool {
	return int64(piece.Width)*int64(piece.Height) >= int64(p.pace.far)
}
