package codec

import (
	"errors"
	"io"
)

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
		passed := w.pass(converted)
		if w.err != nil {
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
		w.pass(w.finish())
		if w.err == nil {
			w.err = errClosed
		}
	}
	if errors.Is(w.err, errClosed) {
		return nil
	}
	return w.err
}
