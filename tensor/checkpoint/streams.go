package checkpoint

import (
	"context"
	"fmt"
	"io"
)

type writerAtFunc func(p []byte, offset int64) (int, error)

func (f writerAtFunc) WriteAt(p []byte, offset int64) (int, error) { return f(p, offset) }

type readerAtFunc func(p []byte, offset int64) (int, error)

func (f readerAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

// inOrder lets a stream stand in for a file that is written from front to back.
func inOrder(w io.Writer) io.WriterAt {
	var next int64
	return writerAtFunc(func(p []byte, offset int64) (int, error) {
		if offset != next {
			return 0, fmt.Errorf("a stream at byte %d cannot be written at byte %d", next, offset)
		}
		n, err := w.Write(p)
		next += int64(n)
		if err == nil && n < len(p) {
			err = io.ErrShortWrite
		}
		return n, err
	})
}

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.r.Read(p)
}

type contextWriter struct {
	ctx context.Context
	w   io.Writer
}

func (w contextWriter) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.w.Write(p)
}
