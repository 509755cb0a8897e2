package data

import (
	"context"
	"encoding/binary"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// rect is a part of a matrix.
type rect struct{ row, column, height, width int64 }

// codeRun is how many codes fill whole words, whatever their size.
const codeRun = 32

// inWholeRuns widens r to the runs that it touches.
func (r rect) inWholeRuns() rect {
	start := r.column / codeRun * codeRun
	return rect{r.row, start, r.height, ceil.Multiple(r.column+r.width, codeRun) - start}
}

func (r rect) contains(inner rect) bool {
	return r.row <= inner.row && inner.row+inner.height <= r.row+r.height && r.column <= inner.column && inner.column+inner.width <= r.column+r.width
}

// codeMatrix is codes as a tensor holds them.
type codeMatrix struct {
	data                 *Stored
	layout               Layout
	offset               int64 // in data
	bits, rows, rowBytes int64
}

const (
	wordBytes = 4
	// unpackSlack is the room that [unpack] needs after its codes.
	unpackSlack = 8
	// chunkBytes of a transposed matrix are read and turned at once, in the first-level cache.
	chunkBytes = 32 << 10
)

// read returns a rectangle of whole runs in the layout [AlongRows], with room for
// [unpack] after it. Codes past the end of a row are arbitrary.
func (m codeMatrix) read(ctx context.Context, s *scratch, into *buffer[byte], r rect) (byteRows, error) {
	const rowsInWord = 8
	pitch, start, above := r.width*m.bits/8, r.column*m.bits/8, int64(0)
	size := min(pitch, m.rowBytes-start)
	if m.layout == InterleavedTransposed {
		above = r.row % rowsInWord
		r.row, r.height = r.row-above, ceil.Multiple(above+r.height, rowsInWord)
	}
	if m.layout.isTransposed() && pitch >= 8*engine.LineBytes { // the padding of a short row would outweigh it
		pitch = oddLines(pitch)
	}
	dst := byteRows{into.sized(r.height*pitch + unpackSlack), pitch}
	var err error
	switch m.layout {
	case WordsDown:
		err = m.readWordsDown(ctx, s, dst, r, size)
	case InterleavedTransposed:
		err = m.readNibblesDown(ctx, s, dst, r, size)
	case AlongRows, Interleaved:
		err = s.readRange(ctx, dst, m.data, byteRange{m.offset + r.row*m.rowBytes + start, m.rowBytes, r.height, size})
	}
	if m.layout == Interleaved {
		deinterleave(dst.bytes[:r.height*pitch])
	}
	return byteRows{dst.bytes[above*pitch:], pitch}, err
}

// oddLines pads a row, so that those below it do not compete for the same part of the cache.
func oddLines(size int64) int64 { return ceil.Multiple(size, engine.LineBytes) | engine.LineBytes }

// stepFor returns how many bytes of each row to transpose at once: whole cache lines.
func stepFor(height int64) int64 {
	return max(chunkBytes/height/engine.LineBytes, 1) * engine.LineBytes
}

// readWordsDown fills size bytes of each row.
func (m codeMatrix) readWordsDown(ctx context.Context, s *scratch, dst byteRows, r rect, size int64) error {
	firstWord, pitch, step := r.column*m.bits/32, m.rows*wordBytes, stepFor(r.height)
	for at := int64(0); at < size; at += step {
		words := min(step, size-at) / wordBytes
		stored, err := s.readRows(ctx, m.data, byteRange{m.offset + (firstWord+at/wordBytes)*pitch + r.row*wordBytes, pitch, words, r.height * wordBytes})
		if err != nil {
			return err
		}
		if err := s.packed.transpose(dst.at(0, at), stored, codec.U32, r.height, words); err != nil {
			return err
		}
	}
	return nil
}

// readNibblesDown first joins each two stored rows into one of bytes. Those can be transposed.
func (m codeMatrix) readNibblesDown(ctx context.Context, s *scratch, dst byteRows, r rect, size int64) error {
	pitch, width, step := m.rows/2, r.height/2, stepFor(r.height)
	for at := int64(0); at < size; at += step {
		pairs := min(step, size-at)
		stored, err := s.readRows(ctx, m.data, byteRange{m.offset + (r.column+2*at)*pitch + r.row/2, pitch, 2 * pairs, width})
		if err != nil {
			return err
		}
		zipped := byteRows{s.packed.bytes.sized(pairs * oddLines(r.height)), oddLines(r.height)}
		var work engine.Work
		work.Dst[0] = zipped.plane()
		work.Src[0], work.Src[1] = byteRows{stored.bytes, 2 * stored.pitch}.plane(), byteRows{stored.from(1).bytes, 2 * stored.pitch}.plane()
		engine.Cached(zipping{asm.Best()}, zipping.plan).Run(&work, engine.Piece{Width: int(width / wordBytes), Height: int(pairs)})
		if err := s.packed.transpose(dst.at(0, at), zipped, codec.U8, r.height, pairs); err != nil {
			return err
		}
	}
	return nil
}

type zipping struct{ tier asm.Tier }

func (z zipping) plan() *engine.Plan {
	p := &engine.Plan{Tier: z.tier}
	p.Finish(p.Apply(kernel.ZipNibbles([8]byte{0, 4, 1, 5, 2, 6, 3, 7}), p.Source(32), p.Source(32)))
	return p
}

// deinterleave swaps the middle bytes of each word, and then the middle nibbles of each half.
func deinterleave(words []byte) {
	swap := func(x, mask uint32, distance int) uint32 {
		differing := (x ^ x>>distance) & mask
		return x ^ differing ^ differing<<distance
	}
	for ; len(words) >= wordBytes; words = words[wordBytes:] {
		binary.LittleEndian.PutUint32(words, swap(swap(binary.LittleEndian.Uint32(words), 0xff00, 8), 0x00f000f0, 4))
	}
}

// addOne adds 1 in every field of each word, whose size divides 32.
func addOne(words []byte, bits int64) {
	ones := ^uint32(0) / (1<<bits - 1)
	for ; len(words) >= wordBytes; words = words[wordBytes:] {
		binary.LittleEndian.PutUint32(words, binary.LittleEndian.Uint32(words)+ones)
	}
}

// unpack gives each code of whole runs a byte, less the offset. It takes eight codes at a time,
// and moves their upper half apart three times over. It reads up to seven bytes past them.
func unpack(dst, src []byte, bits int64, offset byte) {
	const eachByte, eachShort, eachWord = 0x0101010101010101, 0x0001000100010001, 0x0000000100000001
	n := uint(bits) & 15
	four, two, one := uint64(1)<<(4*n)-1, (uint64(1)<<(2*n)-1)*eachWord, (uint64(1)<<n-1)*eachShort
	// Below 128, a code plus 128 less the offset carries into no other byte.
	added, flipped := uint64(128-offset)*eachByte, uint64(128*eachByte)
	if bits == 8 {
		flipped = uint64(offset) * eachByte
	}
	for ; bits == 8 && len(dst) >= 32; dst, src = dst[32:], src[32:] {
		to, from := (*[32]byte)(dst), (*[32]byte)(src)
		for i := 0; i < 32; i += 8 {
			binary.LittleEndian.PutUint64(to[i:], binary.LittleEndian.Uint64(from[i:])^flipped)
		}
	}
	for ; len(dst) >= 8; dst, src = dst[8:], src[n:] {
		x := binary.LittleEndian.Uint64(src)
		x = x&four | x>>(4*n)&four<<32
		x = x&two | x>>(2*n)&two<<16
		x = x&one | x>>n&one<<8
		binary.LittleEndian.PutUint64(dst, (x+added)^flipped)
	}
}
