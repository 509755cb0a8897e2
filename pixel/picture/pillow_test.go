package picture_test

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel/picture"
)

// saveAndDecode writes each photo as JPEGs on their side, each with what Pillow reads from it.
const saveAndDecode = `
import pathlib, sys
from PIL import Image, ImageOps
samples, out = map(pathlib.Path, sys.argv[1:])
exif = Image.Exif()
exif[0x112] = 6
for photo in samples.glob("images/*.[pj][np]g"):
    for sampling in "4:4:4", "4:2:2", "4:2:0":
        name = out / f"{photo.stem}-{sampling.replace(':', '')}.jpg"
        Image.open(photo).convert("RGB").save(name, quality=90, subsampling=sampling, exif=exif)
        pathlib.Path(f"{name}.rgba").write_bytes(ImageOps.exif_transpose(Image.open(name)).convert("RGBA").tobytes())
`

func TestPhotosAgreeWithPillow(t *testing.T) {
	python, samples, dir := os.Getenv("PYTHON"), os.Getenv("BUFCAST_SAMPLES"), t.TempDir()
	if python == "" || samples == "" {
		t.Skip("PYTHON or BUFCAST_SAMPLES is not set")
	}
	messages, err := exec.CommandContext(t.Context(), python, "-c", saveAndDecode, samples, dir).CombinedOutput()
	require.NoError(t, err, "%s", messages)
	names, err := filepath.Glob(filepath.Join(dir, "*.jpg"))
	require.NoError(t, err)
	require.NotEmpty(t, names)

	for _, name := range names {
		file, err := os.ReadFile(name)
		require.NoError(t, err)
		want, err := os.ReadFile(name + ".rgba")
		require.NoError(t, err)
		got, err := picture.Decode(bytes.NewReader(file))
		require.NoError(t, err)
		require.Len(t, got.Pix, len(want))

		var sum, largest float64
		for i := range want {
			difference := math.Abs(float64(got.Pix[i]) - float64(want[i]))
			sum, largest = sum+difference, max(largest, difference)
		}
		mean := sum / float64(3*got.Width*got.Height)
		t.Logf("%s: mean %.3f, largest %v", filepath.Base(name), mean, largest)
		assert.Less(t, mean, 0.1, name)
		assert.LessOrEqual(t, largest, 4.0, name)
	}
}
