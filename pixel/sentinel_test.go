package pixel_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
)

func TestErrorsWrapTheirSentinels(t *testing.T) {
	pix := make([]byte, 20)
	over := func(pix []byte) pixel.Image {
		return pixel.Image{Pix: pix, Format: pixel.BGRAUnorm8, Width: 4, Height: 1}
	}
	require.ErrorIs(t, pixel.Convert(over(pix[4:]), over(pix)), codec.ErrOverlap)
	require.ErrorIs(t, pixel.Convert(over(make([]byte, 15)), over(pix)), io.ErrShortBuffer)
}
