// Package gopeers holds the peers that are written in Go.
package gopeers

import (
	"encoding/binary"
	"image"
	"image/draw"
	"runtime"
	"runtime/debug"

	"github.com/segmentio/asm/bswap"
	"github.com/x448/float16"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

// Plain returns the libraries without assembly, which the portable tier should match.
func Plain() []peer.Library {
	fullRange := drawn("i420>rgba,full range", i420)
	fullRange.Tolerance, fullRange.Shortcut = 1, "truncates"
	premultiply := drawn("rgba>rgba,premultiply", func(pix []byte, r image.Rectangle) image.Image {
		return &image.NRGBA{Pix: pix, Stride: 4 * r.Dx(), Rect: r}
	})
	premultiply.Tolerance, premultiply.Shortcut = 1, "truncates"
	gray := drawn("gray>rgba", func(pix []byte, r image.Rectangle) image.Image {
		return &image.Gray{Pix: pix, Stride: r.Dx(), Rect: r}
	})
	return []peer.Library{
		{Name: "x448/float16", Version: version("github.com/x448/float16"), Peers: []peer.Peer{
			looped("f16>f32", widenHalves), looped("f32>f16", narrowFloats),
		}},
		{Name: "encoding/binary", Version: runtime.Version(), Peers: []peer.Peer{
			looped("swap16", swap16), looped("swap32", swap32), looped("swap64", swap64),
		}},
		{Name: "image/draw", Version: runtime.Version(), Peers: []peer.Peer{gray, premultiply, fullRange}},
	}
}

// All returns every library.
func All() []peer.Library {
	return append(Plain(), xImage(), peer.Library{Name: "segmentio/asm", Version: version("github.com/segmentio/asm"), Peers: []peer.Peer{
		looped("swap64,in place", func(dst, _ []byte) { bswap.Swap64(dst) }),
	}})
}

func version(module string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range info.Deps {
			if dependency.Path == module {
				return dependency.Version
			}
		}
	}
	return "unknown"
}

func looped(row string, loop func(dst, src []byte)) peer.Peer {
	return peer.Peer{Row: row, Bind: func(j peer.Job) (bench.Timer, error) {
		return j.Doing(func() error {
			loop(j.Dst, j.Src)
			return nil
		}), nil
	}}
}

func drawn(row string, view func([]byte, image.Rectangle) image.Image) peer.Peer {
	return peer.Peer{Row: row, Bind: func(j peer.Job) (bench.Timer, error) {
		w, h := j.Size()
		r := image.Rect(0, 0, w, h)
		dst, src := &image.RGBA{Pix: j.Dst, Stride: 4 * w, Rect: r}, view(j.Src, r)
		return j.Doing(func() error {
			draw.Draw(dst, r, src, image.Point{}, draw.Src)
			return nil
		}), nil
	}}
}

func i420(pix []byte, r image.Rectangle) image.Image {
	n := r.Dx() * r.Dy()
	return &image.YCbCr{
		Y: pix[:n], Cb: pix[n : n+n/4], Cr: pix[n+n/4:], YStride: r.Dx(), CStride: r.Dx() / 2,
		SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: r,
	}
}

// The loops go over typed slices, as a user's would, with no bounds check inside.

func widenHalves(dst, src []byte) {
	halves := viewAs[float16.Float16](src)
	floats := viewAs[float32](dst)[:len(halves)]
	for i, h := range halves {
		floats[i] = h.Float32()
	}
}

func narrowFloats(dst, src []byte) {
	floats := viewAs[float32](src)
	halves := viewAs[float16.Float16](dst)[:len(floats)]
	for i, f := range floats {
		halves[i] = float16.Fromfloat32(f)
	}
}

func swap16(dst, src []byte) {
	words := viewAs[[2]byte](src)
	values := viewAs[uint16](dst)[:len(words)]
	for i := range words {
		values[i] = binary.BigEndian.Uint16(words[i][:])
	}
}

func swap32(dst, src []byte) {
	words := viewAs[[4]byte](src)
	values := viewAs[uint32](dst)[:len(words)]
	for i := range words {
		values[i] = binary.BigEndian.Uint32(words[i][:])
	}
}

func swap64(dst, src []byte) {
	words := viewAs[[8]byte](src)
	values := viewAs[uint64](dst)[:len(words)]
	for i := range words {
		values[i] = binary.BigEndian.Uint64(words[i][:])
	}
}
