package data

import "context"

// Pace says how a file is best read.
type Pace struct {
	// Request is the bytes that are worth asking for at once.
	Request int64
	// Gap is the most bytes that are cheaper to read through than to ask around.
	Gap int64
	// Requests is how many reads should be under way, or 0 for one on each core.
	Requests int
}

// The paces of a file in the page cache, of another file system, and of one that
// answers from afar, as object storage does.
var (
	LocalPace   = Pace{Request: rowMajorPieceBytes, Gap: 256}
	ForeignPace = Pace{Request: 2 << 20, Gap: 256}
	DistantPace = Pace{Request: 4 << 20, Gap: 1 << 20, Requests: 8}
)

// window is the bytes of a tensor that a worker has read last. Through it, many
// short runs take one read.
type window struct {
	of     *Stored
	offset int64
	bytes  buffer[byte]
}

// read returns n bytes of t, which are valid until the next call. If it has to ask
// the file, it reads on towards the offset useful.
func (w *window) read(ctx context.Context, t *Stored, offset, n, useful int64) ([]byte, error) {
	if w.of != t || offset < w.offset || offset+n > w.offset+int64(len(w.bytes)) {
		w.of, w.offset = nil, offset
		w.bytes = w.bytes.sized(max(n, min(useful-offset, t.File.Pace.Request)))
		if err := t.Read(ctx, w.bytes, offset); err != nil {
			return nil, err
		}
		w.of = t
	}
	return w.bytes[offset-w.offset:][:n], nil
}

// sideWindows serves the few small tensors that go with a weight, such as its scales.
type sideWindows struct {
	windows [4]window
	oldest  int
}

// read is window.read, and reads a little ahead, since the next run needs what follows.
func (s *sideWindows) read(ctx context.Context, t *Stored, offset, n int64) ([]byte, error) {
	useful := min(offset+max(t.File.Pace.Gap, 4<<10), t.Size)
	for i := range s.windows {
		if s.windows[i].of == t {
			return s.windows[i].read(ctx, t, offset, n, useful)
		}
	}
	w := &s.windows[s.oldest]
	s.oldest = (s.oldest + 1) % len(s.windows)
	return w.read(ctx, t, offset, n, useful)
}
