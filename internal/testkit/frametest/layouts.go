package frametest

import (
	"image"

	"github.com/bufcast/bufcast/pixel/yuv"
)

// storage is a layout as its specification has it.
type storage struct {
	// planes has a letter for each sample of the pixels that share chroma, and a dot
	// for a byte that holds none.
	planes      []string
	block       image.Point // of those pixels
	bits, spare int         // of a sample, and below it
}

// Android stands for the three planes that [yuv.FromAndroid] takes with a pixel stride of 2.
const Android = yuv.Layout(255)

var storages = func() map[yuv.Layout]storage {
	s420, s422, s444 := image.Pt(2, 2), image.Pt(2, 1), image.Pt(1, 1)
	planar, semiPlanar, gray := []string{"Y", "U", "V"}, []string{"Y", "UV"}, []string{"Y"}
	return map[yuv.Layout]storage{
		yuv.I420: {planar, s420, 8, 0}, yuv.I422: {planar, s422, 8, 0}, yuv.I444: {planar, s444, 8, 0},
		yuv.I420P10: {planar, s420, 10, 0}, yuv.I422P10: {planar, s422, 10, 0}, yuv.I444P10: {planar, s444, 10, 0},
		yuv.I420P12: {planar, s420, 12, 0}, yuv.I422P12: {planar, s422, 12, 0}, yuv.I444P12: {planar, s444, 12, 0},
		yuv.I420P16: {planar, s420, 16, 0}, yuv.I422P16: {planar, s422, 16, 0}, yuv.I444P16: {planar, s444, 16, 0},
		yuv.NV12: {semiPlanar, s420, 8, 0}, yuv.NV16: {semiPlanar, s422, 8, 0}, yuv.NV24: {semiPlanar, s444, 8, 0},
		yuv.P010: {semiPlanar, s420, 10, 6}, yuv.P210: {semiPlanar, s422, 10, 6}, yuv.P410: {semiPlanar, s444, 10, 6},
		yuv.P016: {semiPlanar, s420, 16, 0}, yuv.P216: {semiPlanar, s422, 16, 0}, yuv.P416: {semiPlanar, s444, 16, 0},
		yuv.P012: {semiPlanar, s420, 12, 4},
		yuv.YV12: {[]string{"Y", "V", "U"}, s420, 8, 0}, yuv.NV21: {[]string{"Y", "VU"}, s420, 8, 0},
		yuv.YUYV: {[]string{"YUYV"}, s422, 8, 0}, yuv.UYVY: {[]string{"UYVY"}, s422, 8, 0}, yuv.Y210: {[]string{"YUYV"}, s422, 10, 6},
		yuv.Gray8: {gray, s444, 8, 0}, yuv.Gray10: {gray, s444, 10, 0}, yuv.Gray12: {gray, s444, 12, 0}, yuv.Gray16: {gray, s444, 16, 0},
		Android: {[]string{"Y", "U.", "V."}, s420, 8, 0},
	}
}()

func (s *storage) sampleSize() int { return (s.bits + 7) / 8 }

// components returns 1 for gray, and else 3.
func (s *storage) components() int {
	if len(s.planes) == 1 && s.planes[0] == "Y" {
		return 1
	}
	return 3
}
