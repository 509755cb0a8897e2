package yuv_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func TestApplyCurveTakesTheFrameForSRGB(t *testing.T) {
	for l := range yuv.Layouts() {
		halfLight := pixel.Image{Pix: bytes.Repeat([]byte{0, 0x38}, 4*6), Format: pixel.RGBAFloat16, Width: 3, Height: 2}
		frame, gray := stated(t, l, 3, 2, yuv.BT709, yuv.Full), newImage(t, pixel.LuminanceUnorm8, 3, 2)
		require.NoError(t, yuv.Encode(frame, halfLight, pixel.ApplyCurve))
		require.NoError(t, yuv.Decode(gray, frame))
		assert.InDeltaSlice(t, bytes.Repeat([]byte{188}, 6), gray.Pix, 1, l)

		light := newImage(t, pixel.RFloat32, 3, 2)
		require.NoError(t, yuv.Decode(light, frame, pixel.ApplyCurve))
		assert.InDelta(t, 0.5, math.Float32frombits(binary.LittleEndian.Uint32(light.Pix)), 0.004, l)
	}
}

func TestApplyCurveThatWouldDoNothingIsAnError(t *testing.T) {
	frame := stated(t, yuv.NV12, 2, 2, yuv.BT709, yuv.Limited)
	for _, f := range []pixel.Format{pixel.RGBAUnorm8, pixel.RGBAUnorm16, pixel.DepthFloat32} {
		assert.ErrorContains(t, yuv.Decode(newImage(t, f, 2, 2), frame, pixel.ApplyCurve), "ApplyCurve cannot tell")
		assert.ErrorContains(t, yuv.Encode(frame, newImage(t, f, 2, 2), pixel.ApplyCurve), "ApplyCurve cannot tell")
	}
}
