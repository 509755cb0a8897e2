package native

import (
	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/libyuv"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
)

// libyuvGeometry returns libyuv's calls that resize and turn.
func libyuvGeometry() []peer.Peer {
	calling := func(row bench.Row, lead float64, call func(peer.Job) libyuv.Call) peer.Peer {
		return peer.Peer{Row: row.Name, Lead: [2]float64{peer.Memory: lead}, Bind: func(j peer.Job) (bench.Timer, error) { return j.Doing(call(j)), nil }}
	}
	scaling := func(to, from bench.Surface, ours resize.Filter, theirs libyuv.Filter) peer.Peer {
		p := calling(bench.Resizing(to, from, ours), besideLibyuv, func(j peer.Job) libyuv.Call {
			return libyuv.ScaleI420(to.Frame(j.Dst), from.Frame(j.Src), theirs)
		})
		p.Tolerance = 2
		return p
	}
	i420, bgra, nv12 := bench.FullHD("i420"), bench.FullHD("bgra"), bench.FullHD("nv12")
	bilinear := scaling(bench.Surface{Format: "i420", Width: 1280, Height: 720}, i420, resize.Bilinear, libyuv.Bilinear)
	bilinear.Shortcut = "does not antialias"

	screen := bench.Surface{Format: "bgra", Width: 3840, Height: 2160}
	twoCalls := calling(bench.Resizing(nv12, screen, resize.Box), 1.3, func(j peer.Job) libyuv.Call {
		between := bgra.Image(make([]byte, bgra.Bytes()))
		scale, encode := libyuv.Scale(between, screen.Image(j.Src), libyuv.Box), libyuv.Encode(nv12.Frame(j.Dst), between)
		return func() error {
			if err := scale(); err != nil {
				return err
			}
			return encode()
		}
	})
	twoCalls.Tolerance, twoCalls.Shortcut = 3, "has coarse weights"

	upright := func(s bench.Surface) bench.Surface {
		s.Width, s.Height = s.Height, s.Width
		return s
	}
	return []peer.Peer{
		scaling(i420, bench.Surface{Format: "i420", Width: 3840, Height: 2160}, resize.Box, libyuv.Box), bilinear, twoCalls,
		calling(bench.Turning("i420", i420, pixel.Rotate90), besideLibyuv, func(j peer.Job) libyuv.Call {
			return libyuv.RotateI420(upright(i420).Frame(j.Dst), i420.Frame(j.Src))
		}),
		calling(bench.Turning("bgra", bgra, pixel.Rotate90), 0, func(j peer.Job) libyuv.Call {
			return libyuv.Rotate(upright(bgra).Image(j.Dst), bgra.Image(j.Src))
		}),
		calling(bench.Turning("bgra", bgra, pixel.FlipX), 0, func(j peer.Job) libyuv.Call {
			return libyuv.Mirror(bgra.Image(j.Dst), bgra.Image(j.Src))
		}),
	}
}
