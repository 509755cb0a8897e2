package pixel

import (
	"cmp"
	"fmt"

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
	return perform(pixelplan.TaskSwizzle, s, []Image{dst}, []Image{src}, opts)
}

// NewRearranger returns the converter that does what [Rearrange] does.
func NewRearranger(to, from Format, s Swizzle, opts ...Option) (*Converter, error) {
	return newConverter(pixelplan.TaskSwizzle, to, from, s, opts)
}

// Split writes each stored channel of src to a plane, in one pass. The planes
// are in the order of src's name, without padding or a shared exponent. Each
// has a format of one channel, to which its values convert as in [Rearrange].
func Split(planes []Image, src Image, opts ...Option) error {
	return perform(pixelplan.TaskSplit, Swizzle{}, planes, []Image{src}, opts)
}

// Merge is the reverse of [Split].
func Merge(dst Image, planes []Image, opts ...Option) error {
	return perform(pixelplan.TaskMerge, Swizzle{}, []Image{dst}, planes, opts)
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
// keeps dst's depth, and [FlipY] applies to src alone.
func WriteStencil(dst, src Image, opts ...Option) error {
	if err := checkStencil(dst.Format, src.Format); err != nil {
		return err
	}
	return perform(pixelplan.TaskWriteStencil, Swizzle{}, []Image{dst}, []Image{src}, opts)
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
