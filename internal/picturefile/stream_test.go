package picturefile_test

import (
	"bufio"
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/picturefile"
)

// The rules on photos and profiles are tested through the command, in cmd/bufcast.

func samples(t *testing.T) (photo, drawing []byte) {
	var a, b bytes.Buffer
	m := image.NewRGBA(image.Rect(0, 0, 9, 5))
	require.NoError(t, jpeg.Encode(&a, m, nil))
	require.NoError(t, png.Encode(&b, m))
	return a.Bytes(), b.Bytes()
}

func streamOf(data []byte) *picturefile.Stream {
	return picturefile.NewStream(bufio.NewReaderSize(bytes.NewReader(data), 16))
}

func TestAPictureThatIsCutIsAnError(t *testing.T) {
	photo, drawing := samples(t)
	for _, file := range [][]byte{photo, drawing} {
		for end := 8; end < len(file); end++ {
			s := streamOf(slices.Concat(file, file[:end]))
			_, err := s.Next()
			require.NoError(t, err)
			_, err = s.Next()
			require.ErrorContains(t, err, "truncated", end)
		}
	}
}
