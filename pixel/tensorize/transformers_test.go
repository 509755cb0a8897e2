package tensorize_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel/picture"
	"github.com/bufcast/bufcast/pixel/tensorize"
)

var (
	python = flag.String("python", "", "a Python with transformers, torchvision and Pillow")
	photos = flag.String("photos", "", "a folder of PNG and JPEG files")
)

var imageNetRecipe = tensorize.Spec{
	Width: 224, Height: 224, Fit: tensorize.CenterCrop, ResizeWidth: 256, ResizeHeight: 256,
	Filter: tensorize.Bilinear, Mean: imageNetMean, Std: imageNetStd,
}

// TestAgainstTransformers goes from the files to the tensors on both sides.
func TestAgainstTransformers(t *testing.T) {
	if *python == "" {
		t.Skip("make compare-preprocessors runs this")
	}
	files, err := filepath.Glob(filepath.Join(*photos, "*.[pjPJ]*[gG]"))
	require.NoError(t, err)
	require.NotEmpty(t, files, "set PHOTOS to a folder of PNG and JPEG files")
	theirs := runPreprocessors(t, files)

	compare := func(name string, spec tensorize.Spec) {
		for _, file := range files {
			ours := tensorOfFile(t, spec, file)
			require.GreaterOrEqual(t, len(theirs), len(ours))
			mean, most := differenceInCodes(spec, ours, theirs)
			t.Logf("%-34s %-14s mean %.3f, at most %.1f", name, filepath.Base(file), mean, most)
			assert.LessOrEqual(t, mean, 0.4, "%s on %s", name, file)
			theirs = theirs[len(ours):]
		}
	}
	for _, c := range configs {
		compare(c.name+" (pil)", parse(t, c.text))
		compare(c.name+" (torchvision)", parse(t, c.text))
	}
	compare("ImageNet", imageNetRecipe)
	assert.Empty(t, theirs)
}

func runPreprocessors(t *testing.T, files []string) []float32 {
	var texts []string
	for _, c := range configs {
		texts = append(texts, c.text)
	}
	input, err := json.Marshal(texts)
	require.NoError(t, err)
	script := exec.CommandContext(t.Context(), *python, append([]string{"../../scripts/run_preprocessors.py"}, files...)...)
	script.Stdin, script.Stderr = bytes.NewReader(input), os.Stderr
	output, err := script.Output()
	require.NoError(t, err)
	values := make([]float32, len(output)/4)
	_, err = codec.Decode(values, output, codec.F32)
	require.NoError(t, err)
	return values
}

func tensorOfFile(t *testing.T, spec tensorize.Spec, name string) []float32 {
	file, err := os.ReadFile(name)
	require.NoError(t, err)
	photo, err := picture.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	return tensorOf[float32](t, spec, photo)
}

func differenceInCodes(spec tensorize.Spec, ours, theirs []float32) (mean, most float64) {
	for i, x := range ours {
		difference := math.Abs(float64(x - theirs[i]))
		if std := spec.Std[i/(spec.Width*spec.Height)]; std != 0 {
			difference *= float64(std)
		}
		if spec.Range != tensorize.ZeroTo255 {
			difference *= 255
		}
		mean, most = mean+difference/float64(len(ours)), max(most, difference)
	}
	return mean, most
}
