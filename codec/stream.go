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

// Reader converts what it reads from another reader, in bounded memory.
type Reader struct {
	stream
	source  io.Reader
	ended   error  // what the source returned
	pending []byte // converted and not yet read
}

// NewReader returns a reader of r's elements, converted by c. If r ends inside
// an element, the error wraps [io.ErrUnexpectedEOF]. The Index of a
// [*RangeError] counts from the start of the stream.
func NewReader(r io.Reader, c *Converter) *Reader { return &Reader{stream: newStream(c), source: r} }

// NewDequantizingReader is [NewReader] for [Converter.Dequantize]. The stream is
// the matrix from s.Offset on. The reader keeps the grids of s.
func NewDequantizingReader(r io.Reader, c *Converter, s Scales) *Reader {
	return newScalingReader(r, c, multiply, s)
}

// NewQuantizingReader is [NewDequantizingReader] for [Converter.Quantize].
func NewQuantizingReader(r io.Reader, c *Converter, s Scales) *Reader {
	return newScalingReader(r, c, divide, s)
}

func newScalingReader(r io.Reader, c *Converter, v variant, s Scales) *Reader {
	reader := NewReader(r, c)
	reader.variant, reader.scales = v, s
	return reader
}

// Read fills p, which may have any length, with converted bytes.
func (r *Reader) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	// A large p is filled directly, which saves a copy.
	if len(r.pending) == 0 && len(p) >= len(r.out) {
		r.pending = r.next(p)
		if n := len(r.pending); n > 0 && &r.pending[0] == &p[0] {
			r.pending = nil
			return n, nil
		}
	} else if len(r.pending) == 0 {
		r.pending = r.next(r.out)
	}
	if len(r.pending) == 0 {
		return 0, r.err
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// WriteTo writes the rest of the converted stream to w. [io.Copy] calls it.
func (r *Reader) WriteTo(w io.Writer) (total int64, err error) {
	for len(r.pending) > 0 || r.err == nil {
		n, err := writeAll(w, r.pending)
		total, r.pending = total+int64(n), r.pending[n:]
		if err != nil {
			return total, err
		}
		r.pending = r.next(r.out)
	}
	if r.err == io.EOF { //nolint:errorlint // a wrapped EOF is not a clean end
		return total, nil
	}
	return total, r.err
}

// next returns some converted bytes, or none once r.err is set.
func (r *Reader) next(dst []byte) (converted []byte) {
	const patience = 100 // empty reads in a row, as in bufio
	if r.source == nil {
		r.err = errNoStream
	}
	for idle := 0; len(converted) == 0 && r.err == nil; {
		switch {
		case r.ended == io.EOF: //nolint:errorlint // a wrapped EOF is not a clean end
			if converted = r.finish(); r.err == nil {
				r.err = io.EOF
			}
		case r.ended != nil:
			r.err = r.ended
		case idle == patience:
			r.err = io.ErrNoProgress
		default:
			var n int
			if n, r.ended = r.source.Read(r.in[len(r.in):cap(r.in)]); n > 0 {
				idle = -1
			}
			r.in, idle = r.in[:len(r.in)+n], idle+1
			converted = r.drain(dst)
		}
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

// Writer converts what is written to it and passes it on, in bounded memory.
type Writer struct {
	stream
	target io.Writer
}

// NewWriter returns a writer that converts by c and writes to w. It holds back
// only the start of an element; call [Writer.Close] to learn that none is left.
// The Index of a [*RangeError] counts from the start of the stream.
func NewWriter(w io.Writer, c *Converter) *Writer { return &Writer{newStream(c), w} }

// Write converts p, which may begin and end inside an element. After an error,
// the count is of the bytes of p whose elements were passed on.
func (w *Writer) Write(p []byte) (int, error) {
	if w.target == nil {
		return 0, errNoStream
	}
	taken := 0
	for taken < len(p) && w.err == nil {
		rest, waiting := p[taken:], len(w.in)
		var converted []byte
		size := min(len(rest), cap(w.in))
		if waiting > 0 || size < w.unit {
			size = min(size, w.unit-waiting)
			w.in = append(w.in, rest[:size]...)
			converted = w.drain(w.out)
		} else {
			size -= size % w.unit
			converted = w.convert(w.out, rest[:size])
		}
		if passed := w.pass(converted); w.err != nil {
			elements := 8 * passed / w.converter.To().Bits()
			size = min(max(elements*w.converter.From().Bits()/8-waiting, 0), size)
		}
		taken += size
	}
	return taken, w.err
}

func (w *Writer) pass(converted []byte) int {
	n, err := writeAll(w.target, converted)
	if err != nil {
		w.err = err
	}
	return n
}

var errClosed = errors.New("the writer is closed")

// Close returns the error that ended the stream, or one that wraps
// [io.ErrUnexpectedEOF] if it ends inside an element. It does not close the
// underlying writer.
func (w *Writer) Close() error {
	if w.target == nil {
		return errNoStream
	}
	if w.err == nil {
		if w.pass(w.finish()); w.err == nil {
			w.err = errClosed
		}
	}
	if errors.Is(w.err, errClosed) {
		return nil
	}
	return w.err
}
