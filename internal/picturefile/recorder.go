package picturefile

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/bufcast/bufcast/internal/headroom"
)

var errTruncated = errors.New("the file is truncated")

// recorder keeps the bytes that it reads. After an error it reads no more.
type recorder struct {
	r    *bufio.Reader
	data []byte
	err  error
}

// take returns the next n bytes, or nil. Memory grows with what arrives, not with n.
func (c *recorder) take(n int64) []byte {
	start := len(c.data)
	for n > 0 && c.err == nil {
		piece, err := c.r.Peek(int(min(n, int64(c.r.Size()))))
		c.keep(piece, err)
		_, _ = c.r.Discard(len(piece)) // they are in the buffer
		n -= int64(len(piece))
	}
	if c.err != nil {
		return nil
	}
	return c.data[start:]
}

// takeThrough reads up to and including the next delimiter.
func (c *recorder) takeThrough(delimiter byte) {
	for c.err == nil {
		piece, err := c.r.ReadSlice(delimiter)
		if !errors.Is(err, bufio.ErrBufferFull) {
			c.keep(piece, err)
			return
		}
		c.keep(piece, nil)
	}
}

func (c *recorder) keep(piece []byte, readErr error) {
	c.err = readErr
	if errors.Is(readErr, io.EOF) {
		c.err = errTruncated
	}
	if c.err == nil && len(piece) > cap(c.data)-len(c.data) {
		more := len(c.data) + len(piece)
		c.err = headroom.Check(int64(len(c.data)) + int64(more))
		if c.err == nil {
			c.data = slices.Grow(c.data, more)
		}
	}
	if c.err == nil {
		c.data = append(c.data, piece...)
	}
}
