package tensorize_test

import (
	"runtime"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func TestNoPlaneMayOverlapTheTensor(t *testing.T) {
	for plane := range 3 {
		frame, err := yuv.New(yuv.I420, 8, 8)
		require.NoError(t, err)
		frame.Matrix, frame.Range = yuv.BT709, yuv.Full
		memory := make([]byte, 3*8*8+64)
		dst := tensorize.Wrap(memory[:3*8*8], tensorize.Spec{Width: 8, Height: 8})
		frame.Planes[plane].Pix = memory[3*8*8-1:]
		_, err = tensorize.FromFrame(dst, 0, frame)
		assert.ErrorContains(t, err, "overlaps", "plane %d", plane)

		frame.Planes[plane].Pix = memory[3*8*8:]
		_, err = tensorize.FromFrame(dst, 0, frame)
		assert.NoError(t, err, "plane %d", plane)
	}
}

// resizeEveryWay takes the longest plans and the widest filters.
func resizeEveryWay(t *testing.T, pix []byte) {
	spec := tensorize.Spec{Width: 300, Height: 2, Layout: tensorize.NHWC, Fit: tensorize.Stretch, Antialias: true}
	dst := tensorize.Tensor{Data: make([]byte, 300*2*3*4), Type: codec.F32.BigEndian(), Spec: spec}
	for _, f := range []pixel.Format{pixel.BGRUnorm8, pixel.RGBAFloat16.Premultiplied(), pixel.RGBAUnorm16BE, pixel.B5G6R5Unorm} {
		for _, size := range [][2]int{{1000, 3}, {2, 1200}} {
			_, err := tensorize.FromImage(dst, 0, pixel.Image{Pix: pix, Format: f, Width: size[0], Height: size[1]})
			assert.NoError(t, err)
		}
	}
	for l := range yuv.Layouts() {
		frame, err := yuv.Wrap(l, 1001, 3, pix)
		assert.NoError(t, err)
		frame.Matrix, frame.Range = yuv.BT709, yuv.Full
		_, err = tensorize.FromFrame(dst, 0, frame)
		assert.NoError(t, err)
	}
}

func TestResizingLeavesASmallStack(t *testing.T) {
	const goroutines, limit = 16, 64 << 10
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would shrink the stacks
	var before, after runtime.MemStats
	var resized, ended sync.WaitGroup
	pix, release := make([]byte, 30001), make(chan struct{})
	runtime.ReadMemStats(&before)
	for range goroutines {
		resized.Add(1)
		ended.Go(func() {
			resizeEveryWay(t, pix)
			resized.Done()
			<-release
		})
		resized.Wait()
	}
	runtime.ReadMemStats(&after)
	close(release)
	ended.Wait()
	// Stacks double, so the next size is far above this margin for the runtime's own.
	assert.Less(t, int(after.StackInuse)-int(before.StackInuse), goroutines*limit*3/2)
}
