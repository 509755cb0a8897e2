package resample

import (
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// tileBytes are transposed at a time. They stay in the first-level cache until each line is whole.
const tileBytes = 12 << 10

// band is some rows of the turned source, in the source's own orientation.
type band struct {
	engine.Plane     // starts at its first column
	first        int // column
	size         int // bytes of a row that may be read, unless the source is transposed
}

// readBand returns the given columns of some rows. It has all of bandRows, of
// which those past the given ones hold anything.
func (r *resampler) readBand(columns, rows span) band {
	dst, size := engine.Aligned(r.band[:]), r.srcPixel()
	if r.transposes {
		return band{Plane: r.read(dst, rows, columns), first: columns.start}
	}
	rowBytes := r.across.sources * size
	if src := r.src.Src[0]; r.isDirect() && !r.down.packed && rows.start+r.bandRows <= r.down.sources && rowBytes >= kernel.LongSide {
		src.Start += rows.start * src.Pitch
		return band{src, 0, rowBytes}
	}
	// Plans are quickest on whole blocks.
	if whole := (span{columns.start &^ (block - 1), min(ceil.Multiple(columns.end, block), r.across.sources)}); whole.len() <= r.bandColumns() {
		columns = whole
	}
	b := band{engine.Plane{Bytes: dst, Pitch: columns.len() * size}, columns.start, columns.len()*size + kernel.LongSide}
	if !r.down.packed {
		r.read(dst, columns, rows)
		return b
	}
	for i := range rows.len() {
		y := r.down.unpacked(rows.start + i)
		r.read(dst[i*b.Pitch:], columns, span{y, y + 1})
	}
	return b
}

// nextBand returns where the source has the given columns of the band after some rows,
// if that is a rectangle of one plane.
func (r *resampler) nextBand(columns, rows span) kernel.Prefetch {
	src, size := &r.src.Src[0], r.srcPixel()
	if r.src.Routine != nil || r.src.Src[1].Bytes != nil || r.down.packed || r.transposes {
		return kernel.Prefetch{}
	}
	if r.src.Plan != nil {
		_, bits := r.src.Plan.Bits()
		size = bits / 8
	}
	return kernel.Prefetch{Bytes: src.Bytes, Start: src.Offset(columns.start, rows.end, 0, 8*size), Pitch: src.Pitch, Rows: r.bandRows, Size: columns.len() * size}
}

func (r *resampler) isDirect() bool { return r.src.Plan == nil && r.src.Routine == nil }

// read puts a rectangle of the source into tightly packed rows of dst.
func (r *resampler) read(dst []byte, columns, rows span) engine.Plane {
	if !r.isDirect() {
		return r.src.Read(dst, engine.Piece{X: columns.start, Y: rows.start, Width: columns.len(), Height: rows.len()})
	}
	src, size := &r.src.Src[0], columns.len()*r.srcPixel()
	for i := range rows.len() {
		copy(dst[i*size:][:size], src.Bytes[src.Start+(rows.start+i)*src.Pitch+columns.start*r.srcPixel():])
	}
	return engine.Plane{Bytes: dst, Pitch: size}
}

// columnsOf returns some columns of a band as the rows of a kernel's source. Each holds
// a run of the band's rows for each channel. Those of a transposed source are its own
// rows, with their channels in turn.
func (r *resampler) columnsOf(b *band, columns span) ([]byte, kernel.Rows) {
	if r.transposes {
		return b.Bytes, pitched(0, b.first, b.Pitch)
	}
	dst, size := engine.Aligned(r.columns[:]), r.srcPixel()
	t := kernel.Hide(new(kernel.Transposer))
	t.Set(r.tier, r.srcLane, dst, r.bandRows*r.srcLane, b.Bytes, b.Pitch)
	wanted := span{(columns.start - b.first) * size, (columns.end - b.first) * size}
	start := min(wanted.start, b.size-kernel.LongSide)
	t.Ahead(ceil.Multiple(wanted.len(), kernel.LongSide))
	for at := start; at < wanted.end; {
		// The last block moves back, so that it ends with the row.
		at = min(at, b.size-kernel.LongSide)
		run := min(tileBytes/r.bandRows, ceil.Multiple(wanted.end-at, kernel.LongSide), (b.size-at)&^(kernel.LongSide-1))
		t.Run((at-start)*r.bandRows, b.Start+at, r.bandRows, run/r.srcLane)
		at += run
	}
	return dst, pitched((wanted.start-start)*r.bandRows, columns.start, size*r.bandRows)
}
