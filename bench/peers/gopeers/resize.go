package gopeers

import (
	"image"

	"golang.org/x/image/draw"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/pixel/resize"
)

// xImage has the bicubic rows of rgb. Go has no image of three bytes a pixel, so it resizes a copy with alpha.
func xImage() peer.Library {
	scaling := func(to, from bench.Surface) peer.Peer {
		return peer.Peer{Row: bench.Resizing(to, from, resize.Bicubic).Name, Tolerance: 1, Bind: func(j peer.Job) (bench.Timer, error) {
			wideTo, wideFrom := to, from
			wideTo.Format, wideFrom.Format = "rgba", "rgba"
			dst, src := image.NewRGBA(image.Rect(0, 0, to.Width, to.Height)), image.NewRGBA(image.Rect(0, 0, from.Width, from.Height))
			scaler, checked := draw.CatmullRom.NewScaler(to.Width, to.Height, from.Width, from.Height), false
			return j.Doing(func() error {
				scaler.Scale(dst, dst.Rect, src, src.Rect, draw.Src, nil)
				// Only the first run is checked, and it is not timed.
				if checked {
					return nil
				}
				checked = true
				return to.From(j.Dst, wideTo, dst.Pix)()
			}), wideFrom.From(src.Pix, from, j.Src)()
		}}
	}
	return peer.Library{Name: "x/image", Version: version("golang.org/x/image"), Peers: []peer.Peer{
		scaling(bench.Surface{Format: "rgb", Width: 640, Height: 360}, bench.FullHD("rgb")),
		scaling(bench.FullHD("rgb"), bench.Surface{Format: "rgb", Width: 1280, Height: 720}),
	}}
}
