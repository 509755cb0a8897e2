package libyuv

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <libyuv.h>
#include <stdlib.h>

static void *look_up(const char *name) { return dlsym(RTLD_DEFAULT, name); }

// A conversion takes a pointer and a pitch for each plane, sources first, then perhaps a matrix, and then the size.
#define T uint8_t *, int
#define CALL(types, values) (matrix \
	? ((int (*)(types, const struct YuvConstants *, int, int))f)(values, &kYuvI601Constants, w, h) \
	: ((int (*)(types, int, int))f)(values, w, h))
#define LIST(...) __VA_ARGS__

static int convert(void *f, int matrix, int planes, uint8_t *p0, uint8_t *p1, uint8_t *p2, uint8_t *p3, uint8_t *p4, uint8_t *p5, const int *s, int w, int h) {
	switch (planes) {
	case 2: return CALL(LIST(T, T), LIST(p0, s[0], p1, s[1]));
	case 3: return CALL(LIST(T, T, T), LIST(p0, s[0], p1, s[1], p2, s[2]));
	case 4: return CALL(LIST(T, T, T, T), LIST(p0, s[0], p1, s[1], p2, s[2], p3, s[3]));
	case 5: return CALL(LIST(T, T, T, T, T), LIST(p0, s[0], p1, s[1], p2, s[2], p3, s[3], p4, s[4]));
	}
	return CALL(LIST(T, T, T, T, T, T), LIST(p0, s[0], p1, s[1], p2, s[2], p3, s[3], p4, s[4], p5, s[5]));
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/bufcast/bufcast/pixel/yuv"
)

// function is one of libyuv's conversions. Its address is nil if there is none.
type function struct {
	address     unsafe.Pointer
	takesMatrix bool
}

// lookUp asks the loaded library for the conversion between two formats with libyuv's names.
func lookUp(to, from string) function {
	symbol := func(name string) unsafe.Pointer {
		text := C.CString(name)
		defer C.free(unsafe.Pointer(text))
		return C.look_up(text)
	}
	if address := symbol(from + "To" + to); address != nil {
		return function{address: address}
	}
	return function{symbol(from + "To" + to + "Matrix"), true}
}

// bind returns the call on the planes of the source and then the destination. Pitches count samples.
func (f function) bind(width, height int, planes ...yuv.Plane) Call {
	if f.address == nil {
		return func() error { return fmt.Errorf("libyuv has no such conversion: %w", errors.ErrUnsupported) }
	}
	var pix [6]*C.uint8_t
	var pitch [6]C.int
	for i, p := range planes {
		pix[i], pitch[i] = first(p.Pix), C.int(p.Pitch)
	}
	var matrix C.int
	if f.takesMatrix {
		matrix = 1
	}
	return func() error {
		return failure(C.convert(f.address, matrix, C.int(len(planes)),
			pix[0], pix[1], pix[2], pix[3], pix[4], pix[5], &pitch[0], C.int(width), C.int(height)))
	}
}
