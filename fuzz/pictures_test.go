package fuzz_test

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/picturefile"
)

// FuzzPictures checks that a stream of PNGs and JPEGs gives the sizes that it states, or an error.
func FuzzPictures(f *testing.F) {
	var photo, drawing bytes.Buffer
	require.NoError(f, jpeg.Encode(&photo, image.NewRGBA(image.Rect(0, 0, 9, 5)), nil))
	require.NoError(f, png.Encode(&drawing, image.NewGray(image.Rect(0, 0, 9, 5))))
	metadata := "\xff\xe1\x00\x1eExif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00" +
		"\xff\xe2\x00\x1cMPF\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\xb0\x02\x00\x07\x00\x00\x00\x20\x00\x00\x00\x00" +
		"\xff\xe2\x00\xb0ICC_PROFILE\x00\x01\x01\x00\x00\x00\xa0" + fmt.Sprintf("%16s%20s%88s", "GRAY", "acsp", "") +
		"\x00\x00\x00\x01kTRC\x00\x00\x00\x90\x00\x00\x00\x10curv\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\xff\xff"
	f.Add(slices.Concat(photo.Bytes()[:2], []byte(metadata), photo.Bytes()[2:], []byte("\x00\x00\x00\x08ftyp"), drawing.Bytes()))
	f.Add(slices.Concat(drawing.Bytes(), photo.Bytes()))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := picturefile.NewStream(bufio.NewReader(bytes.NewReader(data)))
		for file, err := s.Next(); err == nil; file, err = s.Next() {
			file.Colour.HasSRGBCurve()
			if m, err := file.Decode(1 << 16); err == nil {
				assert.Equal(t, image.Pt(file.Width, file.Height), m.Bounds().Size())
				assert.NoError(t, file.Colour.EncodePNG(io.Discard, m))
			}
		}
	})
}
