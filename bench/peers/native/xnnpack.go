package native

/*
#cgo LDFLAGS: -lXNNPACK
#include <xnnpack.h>

// With one channel and no gaps, an operator converts its batch in one call of its kernel.
static int create(int widen, xnn_operator_t *op) {
	int status = xnn_initialize(NULL);
	return status ? status : (widen ? xnn_create_convert_nc_f16_f32 : xnn_create_convert_nc_f32_f16)(1, 1, 1, 0, op);
}

static int run(int widen, xnn_operator_t op, void *dst, void *src, size_t n) {
	int status = widen ? xnn_setup_convert_nc_f16_f32(op, n, src, dst, NULL) : xnn_setup_convert_nc_f32_f16(op, n, src, dst, NULL);
	return status ? status : xnn_run_operator(op, NULL);
}
*/
import "C"

import (
	"os/exec"
	"unsafe"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

func xnnpack() peer.Library {
	// The library does not know its version.
	version, err := exec.Command("dpkg-query", "--show", "--showformat=${Version}", "libxnnpack-dev").Output()
	if err != nil {
		version = []byte("unknown")
	}
	return peer.Library{Name: "XNNPACK", Version: string(version), Peers: []peer.Peer{operator("f16>f32", 1), operator("f32>f16", 0)}}
}

func operator(row string, widen C.int) peer.Peer {
	var op C.xnn_operator_t
	created := failure(int(C.create(widen, &op))) //nolint:gocritic // it sees the code that cgo writes here
	return peer.Peer{Row: row, Bind: func(j peer.Job) (bench.Timer, error) {
		dst, src, n := unsafe.Pointer(&j.Dst[0]), unsafe.Pointer(&j.Src[0]), C.size_t(j.Traffic()/6)
		return j.Doing(func() error { return failure(int(C.run(widen, op, dst, src, n))) }), created
	}}
}
