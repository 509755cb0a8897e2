package codec

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/bufcast/bufcast/internal/words"
)

// streamBytes is the size of a stream's two buffers together.
const streamBytes = 256 << 10

// stream is what Reader and Writer share: the bytes that wait for the rest of
// their element, and the position.
type stream struct {
	converter *Converter
	variant   variant // plain, or how it applies the scales
	scales    Scales
	in, out   []byte // in holds the waiting bytes; both have room for a round
	unit      int    // the fewest source bytes that give whole bytes
	elements  int64  // converted so far
	err       error
}

func newStream(c *Converter) stream {
	if !c.isSetUp() {
		return stream{err: errNoConverter}
	}
	to, from := c.To(), c.From()
	perUnit := 8 / min(to.Bits(), from.Bits(), 8)
	round := 8 * streamBytes / (to.Bits() + from.Bits()) &^ 255
	return stream{
		converter: c, unit: int(from.bytesFor(perUnit)),
		in: make([]byte, 0, from.bytesFor(round)), out: make([]byte, to.bytesFor(round)),
	}
}

var errNoStream = errors.New("the stream is not set up: make it with NewReader or NewWriter, and a reader or writer that is not nil")

// convert returns the bytes that src gives, in dst. An error ends the stream.
func (s *stream) convert(dst, src []byte) []byte {
	n, err := s.step(dst, src)
	if rangeErr, ok := errors.AsType[*RangeError](err); ok {
		rangeErr.Index = int(min(s.elements+int64(n), math.MaxInt))
	}
	s.elements, s.err = s.elements+int64(n), err
	return dst[:s.converter.To().bytesFor(n)]
}

func (s *stream) step(dst, src []byte) (int, error) {
	if s.variant == plain {
		return s.converter.Convert(dst, src)
	}
	scales := s.scales
	if scales.mostBlocks() > 1 && len(src) > 0 {
		if s.elements > int64(math.MaxInt-max(scales.Offset, 0)) {
			return 0, errors.New("the stream has more elements than the offset of its scales can count")
		}
		scales.Offset += int(s.elements)
	}
	return s.converter.scale(s.variant, dst, src, scales)
}

// drain converts the whole units that are waiting.
func (s *stream) drain(dst []byte) []byte {
	whole := len(s.in) - len(s.in)%s.unit
	dst = s.convert(dst, s.in[:whole])
	s.in = s.in[:copy(s.in, s.in[whole:])]
	return dst
}

// finish converts what is left at the end, which can only be too few elements to fill a byte.
func (s *stream) finish() []byte {
	from := s.converter.From()
	spare := len(s.in) % max(from.Size(), 1)
	converted := s.convert(s.out, s.in[:len(s.in)-spare])
	if s.err == nil && spare > 0 {
		s.err = fmt.Errorf("the stream ends %s into a %d-byte %v element: %w", words.Count(spare, "byte"), from.Size(), from, io.ErrUnexpectedEOF)
	}
	return converted
}

func writeAll(w io.Writer, b []byte) (int, error) {
	if len(b) == 0 {
		return 0, nil
	}
	n, err := w.Write(b)
	if err == nil && n < len(b) {
		err = io.ErrShortWrite
	}
	return n, err
}
