package split

// Rows says where one side of a [Box] lies in its buffer, in bytes.
type Rows struct {
	Start, PixelSize     int
	RowPitch, SlicePitch int // RowPitch is negative if the rows are flipped
}

// At returns the offset of a pixel.
func (r Rows) At(x, y, z int) int { return r.Start + x*r.PixelSize + y*r.RowPitch + z*r.SlicePitch }

// Box is pixels to convert, and their places on both sides.
type Box struct {
	Dst, Src             Rows
	Width, Height, Depth int
}

// Row returns the box of n elements at the start of both buffers.
func Row(n int) Box { return Box{Width: n, Height: 1, Depth: 1} }

// Pixels returns how many pixels b has.
func (b Box) Pixels() int { return b.Width * b.Height * b.Depth }

// merged joins slices, and then rows, that follow each other evenly.
func (b Box) merged() Box {
	if b.Dst.SlicePitch == b.Height*b.Dst.RowPitch && b.Src.SlicePitch == b.Height*b.Src.RowPitch {
		b.Height, b.Depth = b.Height*b.Depth, 1
	}
	if b.Dst.RowPitch == b.Width*b.Dst.PixelSize && b.Src.RowPitch == b.Width*b.Src.PixelSize {
		b.Width, b.Height = b.Width*b.Height, 1
	}
	return b
}

// Tiles is a box cut into bands of rows, or long rows cut into runs.
type Tiles struct {
	box           Box
	width, height int // of a whole tile
	across, down  int // tiles in a slice
}

// Tiles cuts b into tiles of at most the given number of pixels.
func (b Box) Tiles(pixels int) Tiles {
	if b.Pixels() == 0 {
		return Tiles{}
	}
	t := Tiles{box: b, width: min(b.Width, pixels), height: max(pixels/b.Width, 1)}
	t.across, t.down = Pieces(b.Width, t.width), Pieces(b.Height, t.height)
	return t
}

// Pieces returns how many pieces of the given size cover n.
func Pieces(n, size int) int { return n/size + min(n%size, 1) }

// Len returns the number of tiles.
func (t Tiles) Len() int { return t.across * t.down * t.box.Depth }

// At returns tile i, which has one slice.
func (t Tiles) At(i int) Box {
	x, y, z := i%t.across*t.width, i/t.across%t.down*t.height, i/t.across/t.down
	b := t.box
	b.Dst.Start, b.Src.Start = b.Dst.At(x, y, z), b.Src.At(x, y, z)
	b.Width, b.Height, b.Depth = min(t.width, b.Width-x), min(t.height, b.Height-y), 1
	return b
}
