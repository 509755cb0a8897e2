package main

import (
	"fmt"
	"math"

	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/headroom"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// maxFrameBytes bounds memory, since a frame is converted whole.
const maxFrameBytes = min(8<<30, math.MaxInt/4)

// frameLayout says how one frame lies in its bytes.
type frameLayout struct {
	format frameFormat
	size   frameSize
	pitch  int
	bytes  int // of a frame
	least  int // of the final frame, which may lack its last row's padding
}

// newFrameLayout takes a pitch of 0 for rows without padding.
func newFrameLayout(format frameFormat, size frameSize, pitch int) (frameLayout, error) {
	if format.isYUV() {
		bytes, least, err := format.yuv.FrameSize(size.width, size.height, pitch)
		if err == nil && bytes > maxFrameBytes {
			err = fmt.Errorf("a frame of %d bytes is over the limit of %d MiB", bytes, maxFrameBytes>>20)
		}
		return frameLayout{format, size, pitch, bytes, least}, err
	}
	var g grid.Grid
	err := g.Resolve(grid.Shape{PixelSize: format.packed.Size(), Width: size.width, Height: size.height, RowPitch: pitch})
	if err == nil && g.RowPitch > maxFrameBytes/size.height {
		err = fmt.Errorf("a frame of %s at pitch %d is over the limit of %d MiB", words.Count(size.height, "row"), g.RowPitch, maxFrameBytes>>20)
	}
	return frameLayout{format, size, g.RowPitch, g.SlicePitch, g.Span}, err
}

func (l frameLayout) allocate() ([]byte, error) {
	data, err := headroom.Bytes(l.bytes)
	if err != nil {
		return nil, fmt.Errorf("a frame of %s in %s: %w", l.size, l.format, err)
	}
	return data, nil
}

func (l frameLayout) image(data []byte) pixel.Image {
	return pixel.Image{Pix: data, Format: l.format.packed, Width: l.size.width, Height: l.size.height, RowPitch: l.pitch}
}

// frame describes data for the library.
func (l frameLayout) frame(data []byte, c yuvCoding) (frame, error) {
	if !l.format.isYUV() {
		return frame{image: l.image(data)}, nil
	}
	f, err := yuv.WrapPitched(l.format.yuv, l.size.width, l.size.height, l.pitch, data)
	f.Matrix, f.Range = c.matrix, c.levels
	return frame{yuv: f}, err
}
