// Package ggml calls ggml's own code for blocks, as an oracle and a peer of package
// block. It loads the libggml-base that GGML_LIBRARY names.
package ggml

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// The start of struct ggml_type_traits.
struct traits {
	const char *name;
	int64_t elements, interleave;
	size_t size;
	bool quantized;
	void (*to_float)(const void *, float *, int64_t);
};

static const struct traits *(*traits_of)(int);
static size_t (*quantize_chunk)(int, const float *, void *, int64_t, int64_t, int64_t, const float *);
static const char *(*version_of)(void);

static bool load(const char *path) {
	void *library = dlopen(path, RTLD_NOW);
	return library && (traits_of = dlsym(library, "ggml_get_type_traits")) &&
		(quantize_chunk = dlsym(library, "ggml_quantize_chunk")) && (version_of = dlsym(library, "ggml_version"));
}

static const char *version(void) { return version_of(); }
static void decode(int type, const void *blocks, float *values, int64_t n) { traits_of(type)->to_float(blocks, values, n); }
static void encode(int type, const float *values, void *blocks, int64_t n) { quantize_chunk(type, values, blocks, 0, 1, n, NULL); }
*/
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/bufcast/bufcast/codec/block"
)

// Load opens the library and returns its version. It comes before all other calls.
func Load(path string) (string, error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	if !C.load(name) {
		return "", fmt.Errorf("loading ggml: %s", C.GoString(C.dlerror()))
	}
	return C.GoString(C.version()), nil
}

// Formats leaves out Q2_0, which no packaged release of ggml has yet.
func Formats() []block.Format {
	return slices.DeleteFunc(block.Formats(), func(f block.Format) bool { return f == block.Q2_0 })
}

// Decode writes native float32 for all the blocks.
func Decode(floats, blocks []byte, f block.Format) {
	n := len(blocks) / f.Size() * f.Elements()
	C.decode(C.int(f.Type()), unsafe.Pointer(&blocks[0]), (*C.float)(unsafe.Pointer(&floats[:4*n][0])), C.int64_t(n))
}

// Encode fills all the blocks from native float32, without an importance matrix.
func Encode(blocks, floats []byte, f block.Format) {
	n := len(blocks) / f.Size() * f.Elements()
	C.encode(C.int(f.Type()), (*C.float)(unsafe.Pointer(&floats[:4*n][0])), unsafe.Pointer(&blocks[0]), C.int64_t(n))
}
