package native

/*
#cgo LDFLAGS: -lvolk
#include <volk/constants.h>
#include <volk/volk.h>

// VOLK's kernels are pointers to functions, which cgo cannot call.
static void swap16(void *b, size_t size) { volk_16u_byteswap(b, size / 2); }
static void swap32(void *b, size_t size) { volk_32u_byteswap(b, size / 4); }
static void swap64(void *b, size_t size) { volk_64u_byteswap(b, size / 8); }
static void widen(void *dst, void *src, size_t size) { volk_16i_s32f_convert_32f(dst, src, 1, size / 2); }
*/
import "C"

import (
	"unsafe"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

func volk() peer.Library {
	kernel := func(row string, run func(dst, src unsafe.Pointer, size C.size_t)) peer.Peer {
		return peer.Peer{Row: row, Bind: func(j peer.Job) (bench.Timer, error) {
			return j.Doing(func() error {
				run(unsafe.Pointer(&j.Dst[0]), unsafe.Pointer(&j.Src[0]), C.size_t(len(j.Src)))
				return nil
			}), nil
		}}
	}
	return peer.Library{Name: "VOLK", Version: C.GoString(C.volk_version()), Peers: []peer.Peer{
		kernel("swap16,in place", func(dst, _ unsafe.Pointer, size C.size_t) { C.swap16(dst, size) }),
		kernel("swap32,in place", func(dst, _ unsafe.Pointer, size C.size_t) { C.swap32(dst, size) }),
		kernel("swap64,in place", func(dst, _ unsafe.Pointer, size C.size_t) { C.swap64(dst, size) }),
		kernel("i16>f32", func(dst, src unsafe.Pointer, size C.size_t) { C.widen(dst, src, size) }),
	}}
}
