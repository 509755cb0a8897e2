package kernel

import "github.com/bufcast/bufcast/internal/race"

// StreamRowsParams are for a [Streamer].
type StreamRowsParams struct {
	Dst, Src, Ahead Rows
	Rows, Bytes     uint64
	// The rectangle to prefetch, and how many of its cache lines go with each row.
	AheadRows, AheadBytes, AheadLines uint64
}

// StreamRows is not among [All], because only tiers that stream have a form of it.
var StreamRows = &Kernel{name: "streamRows", forms: [maxTiers]Form{streamRowsGo, streamRowsGo, streamRowsGo, streamRowsGo}}

// Streamer copies rows of whole cache lines with stores that pass the cache by.
// Between rows it prefetches others, so that memory reads while it writes. It keeps
// its call as a [Transposer] does.
type Streamer struct {
	call   Call
	params StreamRowsParams
	form   Form
}

// Set names the tier, and the buffers to write and to prefetch with their pitches.
func (s *Streamer) Set(tier int, dst []byte, dstPitch int, ahead []byte, aheadPitch int) {
	s.form, s.call.Operand[0], s.call.Operand[2] = StreamRows.forms[tier], dst, ahead
	s.params.Dst.Pitch, s.params.Ahead.Pitch, s.params.AheadRows = uint64(dstPitch), uint64(aheadPitch), 0
}

// Ahead names the rectangle that the next run prefetches, which may be anywhere. Of
// a row that starts inside a line, that line is left out.
func (s *Streamer) Ahead(start, size, rows int) {
	s.params.Ahead.Start, s.params.AheadBytes, s.params.AheadRows = uint64(start+LongSide-1), uint64(size), uint64(rows)
}

// Run copies size bytes, a multiple of [LongSide], of each row. Where a row of the
// destination starts inside a line, both sides skip [ToLine] bytes, and go on for
// that much longer.
func (s *Streamer) Run(dstStart int, src []byte, srcPitch, size, rows int) {
	p := &s.params
	s.call.Operand[1], p.Src.Pitch, p.Dst.Start, p.Rows, p.Bytes = src, uint64(srcPitch), uint64(dstStart), uint64(rows), uint64(size)
	reach := size + Slack(s.call.Operand[0], dstStart, int(p.Dst.Pitch))
	p.Dst.touch(s.call.Operand[0], rows, reach, race.Write)
	p.Src.touch(src, rows, reach, race.Read)
	s.start()
}

// Prefetch is a run that copies nothing.
func (s *Streamer) Prefetch() {
	s.params.Rows = 0
	s.start()
}

func (s *Streamer) start() {
	p := &s.params
	lines := (p.AheadBytes + LongSide - 1) / LongSide * p.AheadRows
	p.AheadLines = (lines-1)/max(p.Rows, 1) + 1
	s.form(&s.call, Params(p))
}

// ToLine returns the bytes from b[at] to the next start of a cache line, or 0 if it is one.
func ToLine(b []byte, at int) int { return -(addressOf(b) + at) & (LongSide - 1) }

// Slack returns a bound on [ToLine] for all rows at a pitch.
func Slack(b []byte, start, pitch int) int {
	if pitch%LongSide == 0 {
		return ToLine(b, start)
	}
	return LongSide - 1
}

func streamRowsGo(c *Call, params Params) uint32 {
	p, dst, src := (*StreamRowsParams)(params), c.Operand[0], c.Operand[1]
	for y := range int(p.Rows) {
		skip := ToLine(dst, p.Dst.at(y))
		copy(dst[p.Dst.at(y)+skip:][:p.Bytes], src[p.Src.at(y)+skip:])
	}
	return 0
}
