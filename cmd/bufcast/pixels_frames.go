package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/pixel"
)

// maxFrameBytes bounds memory, since a frame is converted whole.
const maxFrameBytes = min(8<<30, math.MaxInt/4)

// frameLayout says how one raw frame lies in a stream.
type frameLayout struct {
	format frameFormat
	size   frameSize
	pitch  int
	bytes  int // of a frame
	least  int // of the final frame, which may lack its last row's padding
}

func newFrameLayout(format frameFormat, size frameSize, pitch int) (frameLayout, error) {
	if format.yuv != 0 {
		return newYUVLayout(format, size, pitch)
	}
	var g grid.Grid
	err := g.Resolve(grid.Shape{PixelSize: format.packed.Size(), Width: size.width, Height: size.height, RowPitch: pitch})
	if err == nil && g.RowPitch > maxFrameBytes/size.height {
		err = fmt.Errorf("a frame of %s at pitch %d is over the limit of %d MiB", words.Count(size.height, "row"), g.RowPitch, maxFrameBytes>>20)
	}
	return frameLayout{format, size, g.RowPitch, g.SlicePitch, g.Span}, err
}

func (l frameLayout) image(frame []byte) pixel.Image {
	return pixel.Image{Pix: frame, Format: l.format.packed, Width: l.size.width, Height: l.size.height, RowPitch: l.pitch}
}

// read returns the next frame, in buffer if that is large enough, or io.EOF.
func (l frameLayout) read(r io.Reader, buffer []byte, number int) (frame []byte, err error) {
	if cap(buffer) >= l.bytes {
		var n int
		n, err = io.ReadFull(r, buffer[:l.bytes])
		frame = buffer[:n]
	} else {
		// Memory grows with the data, so a mistyped size costs none.
		frame, err = io.ReadAll(io.LimitReader(r, int64(l.bytes)))
	}
	switch {
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case len(frame) == 0:
		return nil, io.EOF
	case len(frame) < l.least:
		return nil, fmt.Errorf("frame %d ends after %d of its %d bytes: check --from, --size and --in-pitch", number, len(frame), l.bytes)
	}
	return frame, nil
}

// frameJob converts a stream of raw frames.
type frameJob struct {
	in, out  frameLayout
	convert  func(dst, src []byte) error
	writePNG func(w io.Writer, frame []byte) error // nil for raw output
}

func (j frameJob) run(w io.Writer, r io.Reader) error {
	in := bufio.NewReaderSize(r, 64<<10)
	if j.writePNG != nil {
		return j.runOnce(w, in)
	}
	out := bufio.NewWriterSize(w, 64<<10)
	var dst, src []byte
	for number := 1; ; number++ {
		// A live pipe gets each frame before we wait for the next.
		if in.Buffered() < j.in.bytes {
			if err := out.Flush(); err != nil {
				return err
			}
		}
		var err error
		if src, err = j.in.read(in, src, number); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if dst == nil {
			dst = make([]byte, j.out.bytes)
		}
		if err := j.convert(dst, src); err != nil {
			return err
		}
		if _, err := out.Write(dst); err != nil {
			return err
		}
	}
}

func (j frameJob) runOnce(w io.Writer, in *bufio.Reader) error {
	src, err := j.in.read(in, nil, 1)
	if errors.Is(err, io.EOF) {
		return errors.New("it is empty, and a PNG needs one frame")
	} else if err != nil {
		return err
	}
	if _, err := in.Peek(1); err == nil {
		return fmt.Errorf("it holds more than one frame of %s, and a PNG takes one: check --from, --size and --in-pitch, or cut a frame out",
			words.Count(j.in.bytes, "byte"))
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	return j.writeOne(w, src)
}

func (j frameJob) writeOne(w io.Writer, src []byte) error {
	dst := make([]byte, j.out.bytes)
	if err := j.convert(dst, src); err != nil {
		return err
	}
	if j.writePNG != nil {
		return j.writePNG(w, dst)
	}
	_, err := w.Write(dst)
	return err
}
