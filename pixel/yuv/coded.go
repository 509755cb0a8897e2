package yuv

import (
	"fmt"
	"image"

	"github.com/bufcast/bufcast/internal/ceil"
)

// Codecs round a frame's size up to whole blocks, and drivers round its rows up
// further. The first entry stands for no rounding.
var (
	heightAlignments = [...]int{1, 16, 32, 64}
	widthAlignments  = [...]int{1, 16, 32, 64, 128, 256}
)

// checkNotCoded refuses a buffer whose length is exactly that of the frame at a
// coded size. Its rows or planes would be looked for in the wrong places. The
// frame itself takes size bytes, and a buffer of several such frames is fine.
func (l Layout) checkNotCoded(width, height, pitch, size, length int) error {
	if size == 0 || length <= size || length%size == 0 {
		return nil
	}
	for _, across := range widthAlignments {
		codedWidth := ceil.Multiple(width, across)
		if across > 1 && (pitch != 0 || codedWidth/2 >= width) {
			break // the pitch is stated, or the padding would outweigh the picture
		}
		for _, down := range heightAlignments {
			coded := image.Pt(codedWidth, ceil.Multiple(height, down))
			if l.row().Planes == 1 && coded.X == width {
				break // rows below a lone plane move nothing
			}
			if most, least, err := l.FrameSize(coded.X, coded.Y, pitch); err == nil && (length == most || length == least) {
				return l.codedError(image.Pt(width, height), coded, pitch, size)
			}
		}
	}
	return nil
}

func (l Layout) codedError(shown, coded image.Point, pitch, size int) error {
	call := fmt.Sprintf("Wrap(layout, %d, %d, buffer)", coded.X, coded.Y)
	if pitch != 0 {
		call = fmt.Sprintf("WrapPitched(layout, %d, %d, %d, buffer)", coded.X, coded.Y, pitch)
	}
	return fmt.Errorf("the buffer is exactly one %s frame of %d×%d, as decoders pad %d×%d: call %s and then Sub(image.Rect(0, 0, %d, %d)), "+
		"or pass buffer[:%d] if the frame is not padded", l, coded.X, coded.Y, shown.X, shown.Y, call, shown.X, shown.Y, size)
}
