package pixeloracle

/*
#cgo LDFLAGS: -lyuv
#include <libyuv.h>

typedef int (*conversion)(const uint8_t *src, int src_pitch, uint8_t *dst, int dst_pitch, int width, int height);

static int one_row(void *f, const uint8_t *src, uint8_t *dst, int width) { return ((conversion)f)(src, 0, dst, 0, width, 1); }
*/
import "C"

import "unsafe"

// libyuvPair is one of libyuv's functions, and by how many codes its result may
// differ from ours.
type libyuvPair struct {
	from, to string
	function unsafe.Pointer
	codes    int
}

var libyuvPairs = []libyuvPair{
	{"ARGB", "ABGR", C.ARGBToABGR, 0},
	{"ARGB", "BGRA", C.ARGBToBGRA, 0},
	{"ARGB", "RGBA", C.ARGBToRGBA, 0},
	{"ABGR", "ARGB", C.ABGRToARGB, 0},
	{"BGRA", "ARGB", C.BGRAToARGB, 0},
	{"RGBA", "ARGB", C.RGBAToARGB, 0},
	{"ARGB", "RGB24", C.ARGBToRGB24, 0},
	{"ARGB", "RAW", C.ARGBToRAW, 0},
	{"RGB24", "ARGB", C.RGB24ToARGB, 0},
	{"RAW", "ARGB", C.RAWToARGB, 0},
	{"RAW", "RGB24", C.RAWToRGB24, 0},
	{"J400", "ARGB", C.J400ToARGB, 0},
	{"ARGB", "AR64", C.ARGBToAR64, 0},
	{"ARGB", "AB64", C.ARGBToAB64, 0},
	{"AR64", "AB64", C.AR64ToAB64, 0},
	{"AR30", "AB30", C.AR30ToAB30, 0},
	{"ARGB4444", "ARGB", C.ARGB4444ToARGB, 0},

	// libyuv widens by repeating bits and narrows by cutting them. We round.
	{"RGB565", "ARGB", C.RGB565ToARGB, 1},
	{"ARGB1555", "ARGB", C.ARGB1555ToARGB, 1},
	{"ARGB", "AR30", C.ARGBToAR30, 1},
	{"ABGR", "AR30", C.ABGRToAR30, 1},
	{"ARGB", "RGB565", C.ARGBToRGB565, 1},
	{"ARGB", "ARGB1555", C.ARGBToARGB1555, 1},
	{"ARGB", "ARGB4444", C.ARGBToARGB4444, 1},
	{"AR30", "ARGB", C.AR30ToARGB, 1},
	{"AR30", "ABGR", C.AR30ToABGR, 1},
	{"AR64", "ARGB", C.AR64ToARGB, 1},
	{"AB64", "ARGB", C.AB64ToARGB, 1},

	// Its luma weights and its premultiplication have 8 bits.
	{"ARGB", "J400", C.ARGBToJ400, 1},
	{"ARGB", "ARGB_premultiplied", C.ARGBAttenuate, 1},
}

func (p libyuvPair) convert(dst, src []byte, width int) bool {
	return C.one_row(p.function, (*C.uint8_t)(&src[0]), (*C.uint8_t)(&dst[0]), C.int(width)) == 0
}
