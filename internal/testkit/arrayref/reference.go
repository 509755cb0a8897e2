// Package arrayref is a slow, plain statement of what tensor.Copy does, for tests.
// It lists where every element lies, and shares no code with the strided copy.
// The conversion of contiguous elements is codec's, which elementref checks.
package arrayref

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/strided"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
	"github.com/bufcast/bufcast/tensor"
)

// Offsets returns where each element of a starts in its Data, in C order.
func Offsets(a tensor.Array) []int {
	offsets := make([]int, a.Shape.Elements())
	for i := range offsets {
		if a.Strides == nil {
			offsets[i] = i * a.Format.Size()
			continue
		}
		rest := int64(i)
		for axis, extent := range slices.Backward(a.Shape) {
			index, stride := rest%extent, a.Strides[axis]
			if rest /= extent; stride < 0 {
				index, stride = extent-1-index, -stride
			}
			offsets[i] += int(index * stride)
		}
	}
	return offsets
}

// Elements returns the elements of a in C order, without gaps.
func Elements(a tensor.Array) (packed []byte) {
	for _, at := range Offsets(a) {
		packed = append(packed, a.Data[at:at+a.Format.Size()]...)
	}
	return packed
}

// Check copies src to dst on every tier, with and without streaming, and requires
// the reference's result. The arrays must be apart or exactly in place. All of
// around, which holds dst, is compared, and then restored.
func Check(tb testing.TB, around []byte, dst, src tensor.Array, option codec.Option) {
	tb.Helper()
	name := fmt.Sprintf("%v to %v, %v, shape %v, strides %v to %v", src.Format, dst.Format, option, src.Shape, src.Strides, dst.Strides)
	converter, err := codec.NewConverter(dst.Format, src.Format, option)
	require.NoError(tb, err, name)
	size, offsets := dst.Format.Size(), Offsets(dst)
	converted := make([]byte, len(offsets)*size)
	accepted, wantErr := converter.Convert(converted, Elements(src))

	before := bytes.Clone(around)
	for i, at := range offsets[:accepted] {
		copy(dst.Data[at:at+size], converted[i*size:])
	}
	want, unwritten := bytes.Clone(around), bytes.Clone(dst.Data)
	copy(around, before)

	for _, tier := range asm.Tiers() {
		for _, stream := range []bool{false, true} {
			if stream && !tier.Streams() {
				continue
			}
			inPlace, err := copyOn(elementref.OnTier(converter, tier), stream, dst, src, option)
			if rejected, ok := errors.AsType[*codec.RangeError](err); ok {
				err = rejected
			}
			require.Equal(tb, fmt.Sprint(wantErr), fmt.Sprint(err), "%s on %v", name, tier)
			for i := accepted; i < len(offsets) && !inPlace; i++ { // these may have any value
				copy(dst.Data[offsets[i]:][:size], unwritten[offsets[i]:])
			}
			if !bytes.Equal(around, want) {
				tb.Fatalf("%s on %v, streaming %v: byte %d is wrong", name, tier, stream, firstDifference(around, want))
			}
			copy(around, before)
		}
	}
}

// CheckShared is [Check] for two arrays whose Data run to the end of memory, and
// which may overlap or leave it. It reports whether the copy is allowed. If it is
// not, it requires the right error, with nothing written.
func CheckShared(tb testing.TB, memory []byte, dst, src tensor.Array) (allowed bool) {
	tb.Helper()
	want := refusal(memory, dst, src)
	if want == nil {
		Check(tb, memory, dst, src, 0)
		return true
	}
	before := bytes.Clone(memory)
	require.ErrorIs(tb, tensor.Copy(dst, src), want, "shape %v, strides %v to %v", src.Shape, src.Strides, dst.Strides)
	require.True(tb, bytes.Equal(before, memory), "a refused copy wrote")
	return false
}

// refusal marks each byte of the destination, and sees whether one is met again.
func refusal(memory []byte, dst, src tensor.Array) error {
	var starts [2][]int
	for i, a := range []tensor.Array{dst, src} {
		for _, at := range Offsets(a) {
			if at+a.Format.Size() > len(a.Data) {
				return io.ErrShortBuffer
			}
			starts[i] = append(starts[i], at+len(memory)-len(a.Data))
		}
	}
	written := make([]bool, len(memory))
	for _, at := range starts[0] {
		for i := range dst.Format.Size() {
			if written[at+i] {
				return codec.ErrOverlap
			}
			written[at+i] = true
		}
	}
	if dst.Format.Size() == src.Format.Size() && slices.Equal(starts[0], starts[1]) {
		return nil
	}
	for _, at := range starts[1] {
		if slices.Contains(written[at:at+src.Format.Size()], true) {
			return codec.ErrOverlap
		}
	}
	return nil
}

// copyOn is tensor.Copy with the kernels of a converter, and a say in streaming.
func copyOn(c *codec.Converter, stream bool, dst, src tensor.Array, option codec.Option) (inPlace bool, err error) {
	flat, axes, err := tensor.Checks(engine.Internal{}).Copy(dst, src, []codec.Option{option})
	if err != nil {
		return false, err
	}
	onTier, err := codec.Checks(engine.Internal{}).Convert(c, engine.Memory{}, engine.Memory{})
	if err != nil {
		return false, err
	}
	flat.Plan, flat.Stream = onTier.Plan, stream && !flat.InPlace
	if axes == nil {
		_, err = flat.Run()
		return flat.InPlace, err
	}
	return flat.InPlace, strided.New(&flat, axes).Run(strided.OneByOne)
}

func firstDifference(a, b []byte) (at int) {
	for a[at] == b[at] {
		at++
	}
	return at
}
