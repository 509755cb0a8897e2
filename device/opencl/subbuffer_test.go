package opencl

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/pixel"
)

func subBuffer(t *testing.T, parent Buffer, offset, size int) Buffer {
	const region = 0x1220 // CL_BUFFER_CREATE_TYPE_REGION
	var status cl.Status
	mem := cl.API.CreateSubBuffer(parent.handle, cl.ReadWrite, region, &[2]uintptr{uintptr(offset), uintptr(size)}, &status)
	require.Equal(t, cl.Success, status)
	defer cl.API.ReleaseMemObject(mem)
	b, err := parent.queue.AdoptBuffer(uintptr(mem))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, b.Close()) })
	return b
}

// A driver may well give the right bytes for what is undefined, so this also
// looks at the cl_mem that the kernel gets for each side.
func TestKernelNeverGetsBuffersThatOverlap(t *testing.T) {
	const part = 4096 // a multiple of any device's alignment
	q := open(t)
	before := devicetest.Bytes(4 * part)
	whole := upload(t, q, before)
	low, middle, top := subBuffer(t, whole, 0, 2*part), subBuffer(t, whole, part, 2*part), subBuffer(t, whole, 3*part, part)

	arguments, set := map[uint32]cl.Mem{}, cl.API.SetKernelArg
	defer func() { cl.API.SetKernelArg = set }()
	cl.API.SetKernelArg = func(k cl.Kernel, index uint32, size uintptr, value *int64) cl.Status {
		arguments[index] = cl.Mem(*value)
		return set(k, index, size, value)
	}
	const dstArgument, srcArgument = 0, 4

	elements, pixels := devicetest.Converter(t, codec.BF16, codec.F16), devicetest.PixelConverter(t, pixel.BGRAUnorm8, pixel.RGBAUnorm8)
	image := func(b Buffer, f pixel.Format) Image { return Image{Buffer: b, Format: f, Width: part / 4, Height: 1} }
	for name, c := range map[string]struct {
		dst, src         Buffer
		to, from         int // parts of the whole
		wantDst, wantSrc cl.Mem
	}{
		"into a sub-buffer":      {middle, whole, 2, 0, whole.handle, whole.handle},
		"out of a sub-buffer":    {whole, top, 1, 3, whole.handle, whole.handle},
		"sub-buffers overlap":    {middle, low, 2, 0, whole.handle, whole.handle},
		"in place, by two names": {middle, low, 1, 1, whole.handle, whole.handle},
		"sub-buffers lie apart":  {top, low, 3, 1, top.handle, low.handle},
		"within one sub-buffer":  {middle, middle, 1, 2, middle.handle, middle.handle},
	} {
		dst, err := c.dst.Section(c.to*part-c.dst.extent.Offset, part)
		require.NoError(t, err)
		src, err := c.src.Section(c.from*part-c.src.extent.Offset, part)
		require.NoError(t, err)
		// run returns the whole buffer after the conversion.
		run := func(enqueue func() (*Event, error)) []byte {
			require.NoError(t, whole.CopyFrom(before))
			_, err := enqueue()
			require.NoError(t, err, name)
			assert.Equal(t, []cl.Mem{c.wantDst, c.wantSrc}, []cl.Mem{arguments[dstArgument], arguments[srcArgument]}, name)
			return download(t, whole)
		}
		want, source := slices.Clone(before), before[c.from*part:][:part]
		_, err = elements.Convert(want[c.to*part:], source)
		require.NoError(t, err)
		devicetest.RequireSame(t, want, run(func() (*Event, error) { return q.Enqueue(elements, dst, src) }))

		to, from := image(dst, pixels.To()), image(src, pixels.From())
		hostTo, hostFrom := to.layout(), from.layout()
		hostTo.Pix, hostFrom.Pix = want[c.to*part:][:part], source
		require.NoError(t, pixels.Convert(hostTo, hostFrom))
		devicetest.RequireSame(t, want, run(func() (*Event, error) { return q.EnqueueImage(pixels, to, from) }))
	}

	shifted, err := low.Section(part+2, part-2)
	require.NoError(t, err)
	_, err = q.Enqueue(elements, middle, shifted)
	assert.ErrorContains(t, err, "overlaps")
}
