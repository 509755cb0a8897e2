package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
)

// frameReader gives the frames of a raw or y4m stream, which all have one layout.
type frameReader interface {
	// next returns a frame that lasts until the next call, or io.EOF.
	next() ([]byte, error)
	// hasNextAtHand reports whether next will not wait for a pipe.
	hasNextAtHand() bool
	// tooManyForPNG returns the error for a second frame.
	tooManyForPNG() error
}

// run converts a stream. After an error, the frames before it have been written.
func (j *frameJob) run(ctx context.Context, w io.Writer, in frameReader, out *frameWriter) error {
	buffered := bufio.NewWriterSize(w, bufferBytes)
	err := j.copyFrames(ctx, buffered, in, out)
	return cmp.Or(err, buffered.Flush())
}

func (j *frameJob) copyFrames(ctx context.Context, w *bufio.Writer, in frameReader, out *frameWriter) error {
	for {
		// A live pipe gets each frame before we wait for the next.
		if !in.hasNextAtHand() {
			if err := w.Flush(); err != nil {
				return err
			}
		}
		data, err := in.next()
		if errors.Is(err, io.EOF) {
			return out.finish(w)
		}
		if err == nil {
			data, err = j.convert(ctx, data)
		}
		if err == nil && j.out.format.file == pngFile {
			err = checkEnded(in)
		}
		if err == nil {
			err = out.write(w, data)
		}
		if err != nil {
			return err
		}
	}
}

// checkEnded refuses a stream that goes on, since a PNG would lose the rest.
func checkEnded(in frameReader) error {
	switch _, err := in.next(); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	}
	return in.tooManyForPNG()
}

// frameBuffer reads the bytes of one frame after another into the same memory.
type frameBuffer struct {
	frameLayout
	in   *bufio.Reader
	data []byte
}

// read returns fewer bytes than a frame has only at the end of the stream.
func (b *frameBuffer) read() ([]byte, error) {
	// The first frame is begun in a small buffer, so a mistyped size costs no memory.
	if b.data == nil {
		b.data = make([]byte, min(b.bytes, 1<<20))
	}
	n, err := io.ReadFull(b.in, b.data)
	if err == nil && n < b.bytes {
		start := bytes.NewReader(b.data)
		b.data, err = b.allocate()
		if err != nil {
			return nil, err
		}
		n, err = io.ReadFull(io.MultiReader(start, b.in), b.data)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return b.data[:n], err
}
