package kernel

import "github.com/bufcast/bufcast/internal/race"

// CopyRowsParams are for a [RowCopier].
type CopyRowsParams struct {
	Dst, Src, Ahead Rows
	Rows, Bytes     uint64
	// The rectangle to prefetch, and how many of its cache lines go with each row.
	AheadRows, AheadBytes, AheadLines uint64
}

// CopyRows is not among [All], because only tiers that stream have a form of it.
var CopyRows = &Kernel{name: "copyRows", forms: [maxTiers]Form{copyRowsGo, copyRowsGo, copyRowsGo, copyRowsGo}}

// RowCopier copies short rows. Between them it prefetches others, so that memory
// reads while it writes. It keeps its call as a [Transposer] does.
type RowCopier struct {
	call   Call
	params CopyRowsParams
	form   Form
}

// Set names the tier, the destination and the buffer to prefetch with their
// pitches, and whether stores pass the cache by.
func (r *RowCopier) Set(tier int, dst []byte, dstPitch int, ahead []byte, aheadPitch int, stream bool) {
	r.form, r.call.Operand[0], r.call.Operand[2], r.call.Stream = CopyRows.forms[tier], dst, ahead, stream
	r.params.Dst.Pitch, r.params.Ahead.Pitch, r.params.AheadRows = uint64(dstPitch), uint64(aheadPitch), 0
}

// Ahead names the rectangle that the next run prefetches, which may be anywhere. Of
// a row that starts inside a line, that line is left out.
func (r *RowCopier) Ahead(start, size, rows int) {
	r.params.Ahead.Start, r.params.AheadBytes, r.params.AheadRows = uint64(start+LongSide-1), uint64(size), uint64(rows)
}

// OutputAhead says how many bytes from its stores a run that does not stream prefetches.
func (r *RowCopier) OutputAhead(distance int) { r.call.OutputAhead = distance + LongSide - 1 }

// Skip returns the bytes that a run leaves out of a row of the destination that
// starts at the given place. Only whole cache lines can be streamed.
func (r *RowCopier) Skip(start int) int { return skipOf(&r.call, start) }

// MostSkip returns a bound on [RowCopier.Skip] for that row and all after it.
func (r *RowCopier) MostSkip(start int) int {
	if r.call.Stream && r.params.Dst.Pitch%LongSide != 0 {
		return LongSide - 1
	}
	return r.Skip(start)
}

// Run copies size bytes, a multiple of [LongSide], of each row. On both sides they
// start [RowCopier.Skip] bytes into the row.
func (r *RowCopier) Run(dstStart int, src []byte, srcPitch, size, rows int) {
	p := &r.params
	r.call.Operand[1], p.Src.Pitch, p.Dst.Start, p.Rows, p.Bytes = src, uint64(srcPitch), uint64(dstStart), uint64(rows), uint64(size)
	reach := size + r.MostSkip(dstStart)
	p.Dst.touch(r.call.Operand[0], rows, reach, race.Write)
	p.Src.touch(src, rows, reach, race.Read)
	r.start()
}

// Prefetch is a run that copies nothing.
func (r *RowCopier) Prefetch() {
	r.params.Rows = 0
	r.start()
}

func (r *RowCopier) start() {
	p := &r.params
	lines := (p.AheadBytes + LongSide - 1) / LongSide * p.AheadRows
	p.AheadLines = (lines-1)/max(p.Rows, 1) + 1
	r.form(&r.call, Params(p))
}

func skipOf(c *Call, start int) int {
	if !c.Stream {
		return 0
	}
	return -(int(AddressOf(c.Operand[0])) + start) & (LongSide - 1)
}

func copyRowsGo(c *Call, params Params) uint32 {
	p, dst, src := (*CopyRowsParams)(params), c.Operand[0], c.Operand[1]
	for y := range int(p.Rows) {
		skip := skipOf(c, p.Dst.at(y))
		copy(dst[p.Dst.at(y)+skip:][:p.Bytes], src[p.Src.at(y)+skip:])
	}
	return 0
}
