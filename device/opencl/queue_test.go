package opencl

import (
	"context"
	"encoding/binary"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/pixel"
)

func TestHostMemoryGoesInPieces(t *testing.T) {
	q := open(t)
	q.pieceBytes = 3000
	devicetest.Suite(t, q, 1<<15)
}

// onDevice runs the calls of a device.Device on buffers, with one buffer for
// both sides where the host's memory is one.
type onDevice struct {
	*testing.T
	q *Queue
}

func (d onDevice) run(dst, src []byte, enqueue func(dst, src Buffer) (*Event, error)) (int, error) {
	// An odd offset leaves both sides unaligned.
	place := func(data []byte) Buffer {
		b, err := upload(d, d.q, append([]byte{0}, data...)).Section(1, len(data))
		require.NoError(d, err)
		return b
	}
	to := place(dst)
	from := to
	if len(src) == 0 || &dst[0] != &src[0] {
		from = place(src)
	}
	from.size = len(src)
	event, err := enqueue(to, from)
	require.NoError(d, err)
	require.NoError(d, to.CopyTo(dst)) // the queue keeps order without a wait
	return event.Wait()
}

func (d onDevice) Convert(_ context.Context, c *codec.Converter, dst, src []byte) (int, error) {
	return d.run(dst, src, func(dst, src Buffer) (*Event, error) { return d.q.Enqueue(c, dst, src) })
}

func (d onDevice) ConvertImage(_ context.Context, c *pixel.Converter, dst, src pixel.Image) error {
	image := func(b Buffer, m pixel.Image) Image {
		return Image{b, m.Format, m.Width, m.Height, m.Depth, m.RowPitch, m.SlicePitch}
	}
	_, err := d.run(dst.Pix, src.Pix, func(to, from Buffer) (*Event, error) { return d.q.EnqueueImage(c, image(to, dst), image(from, src)) })
	return err
}

func checkBuffers(t *testing.T, q *Queue) {
	var d device.Device = onDevice{t, q}
	for _, size := range []int{0, 2, 1 << 12, 1<<12 + 6} {
		devicetest.CompareElements(t, d, devicetest.Converter(t, codec.BF16, codec.F16), devicetest.Bytes(size))
	}
	floats := make([]byte, 1<<14)
	for _, i := range []int{4000, 2003, 2001} {
		binary.LittleEndian.PutUint32(floats[4*i:], 0x7f000000+uint32(i))
	}
	assert.Equal(t, 2001, devicetest.CompareElements(t, d, devicetest.Converter(t, codec.I32, codec.F32, codec.Strict), floats))
	for exif := 1; exif <= 8; exif++ {
		turn := pixel.Upright(exif)
		c := devicetest.PixelConverter(t, pixel.BGRAUnorm8, pixel.RGBAUnorm8, turn)
		devicetest.CompareTurnedImages(t, d, c, turn, devicetest.Shape{Width: 601, Height: 5, Depth: 3, RowPadding: 3, SlicePadding: 1})
		devicetest.CompareTurnedImages(t, d, c, turn, devicetest.Shape{Width: 8, Height: 4, Depth: 2})
	}
}

func TestDeviceBuffers(t *testing.T) { checkBuffers(t, open(t)) }

func TestAdoptedObjectsStayTheCallers(t *testing.T) {
	owner := open(t)
	var status cl.Status
	handle := cl.API.CreateCommandQueue(owner.context, owner.info.id, cl.OutOfOrder, &status)
	if status != cl.Success { // the device runs only in order
		handle = cl.API.CreateCommandQueue(owner.context, owner.info.id, 0, &status)
	}
	require.Equal(t, cl.Success, status)
	defer cl.API.ReleaseCommandQueue(handle)
	theirs := upload(t, owner, []byte{1, 2, 3})
	mem, _ := theirs.Handle()

	for range 2 { // the second round finds both still alive
		q, err := Adopt(uintptr(handle))
		require.NoError(t, err)
		assert.Equal(t, owner.Info(), q.Info())
		assert.Equal(t, uintptr(handle), q.Handle())
		checkBuffers(t, q)
		b, err := q.AdoptBuffer(mem)
		require.NoError(t, err)
		assert.Equal(t, []byte{1, 2, 3}, download(t, b))
		require.NoError(t, b.Close())
		require.NoError(t, q.Close())
	}

	_, err := open(t).AdoptBuffer(mem)
	assert.ErrorContains(t, err, "another context")
	_, err = Adopt(0)
	assert.ErrorContains(t, err, "CL_INVALID_COMMAND_QUEUE")
	_, err = owner.AdoptBuffer(0)
	assert.ErrorContains(t, err, "CL_INVALID_MEM_OBJECT")
}

func TestMisuseOfBuffersIsAnError(t *testing.T) {
	q, c := open(t), devicetest.Converter(t, codec.BF16, codec.F16)
	b, closed := upload(t, q, make([]byte, 64)), upload(t, q, make([]byte, 64))
	require.NoError(t, closed.Close())
	section := func(offset, size int) Buffer {
		s, err := b.Section(offset, size)
		require.NoError(t, err)
		return s
	}
	var status cl.Status
	mem := cl.API.CreateBuffer(q.context, cl.ReadOnly, 64, nil, &status)
	defer cl.API.ReleaseMemObject(mem)
	readOnly, err := q.AdoptBuffer(uintptr(mem))
	require.NoError(t, err)
	defer readOnly.Close()

	for message, dst := range map[string]Buffer{
		"zero value": {}, "closed": closed, "another Queue": upload(t, open(t), make([]byte, 64)),
		"overlaps": section(2, 32), "the destination has": section(32, 30), "READ_ONLY": readOnly,
	} {
		_, err := q.Enqueue(c, dst, section(0, 32))
		assert.ErrorContains(t, err, message)
	}
	swap := devicetest.PixelConverter(t, pixel.BGRAUnorm8, pixel.RGBAUnorm8)
	left := Image{Buffer: b, Format: swap.From(), Width: 4, Height: 2, RowPitch: 32}
	right := Image{Buffer: section(16, 48), Format: swap.To(), Width: 4, Height: 2, RowPitch: 32}
	_, err = q.EnqueueImage(swap, right, left)
	assert.NoError(t, err, "two regions of one atlas")
	right.Buffer = section(12, 48)
	_, err = q.EnqueueImage(swap, right, left)
	assert.ErrorContains(t, err, "overlaps")

	_, err = b.Section(60, 5)
	assert.ErrorContains(t, err, "outside")
	assert.ErrorContains(t, b.CopyTo(make([]byte, 65)), "outside")
	_, err = q.NewBuffer(int(q.Info().MaxBuffer) + 1)
	assert.ErrorContains(t, err, "holds 0 to")
	require.NoError(t, q.Close())
	assert.ErrorIs(t, b.CopyTo(make([]byte, 1)), ErrClosed)
}

func TestQueueIsSafeForConcurrentUse(t *testing.T) {
	q, c := open(t), devicetest.Converter(t, codec.I32, codec.F32, codec.Strict)
	b := upload(t, q, make([]byte, 1<<10))
	var group sync.WaitGroup
	for size := range 8 {
		group.Go(func() {
			_, err := q.Enqueue(c, b, b) // never waited for
			assert.NoError(t, err)
			runtime.GC()
			n, err := q.Convert(t.Context(), c, make([]byte, 4*size), make([]byte, 4*size))
			assert.NoError(t, err)
			assert.Equal(t, size, n)
		})
	}
	group.Wait()
}
