package peer

import (
	"math/rand/v2"
	"slices"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Groups returns the listed rows, and then those that exist because a peer does
// nothing closer: VOLK and segmentio/asm swap only in place, and image/draw is
// quick for only a few pairs.
func Groups() []bench.Group {
	groups := bench.Groups()
	add := func(name string, rows ...bench.Row) {
		g := &groups[slices.IndexFunc(groups, func(g bench.Group) bool { return g.Name == name })]
		g.Rows = append(g.Rows, rows...)
	}
	add(bench.Numbers, inPlace("swap16", codec.Swap16), inPlace("swap32", codec.Swap32), inPlace("swap64", codec.Swap64))
	add(bench.PixelsAndFrames, bench.Pixels("rgba", "gray"),
		bench.Row{Name: "rgba>rgba,premultiply", Prepare: premultiply},
		bench.Row{Name: "i420>rgba,full range", Prepare: fullRange})
	return groups
}

// Prepare returns the job of a row.
func Prepare(row bench.Row, a *bench.Arena, traffic int) Job {
	return Job{row.Prepare(a, traffic), row.Name, traffic}
}

func inPlace(name string, swap func(dst, src []byte) (int, error)) bench.Row {
	return bench.Row{Name: name + ",in place", Prepare: func(a *bench.Arena, traffic int) bench.Work {
		b, _ := a.Buffers(traffic/2, 0)
		bench.Weights(b, codec.F32)
		return bench.Work{Dst: b, Src: b, Run: func() error {
			_, err := swap(b, b)
			return err
		}}
	}}
}

func premultiply(a *bench.Arena, traffic int) bench.Work {
	w, h := bench.Size(traffic, 64)
	dst, src := a.Buffers(4*w*h, 4*w*h)
	// bench.Picture is opaque, which would leave nothing to multiply.
	noise := make([]byte, 1<<16)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	bench.Repeat(src, noise)
	return bench.Work{Dst: dst, Src: src, Run: func() error {
		return pixel.Convert(
			pixel.Image{Pix: dst, Format: pixel.RGBAUnorm8.Premultiplied(), Width: w, Height: h},
			pixel.Image{Pix: src, Format: pixel.RGBAUnorm8, Width: w, Height: h})
	}}
}

func fullRange(a *bench.Arena, traffic int) bench.Work {
	work := bench.Frames(yuv.I420, false).Prepare(a, traffic)
	w, h := bench.Size(traffic, 12+32)
	frame, err := yuv.Wrap(yuv.I420, w, h, work.Src)
	frame.Matrix, frame.Range = yuv.BT601, yuv.Full
	picture := pixel.Image{Pix: work.Dst, Format: pixel.RGBAUnorm8, Width: w, Height: h}
	work.Run = func() error {
		if err != nil {
			return err
		}
		return yuv.Decode(picture, frame)
	}
	return work
}
