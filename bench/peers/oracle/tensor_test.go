package oracle

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
)

func python(t testing.TB, input []byte, args string) []float32 {
	output := pipe(t, input, cmp.Or(os.Getenv("PYTHON"), "python3"), strings.Fields("resize.py "+args)...)
	values := make([]float32, len(output)/4)
	_, err := codec.Decode(values, output, codec.F32)
	require.NoError(t, err)
	return values
}

// TestTensorsAgainstPython uses noise, on which any difference in a weight shows most.
func TestTensorsAgainstPython(t *testing.T) {
	if testing.Short() {
		t.Skip("needs OpenCV, torchvision and Pillow")
	}
	sizes := [][4]int{{1920, 1080, 640, 640}, {500, 375, 224, 224}, {333, 500, 224, 224}, {97, 61, 300, 300}, {1000, 701, 32, 32}}
	methods := []struct {
		name      string
		fit       tensorize.Fit
		antialias bool
		codes     float64
	}{
		{"opencv", tensorize.Stretch, false, 1},
		{"opencv-floats", tensorize.Stretch, false, 0.05},
		{"opencv-letterbox", tensorize.Letterbox, false, 1},
		{"torchvision", tensorize.Stretch, false, 0.05},
		{"torchvision-antialias", tensorize.Stretch, true, 0.05},
		{"torchvision-crop", tensorize.CenterCrop, true, 0.05},
		{"pillow", tensorize.Stretch, true, 1.01},
	}
	var args string
	for _, method := range methods {
		for _, s := range sizes {
			args += fmt.Sprintln(method.name, s[0], s[1], s[2], s[3])
		}
	}
	pix := noise(t, pixel.RGBUnorm8, 1920, 1080).Pix
	theirs := python(t, pix, args)
	for _, method := range methods {
		var most float64
		for _, s := range sizes {
			ours := make([]float32, 3*s[2]*s[3])
			_, err := tensorize.FromImage(tensorize.Wrap(ours, tensorize.Spec{
				Width: s[2], Height: s[3], Range: tensorize.ZeroTo255, Fit: method.fit, Antialias: method.antialias, Fill: [3]uint8{114, 114, 114},
			}), 0, pixel.Image{Pix: pix, Format: pixel.RGBUnorm8, Width: s[0], Height: s[1]})
			require.NoError(t, err)
			for i, x := range ours {
				most = max(most, math.Abs(float64(x-theirs[i])))
			}
			theirs = theirs[len(ours):]
		}
		t.Logf("%s differs by %.4f of a code", method.name, most)
		assert.LessOrEqual(t, most, method.codes, method.name)
	}
	assert.Empty(t, theirs)
}
