package native

/*
#cgo LDFLAGS: -lswscale -lavutil
#include <libavutil/imgutils.h>
#include <libswscale/swscale.h>

// The arrays of planes are filled here, because cgo passes no pointer to pointers.
static int convert(struct SwsContext *context, uint8_t *dst, int to, uint8_t *src, int from, int w, int h) {
	uint8_t *out[4], *in[4];
	int out_pitch[4], in_pitch[4];
	if (av_image_fill_arrays(out, out_pitch, dst, to, w, h, 1) < 0 || av_image_fill_arrays(in, in_pitch, src, from, w, h, 1) < 0)
		return -1;
	return sws_scale(context, (const uint8_t *const *)in, in_pitch, 0, h, out, out_pitch) != h;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

type pixelFormat = C.enum_AVPixelFormat

func swscale() peer.Library {
	C.av_log_set_level(C.AV_LOG_ERROR)
	v := C.swscale_version()
	library := peer.Library{Name: "swscale", Version: fmt.Sprintf("%d.%d.%d", v>>16, v>>8&0xff, v&0xff)}
	add := func(p peer.Peer, from, to pixelFormat, filter C.int) {
		p.Bind = func(j peer.Job) (bench.Timer, error) { return scaler(j, from, to, filter) }
		library.Peers = append(library.Peers, p)
	}
	const rgba, bgra = C.AV_PIX_FMT_RGBA, C.AV_PIX_FMT_BGRA
	add(peer.Peer{Row: "bgra>rgba"}, bgra, rgba, C.SWS_POINT)
	add(peer.Peer{Row: "rgb>rgba"}, C.AV_PIX_FMT_RGB24, rgba, C.SWS_POINT)
	add(peer.Peer{Row: "rgba>rgb"}, rgba, C.AV_PIX_FMT_RGB24, C.SWS_POINT)
	add(peer.Peer{Row: "b5g6r5_unorm>rgba", BGRA: true, Tolerance: 1, Shortcut: "repeats bits"}, C.AV_PIX_FMT_RGB565LE, bgra, C.SWS_POINT)
	add(peer.Peer{Row: "rgba>b5g6r5_unorm", Tolerance: 1, Shortcut: "truncates"}, rgba, C.AV_PIX_FMT_RGB565LE, C.SWS_POINT)
	coarse := func(row string) peer.Peer { return peer.Peer{Row: row, Tolerance: 3, Shortcut: "has coarse weights"} }
	// These filters repeat chroma one way and average it the other, as bufcast does.
	both := func(name string, layout pixelFormat) {
		add(coarse(name+">rgba"), layout, rgba, C.SWS_POINT)
		add(coarse("rgba>"+name), rgba, layout, C.SWS_AREA)
	}
	both("nv12", C.AV_PIX_FMT_NV12)
	both("i420", C.AV_PIX_FMT_YUV420P)
	both("yuyv", C.AV_PIX_FMT_YUYV422)
	return library
}

func scaler(j peer.Job, from, to pixelFormat, filter C.int) (bench.Timer, error) {
	width, height := j.Size()
	w, h := C.int(width), C.int(height)
	type owner struct{ context *C.struct_SwsContext }
	s := &owner{C.sws_getContext(w, h, from, w, h, to, filter, nil, nil, nil)}
	if s.context == nil {
		return nil, errors.New("sws_getContext refused the formats or the size")
	}
	runtime.AddCleanup(s, func(context *C.struct_SwsContext) { C.sws_freeContext(context) }, s.context)
	return j.Doing(func() error {
		status := C.convert(s.context, first[C.uint8_t](j.Dst), C.int(to), first[C.uint8_t](j.Src), C.int(from), w, h)
		runtime.KeepAlive(s)
		return failure(int(status))
	}), nil
}
