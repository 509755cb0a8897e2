package native

import (
	"strconv"
	"strings"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/libyuv"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func libyuvLibrary(peers ...peer.Peer) peer.Library {
	return peer.Library{Name: "libyuv", Version: strconv.Itoa(libyuv.Version), Peers: peers}
}

func libyuvPeers() peer.Library {
	truncating := func(row string) peer.Peer { return peer.Peer{Row: row, Tolerance: 1, Shortcut: "truncates"} }
	conversions := []peer.Peer{
		libyuvSwap(2), libyuvSwap(4), libyuvSwap(8),

		libyuvPixels(peer.Peer{Row: "bgra>rgba"}, "ARGB", "ABGR"),
		libyuvPixels(peer.Peer{Row: "rgb>rgba"}, "RGB24", "ARGB"),
		libyuvPixels(peer.Peer{Row: "rgba>rgb"}, "ARGB", "RGB24"),
		libyuvPixels(peer.Peer{Row: "gray>rgba"}, "J400", "ARGB"),
		libyuvPixels(peer.Peer{Row: "bgra>gray", Tolerance: 1, Shortcut: "has 8-bit weights"}, "ARGB", "J400"),
		libyuvPixels(truncating("rgba>rgba,premultiply"), "ARGB", "ARGB_premultiplied"),
		{Row: "rgba>rgba_float32", Tolerance: 1e-7, Shortcut: "multiplies by 1/255", Bind: func(j peer.Job) (bench.Timer, error) {
			return j.Doing(libyuv.BytesToFloats(j.Dst, j.Src, 1.0/255)), nil
		}},
		libyuvPixels(peer.Peer{Row: "rgba>rgba_unorm16"}, "ARGB", "AR64"),
		libyuvPixels(truncating("rgba_unorm16>rgba"), "AR64", "ARGB"),
		libyuvPixels(peer.Peer{Row: "b5g6r5_unorm>rgba", BGRA: true, Tolerance: 1, Shortcut: "repeats bits"}, "RGB565", "ARGB"),
		libyuvPixels(peer.Peer{Row: "rgba>b5g6r5_unorm", BGRA: true, Tolerance: 1, Shortcut: "truncates"}, "ARGB", "RGB565"),
		libyuvPixels(truncating("r10g10b10a2_unorm>rgba"), "AR30", "ARGB"),
		libyuvPixels(peer.Peer{Row: "rgba>r10g10b10a2_unorm", Tolerance: 1, Shortcut: "repeats bits"}, "ARGB", "AR30"),

		libyuvFrame("nv12>rgba", yuv.NV12, yuv.Limited, pixel.RGBAUnorm8),
		libyuvFrame("rgba>nv12", yuv.NV12, yuv.Limited, pixel.RGBAUnorm8),
		libyuvFrame("i420>rgba", yuv.I420, yuv.Limited, pixel.RGBAUnorm8),
		libyuvFrame("i420>rgba,full range", yuv.I420, yuv.Full, pixel.RGBAUnorm8),
		libyuvFrame("rgba>i420", yuv.I420, yuv.Limited, pixel.BGRAUnorm8),
		libyuvFrame("yuyv>rgba", yuv.YUYV, yuv.Limited, pixel.BGRAUnorm8),
		libyuvFrame("rgba>yuyv", yuv.YUYV, yuv.Limited, pixel.BGRAUnorm8),
	}
	return libyuvLibrary(append(conversions, libyuvGeometry()...)...)
}

// libyuvSwap treats the elements as one row of pixels, to be shuffled.
func libyuvSwap(size int) peer.Peer {
	var order [16]byte
	for i := range order {
		order[i] = byte(i ^ (size - 1))
	}
	return peer.Peer{Row: "swap" + strconv.Itoa(8*size), Bind: func(j peer.Job) (bench.Timer, error) {
		return j.Doing(libyuv.Shuffle(j.Dst, j.Src, order)), nil
	}}
}

// libyuvPixels converts the image as one row, as libyuv itself does where rows have no padding.
func libyuvPixels(p peer.Peer, from, to string) peer.Peer {
	p.Bind = func(j peer.Job) (bench.Timer, error) {
		width, height := j.Size()
		return j.Doing(libyuv.Pixels(j.Dst, to, j.Src, from, width*height)), nil
	}
	return p
}

// libyuvFrame encodes if the row starts at rgba, and otherwise decodes.
func libyuvFrame(row string, layout yuv.Layout, codes yuv.Range, format pixel.Format) peer.Peer {
	encodes := strings.HasPrefix(row, "rgba>")
	p := peer.Peer{Row: row, BGRA: format == pixel.BGRAUnorm8, Tolerance: 3, Shortcut: "has coarse weights"}
	p.Bind = func(j peer.Job) (bench.Timer, error) {
		samples, pixels := j.Src, j.Dst
		if encodes {
			samples, pixels = pixels, samples
		}
		width, height := j.Size()
		image := pixel.Image{Pix: pixels, Format: format, Width: width, Height: height, RowPitch: 4 * width}
		frame, err := yuv.Wrap(layout, width, height, samples)
		frame.Range = codes
		if encodes {
			return j.Doing(libyuv.Encode(frame, image)), err
		}
		return j.Doing(libyuv.Decode(image, frame)), err
	}
	return p
}
