package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"github.com/bufcast/bufcast/pixel/yuv"
)

// checkDepth refuses a frame whose samples cannot be those of its layout, but fit
// another common one. The frames that it refuses have colours far outside any
// gamut, so no real picture is among them.
func checkDepth(f yuv.Frame) error {
	if f.Layout == yuv.P010 {
		// Real chroma lies about 0x8000, and is never below 0x1000 throughout.
		const pastTwelveBits = 0xf000
		if seen := bitsSeen(f, pastTwelveBits); seen != 0 && seen&pastTwelveBits == 0 {
			return errors.New("the samples lie in the low bits of their words, as in ffmpeg's yuv420p10le, but p010 has them at the top: " +
				"write the frames with -pix_fmt p010le")
		}
		// The six bits below a sample are zero, and show the order of its bytes.
		const spareBits, spareIfSwapped = 0x003f, 0x3f00
		if seen := bitsSeen(f, spareIfSwapped); seen&spareIfSwapped == 0 && seen&spareBits != 0 {
			return errors.New("the samples are big-endian, as in ffmpeg's p010be: write the frames with -pix_fmt p010le")
		}
		return nil
	}
	// Read as bytes, 10-bit words make every second sample 3 or less. A few samples
	// may do so by chance, and so may a packed layout, where those are all luma or all chroma.
	const pastTenBits, enoughPixels = 0xfc00, 64
	if f.Layout != yuv.YUYV && f.Layout != yuv.UYVY && f.Width*f.Height >= enoughPixels {
		if seen := bitsSeen(f, pastTenBits); seen&pastTenBits == 0 && seen&0xfc != 0 {
			return fmt.Errorf("the samples are 10-bit words, as in ffmpeg's yuv420p10le, but %s has bytes: "+
				"write the frames with -pix_fmt p010le, and give --from p010", f.Layout)
		}
	}
	return nil
}

// bitsSeen returns the bits that are set in any little-endian word of a frame.
// It stops at the first word that has a bit of enough, which mostly comes at once.
func bitsSeen(f yuv.Frame, enough uint16) (seen uint16) {
	for row := range sampleRows(f) {
		for ; len(row) >= 2 && seen&enough == 0; row = row[2:] {
			seen |= binary.LittleEndian.Uint16(row)
		}
		if seen&enough != 0 {
			break
		}
	}
	return seen
}

// sampleRows yields the rows of each plane without their padding, last plane first:
// chroma settles the matter at once even where the picture is black.
func sampleRows(f yuv.Frame) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		// A crop's planes end with their last sample.
		planes := f.Sub(f.Bounds()).Planes
		for i := len(planes) - 1; i >= 0; i-- {
			pix, pitch := planes[i].Pix, planes[i].Pitch
			for start := 0; start < len(pix); start += pitch {
				if !yield(pix[start:][:(len(pix)-1)%pitch+1]) {
					return
				}
			}
		}
	}
}
