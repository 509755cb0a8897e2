package resize

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Image scales src to the size of dst, and converts it to dst's format as
// [pixel.Convert] does. If both have alpha, colour is weighted by it. Formats that
// hold integers or a stencil take only [Nearest].
//
// Here and in the other functions, the two must be apart, and nothing has been written
// after an error. If the turned source has the size of dst, the call is the plain
// conversion, whatever the filter.
func Image(dst, src pixel.Image, o Options) error {
	w, err := checks{}.Image(&dst, &src, o)
	return run(&w, err)
}

// Frame scales the samples of src to the size and the layout of dst, without going
// through RGB. Like [yuv.Convert], it needs no Matrix or Range, but two that are
// stated must agree.
func Frame(dst, src yuv.Frame, o Options) error {
	w, err := checks{}.Frame(&dst, &src, o)
	return run(&w, err)
}

// Decode scales the picture that [yuv.Decode] makes of src to the size of dst.
func Decode(dst pixel.Image, src yuv.Frame, o Options) error {
	w, err := checks{}.Decode(&dst, &src, o)
	return run(&w, err)
}

// Encode scales src to the size of dst, and writes that as [yuv.Encode] does. Alpha is
// dropped, and colour is taken as it is stored.
func Encode(dst yuv.Frame, src pixel.Image, o Options) error {
	w, err := checks{}.Encode(&dst, &src, o)
	return run(&w, err)
}

// run takes the result of a check.
func run(w *engine.Work, refusal error) error {
	if refusal != nil {
		return refusal
	}
	_, err := w.Run()
	return err
}
