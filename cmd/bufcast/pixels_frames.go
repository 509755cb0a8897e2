package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/headroom"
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
func (l frameLayout) read(r io.Reader, buffer []byte, number int64) ([]byte, error) {
	// The first frame is begun in a small buffer, so a mistyped size costs no memory.
	if buffer == nil {
		buffer = make([]byte, min(l.bytes, 1<<20))
	}
	n, err := io.ReadFull(r, buffer[:min(cap(buffer), l.bytes)])
	if err == nil && n < l.bytes {
		start := buffer
		if buffer, err = l.allocate(); err != nil {
			return nil, err
		}
		n, err = io.ReadFull(io.MultiReader(bytes.NewReader(start), r), buffer)
	}
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	return buffer[:n], l.checkLength((number-1)*int64(l.bytes) + int64(n))
}

func (l frameLayout) allocate() ([]byte, error) {
	frame, err := headroom.Bytes(l.bytes)
	if err != nil {
		return nil, fmt.Errorf("a frame of %s in %s: %w", l.size, l.format, err)
	}
	return frame, nil
}

// holds reports whether a stream of this length is whole frames.
func (l frameLayout) holds(length int64) bool {
	rest := length % int64(l.bytes)
	return rest == 0 || rest >= int64(l.least)
}

// checkLength refuses a stream that ends inside a frame.
func (l frameLayout) checkLength(length int64) error {
	if l.holds(length) {
		return nil
	}
	return fmt.Errorf("frame %d ends after %d of its %d bytes: %s", length/int64(l.bytes)+1, length%int64(l.bytes), l.bytes, l.adviceFor(length))
}

// adviceFor tries the heights to which decoders pad a frame.
func (l frameLayout) adviceFor(length int64) string {
	for _, multiple := range []int{16, 32, 64} {
		coded := frameSize{l.size.width, (l.size.height + multiple - 1) / multiple * multiple}
		if padded, err := newFrameLayout(l.format, coded, l.pitch); err == nil && coded != l.size && padded.holds(length) {
			return fmt.Sprintf("the length fits frames of %d rows, to which decoders pad %d: if so, give --size %s", coded.height, l.size.height, coded)
		}
	}
	return "check --from, --size and --in-pitch"
}

// frameJob converts a stream of raw frames.
type frameJob struct {
	in, out  frameLayout
	convert  func(dst, src []byte) error
	writePNG func(w io.Writer, frame []byte) error // nil for raw output
}

func (j frameJob) run(w io.Writer, stream source) error {
	in := bufio.NewReaderSize(stream, 64<<10)
	// A file's length is known before any output. A header would explain a wrong one.
	if wrongLength := j.in.checkLength(stream.length); wrongLength != nil {
		_, err := in.Peek(1)
		return cmp.Or(err, wrongLength)
	}
	if j.writePNG != nil {
		return j.runOnce(w, in)
	}
	out := bufio.NewWriterSize(w, 64<<10)
	var dst, src []byte
	for number := int64(1); ; number++ {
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
			if dst, err = j.out.allocate(); err != nil {
				return err
			}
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
	switch more, err := io.CopyN(io.Discard, in, int64(j.in.bytes)); {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case more >= int64(j.in.least):
		return fmt.Errorf("it holds more than one frame of %s, and a PNG takes one: check --from, --size and --in-pitch, or cut a frame out",
			words.Count(j.in.bytes, "byte"))
	case more > 0:
		return j.in.checkLength(int64(j.in.bytes) + more)
	}
	return j.writeOne(w, src)
}

func (j frameJob) writeOne(w io.Writer, src []byte) error {
	dst, err := j.out.allocate()
	if err != nil {
		return err
	}
	if err := j.convert(dst, src); err != nil {
		return err
	}
	if j.writePNG != nil {
		return j.writePNG(w, dst)
	}
	_, err = w.Write(dst)
	return err
}
