package pixel

import (
	"cmp"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
)

// Rearrange is [Convert] with the caller's own swizzle: stored channel i of dst
// takes the stored channel of src, or the constant, that s[i] names. So ZYXW
// swaps the first and third channels, whatever they are called.
//
// Each channel converts by value, but nothing is weighted into luma or
// multiplied by alpha. Entries for padding and past dst's channels are ignored.
func Rearrange(dst, src Image, s Swizzle, opts ...Option) error {
	return perform(pixelplan.TaskSwizzle, s, []Image{dst, src}, 1, opts)
}

// NewRearranger returns the converter that does what [Rearrange] does.
func NewRearranger(to, from Format, s Swizzle, opts ...Option) (*Converter, error) {
	return newConverter(pixelplan.TaskSwizzle, to, from, s, opts)
}

// Split writes each stored channel of src to a plane, in one pass. The planes
// are in the order of src's name, without padding or a shared exponent. Each
// has a format of one channel, to which its values convert as in [Rearrange].
func Split(planes []Image, src Image, opts ...Option) error {
	if err := checkPlaneCount(len(planes)); err != nil {
		return err
	}
	var images [1 + engine.MaxPlanes]Image
	for i := range planes { //nolint:staticcheck // copy would move the pixels to the heap
		images[i] = planes[i]
	}
	images[len(planes)] = src
	return perform(pixelplan.TaskSplit, Swizzle{}, images[:1+len(planes)], len(planes), opts)
}

// Merge is the reverse of [Split].
func Merge(dst Image, planes []Image, opts ...Option) error {
	if err := checkPlaneCount(len(planes)); err != nil {
		return err
	}
	images := [1 + engine.MaxPlanes]Image{dst}
	for i := range planes {
		images[1+i] = planes[i]
	}
	return perform(pixelplan.TaskMerge, Swizzle{}, images[:1+len(planes)], 1, opts)
}

func checkPlaneCount(n int) error {
	if n < 1 || n > engine.MaxPlanes {
		return fmt.Errorf("got %d planes: give one for each channel", n)
	}
	return nil
}

// ReadStencil writes the stencil of src to dst, which has one integer channel,
// such as [RUint8]. For depth on its own, convert to a depth format.
func ReadStencil(dst, src Image, opts ...Option) error {
	if err := checkStencil(src.Format, dst.Format); err != nil {
		return err
	}
	return Rearrange(dst, src, Swizzle{Source(src.Format.layout().Find(pixelfmt.Stencil))}, opts...)
}

// WriteStencil sets the stencil of dst from the one integer channel of src. It
// keeps dst's depth, and an orientation applies to src alone.
func WriteStencil(dst, src Image, opts ...Option) error {
	if err := checkStencil(dst.Format, src.Format); err != nil {
		return err
	}
	return perform(pixelplan.TaskWriteStencil, Swizzle{}, []Image{dst, src}, 1, opts)
}

func checkStencil(whole, plane Format) error {
	if err := cmp.Or(pixelfmt.Format(whole).Check(), pixelfmt.Format(plane).Check()); err != nil {
		return err
	}
	if !whole.layout().Has(pixelfmt.Stencil) {
		return fmt.Errorf("%s has no stencil", whole)
	}
	return pixelplan.CheckPlane(pixelfmt.Format(plane))
}
