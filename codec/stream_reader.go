package codec

import "io"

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
			converted = r.finish()
			if r.err == nil {
				r.err = io.EOF
			}
		case r.ended != nil:
			r.err = r.ended
		case idle == patience:
			r.err = io.ErrNoProgress
		default:
			var n int
			n, r.ended = r.source.Read(r.in[len(r.in):cap(r.in)])
			r.in, idle = r.in[:len(r.in)+n], idle+1
			if n > 0 {
				idle = 0
			}
			converted = r.drain(dst)
		}
	}
	return converted
}
