package bench

import (
	"fmt"

	"github.com/bufcast/bufcast/pixel/tensorize"
)

// modelInput returns the row that makes a normalized float32 tensor of a 1080p picture.
func modelInput(format, model string, spec tensorize.Spec) Row {
	from := FullHD(format)
	spec.Mean, spec.Std = Mean, Std
	name := fmt.Sprintf("%s>planar_f32,%dx%d>%dx%d,%s", format, from.Width, from.Height, spec.Width, spec.Height, model)
	return Row{Name: name, FixedSize: true, Prepare: func(a *Arena, _ int) Work {
		dst, src := a.Buffers(12*spec.Width*spec.Height, from.Bytes())
		from.Paint(src)
		tensor := tensorize.Wrap(floatsOf(dst), spec)
		if from.IsFrame() {
			frame := from.Frame(src)
			return Work{dst, src, func() error {
				_, err := tensorize.FromFrame(tensor, 0, frame)
				return err
			}}
		}
		picture := from.Image(src)
		return Work{dst, src, func() error {
			_, err := tensorize.FromImage(tensor, 0, picture)
			return err
		}}
	}}
}

// modelInputRows have no targets.
func modelInputRows() []Row {
	clip := tensorize.Spec{Width: 224, Height: 224, Fit: tensorize.CenterCrop, Filter: tensorize.Bicubic, Anchor: tensorize.CenterRoundedDown}
	yolo := tensorize.Spec{Width: 640, Height: 640, Fit: tensorize.Letterbox, Fill: [3]uint8{114, 114, 114}}
	stretch := tensorize.Spec{Width: 640, Height: 640, Fit: tensorize.Stretch}
	return []Row{modelInput("rgb", "stretch", stretch), modelInput("rgb", "clip", clip), modelInput("nv12", "clip", clip), modelInput("nv12", "letterbox", yolo)}
}
