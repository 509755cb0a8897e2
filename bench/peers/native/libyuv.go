package native

/*
#cgo LDFLAGS: -lyuv
#include <libyuv.h>
*/
import "C"

import (
	"strconv"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

// call holds the arguments of libyuv's functions. Its formats are named in
// register order, so ABGR is our rgba and ARGB our bgra.
type call struct {
	dst, src []byte
	w, h     C.int
}

func at(b []byte, offset C.int) *C.uint8_t { return first[C.uint8_t](b[offset:]) }

func (c call) to() *C.uint8_t   { return at(c.dst, 0) }
func (c call) from() *C.uint8_t { return at(c.src, 0) }
func (c call) pixels() C.int    { return c.w * c.h }

func libyuv() peer.Library {
	library := peer.Library{Name: "libyuv", Version: strconv.Itoa(C.LIBYUV_VERSION)}
	add := func(p peer.Peer, function func(call) C.int) {
		p.Bind = func(j peer.Job) (bench.Timer, error) {
			w, h := j.Size()
			c := call{j.Dst, j.Src, C.int(w), C.int(h)}
			return j.Doing(func() error { return failure(int(function(c))) }), nil
		}
		library.Peers = append(library.Peers, p)
	}
	addSwaps(add)
	addPixels(add)
	addFrames(add)
	return library
}

type adder func(peer.Peer, func(call) C.int)

// addSwaps treats the elements as one row of pixels, to be shuffled.
func addSwaps(add adder) {
	for _, size := range []int{2, 4, 8} {
		order := make([]byte, 16)
		for i := range order {
			order[i] = byte(i ^ (size - 1))
		}
		add(peer.Peer{Row: "swap" + strconv.Itoa(8*size)}, func(c call) C.int {
			return C.ARGBShuffle(c.from(), 0, c.to(), 0, at(order, 0), C.int(len(c.src)/4), 1)
		})
	}
}

func addPixels(add adder) {
	add(peer.Peer{Row: "bgra>rgba"}, func(c call) C.int { return C.ARGBToABGR(c.from(), 4*c.w, c.to(), 4*c.w, c.w, c.h) })
	add(peer.Peer{Row: "rgb>rgba"}, func(c call) C.int { return C.RGB24ToARGB(c.from(), 3*c.w, c.to(), 4*c.w, c.w, c.h) })
	add(peer.Peer{Row: "rgba>rgb"}, func(c call) C.int { return C.ARGBToRGB24(c.from(), 4*c.w, c.to(), 3*c.w, c.w, c.h) })
	add(peer.Peer{Row: "gray>rgba"}, func(c call) C.int { return C.J400ToARGB(c.from(), c.w, c.to(), 4*c.w, c.w, c.h) })
	add(peer.Peer{Row: "bgra>gray", Tolerance: 1, Shortcut: "has 8-bit weights"}, func(c call) C.int {
		return C.ARGBToJ400(c.from(), 4*c.w, c.to(), c.w, c.w, c.h)
	})
	add(peer.Peer{Row: "rgba>rgba,premultiply", Tolerance: 1, Shortcut: "truncates"}, func(c call) C.int {
		return C.ARGBAttenuate(c.from(), 4*c.w, c.to(), 4*c.w, c.w, c.h)
	})
	add(peer.Peer{Row: "rgba>rgba_float32", Tolerance: 1e-7, Shortcut: "multiplies by 1/255"}, func(c call) C.int {
		return C.ByteToFloat(c.from(), first[C.float](c.dst), 1.0/255, 4*c.pixels())
	})
	add(peer.Peer{Row: "rgba>rgba_unorm16"}, func(c call) C.int {
		return C.ARGBToAR64(c.from(), 4*c.w, first[C.uint16_t](c.dst), 4*c.w, c.w, c.h)
	})
	add(peer.Peer{Row: "rgba_unorm16>rgba", Tolerance: 1, Shortcut: "truncates"}, func(c call) C.int {
		return C.AR64ToARGB(first[C.uint16_t](c.src), 4*c.w, c.to(), 4*c.w, c.w, c.h)
	})
	add(peer.Peer{Row: "b5g6r5_unorm>rgba", BGRA: true, Tolerance: 1, Shortcut: "repeats bits"}, func(c call) C.int {
		return C.RGB565ToARGB(c.from(), 2*c.w, c.to(), 4*c.w, c.w, c.h)
	})
	add(peer.Peer{Row: "rgba>b5g6r5_unorm", BGRA: true, Tolerance: 1, Shortcut: "truncates"}, func(c call) C.int {
		return C.ARGBToRGB565(c.from(), 4*c.w, c.to(), 2*c.w, c.w, c.h)
	})
	add(peer.Peer{Row: "r10g10b10a2_unorm>rgba", Tolerance: 1, Shortcut: "truncates"}, func(c call) C.int {
		return C.AR30ToARGB(c.from(), 4*c.w, c.to(), 4*c.w, c.w, c.h)
	})
	add(peer.Peer{Row: "rgba>r10g10b10a2_unorm", Tolerance: 1, Shortcut: "repeats bits"}, func(c call) C.int {
		return C.ARGBToAR30(c.from(), 4*c.w, c.to(), 4*c.w, c.w, c.h)
	})
}

func addFrames(add adder) {
	coarse := func(row string, bgra bool) peer.Peer {
		return peer.Peer{Row: row, BGRA: bgra, Tolerance: 3, Shortcut: "has coarse weights"}
	}
	add(coarse("nv12>rgba", false), func(c call) C.int {
		return C.NV12ToABGR(c.from(), c.w, at(c.src, c.pixels()), c.w, c.to(), 4*c.w, c.w, c.h)
	})
	add(coarse("rgba>nv12", false), func(c call) C.int {
		return C.ABGRToNV12(c.from(), 4*c.w, c.to(), c.w, at(c.dst, c.pixels()), c.w, c.w, c.h)
	})
	add(coarse("i420>rgba", false), func(c call) C.int {
		return C.I420ToABGR(c.from(), c.w, at(c.src, c.pixels()), c.w/2, at(c.src, c.pixels()/4*5), c.w/2, c.to(), 4*c.w, c.w, c.h)
	})
	add(coarse("i420>rgba,full range", false), func(c call) C.int {
		return C.J420ToABGR(c.from(), c.w, at(c.src, c.pixels()), c.w/2, at(c.src, c.pixels()/4*5), c.w/2, c.to(), 4*c.w, c.w, c.h)
	})
	add(coarse("rgba>i420", true), func(c call) C.int {
		return C.ARGBToI420(c.from(), 4*c.w, c.to(), c.w, at(c.dst, c.pixels()), c.w/2, at(c.dst, c.pixels()/4*5), c.w/2, c.w, c.h)
	})
	add(coarse("yuyv>rgba", true), func(c call) C.int { return C.YUY2ToARGB(c.from(), 2*c.w, c.to(), 4*c.w, c.w, c.h) })
	add(coarse("rgba>yuyv", true), func(c call) C.int { return C.ARGBToYUY2(c.from(), 4*c.w, c.to(), 2*c.w, c.w, c.h) })
}
