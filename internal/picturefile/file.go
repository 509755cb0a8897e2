// Package picturefile cuts a stream into its PNG and JPEG files, and reads what
// Go's decoders skip: orientation, animation and colour profiles.
package picturefile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"

	"github.com/bufcast/bufcast/internal/headroom"
	"github.com/bufcast/bufcast/internal/words"
)

// Kind is a file format.
type Kind string

// The file formats.
const (
	PNG  Kind = "png"
	JPEG Kind = "jpeg"
)

// File is one picture, not yet decoded.
type File struct {
	Kind Kind
	// Width and Height are as stored, before the picture is turned.
	Width, Height int
	// Orientation is EXIF's, from 1 to 8 in a sound file, and 0 if there is none.
	Orientation int
	// Animated says that a PNG has frames besides the one that Decode gives.
	Animated bool
	// HasAlpha says that a PNG has a channel of alpha, or transparent colours.
	HasAlpha bool
	Colour   Colour

	data        []byte
	compressed  int64 // bytes that code the pixels
	leastBytes  int64 // that any encoder needs for so many pixels
	decodeBytes int64 // that Go's decoder allocates
	// transparentGrows says that a tRNS chunk would raise decodeBytes.
	transparentGrows bool
	hasEXIF          bool
	family
}

// Decode returns the pixels as they are stored. It refuses more than maxPixels,
// and allocates nothing for pixels that the file is too short to hold.
func (f *File) Decode(maxPixels int) (image.Image, error) {
	switch {
	case f.Width <= 0 || f.Height <= 0:
		return nil, errors.New("the picture has no pixels, or its header is damaged")
	case f.Width > maxPixels/f.Height:
		return nil, fmt.Errorf("the picture is %dx%d, over the limit of %d pixels", f.Width, f.Height, maxPixels)
	case f.compressed < f.leastBytes:
		return nil, fmt.Errorf("the picture claims %dx%d pixels, which its %s of data cannot hold: the file is truncated or damaged",
			f.Width, f.Height, words.Count(f.compressed, "byte"))
	}
	if err := headroom.Check(f.decodeBytes); err != nil {
		return nil, fmt.Errorf("the picture is %dx%d: %w", f.Width, f.Height, err)
	}
	decode := png.Decode
	if f.Kind == JPEG {
		decode = jpeg.Decode
	}
	picture, err := decode(f.Reader())
	if err != nil {
		return nil, fmt.Errorf("cannot read the %s: %w", f.Kind, err)
	}
	return picture, nil
}

// Reader returns the bytes of the file.
func (f *File) Reader() io.Reader { return bytes.NewReader(f.data) }

func (f *File) pixels() int64 { return int64(f.Width) * int64(f.Height) }
