package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"github.com/bufcast/bufcast/internal/yuvfmt"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// checkDepth refuses a frame whose samples cannot be those of its layout, but fit
// another common one. The frames that it refuses have codes that do not exist, or
// colours far outside any gamut, so no real picture is among them.
func checkDepth(f yuv.Frame) error {
	const wayOut = "give --from the pix_fmt that ffprobe shows, as in ffmpeg:yuv420p10le or ffmpeg:p010le"
	layout := yuvfmt.Of(f.Layout)
	if layout.SampleSize() == 1 {
		// A few samples may look like words by chance, and so may a packed layout, where every
		// second one is luma, or a dark gray one.
		const enoughPixels = 64
		if layout.Planes > 1 && f.Width*f.Height >= enoughPixels && holdsTenBitWords(f) {
			return fmt.Errorf("the samples are 10-bit words, but %s has bytes: %s", f.Layout, wayOut)
		}
		return nil
	}

	used := uint16(layout.Largest() << layout.Shift)
	if layout.Shift == 0 && bitsSeen(f, ^used)&^used != 0 {
		return fmt.Errorf("the samples do not fit the low %d bits of their words, where %s has them: %s", layout.Bits, f.Layout, wayOut)
	}
	// Real chroma lies about the middle of its range, and never in the lowest quarter throughout.
	topTwo := used &^ (used >> 2)
	if seen := bitsSeen(f, topTwo); !layout.IsGray() && seen != 0 && seen&topTwo == 0 {
		return fmt.Errorf("the samples lie in the low bits of their words, and have fewer than %s reads: %s", f.Layout, wayOut)
	}
	// The bits below a sample are zero, and show the order of its bytes.
	if spare := ^used; layout.Shift > 0 {
		if seen := bitsSeen(f, spare<<8); seen&(spare<<8) == 0 && seen&spare != 0 {
			return errors.New("the samples are big-endian, as in ffmpeg's p010be: write the frames with a -pix_fmt that ends in le")
		}
	}
	return nil
}

// holdsTenBitWords reports whether a frame of bytes is really one of deeper samples.
func holdsTenBitWords(f yuv.Frame) bool {
	// With the bits at the bottom of their words, every second byte is 3 or less.
	const pastTenBits = 0xfc00
	if seen := bitsSeen(f, pastTenBits); seen&pastTenBits == 0 && seen&0xfc != 0 {
		return true
	}
	// With them at the top, as in p010, every second byte is a multiple of 64. So it is in
	// flat grays, but their chroma is 128, where that of words is often 0.
	const belowTenBits = 0x3f
	if seen := bitsSeen(f, belowTenBits); seen&belowTenBits != 0 || seen == 0 {
		return false
	}
	for row := range sampleRows(f, 1) {
		for i := 0; i+1 < len(row); i += 2 {
			if row[i] == 0 && row[i+1] != 0 {
				return true
			}
		}
	}
	return false
}

// bitsSeen returns the bits that are set in any little-endian word of a frame.
// It stops at the first word that has a bit of enough, which mostly comes at once.
func bitsSeen(f yuv.Frame, enough uint16) (seen uint16) {
	for row := range sampleRows(f, 0) {
		for ; len(row) >= 2 && seen&enough == 0; row = row[2:] {
			seen |= binary.LittleEndian.Uint16(row)
		}
		if seen&enough != 0 {
			break
		}
	}
	return seen
}

// sampleRows yields the rows of the planes from firstPlane on, without their padding. It starts
// with the last, since chroma settles the matter at once even where the picture is black.
func sampleRows(f yuv.Frame, firstPlane int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		// A crop's planes end with their last sample.
		planes := f.Sub(f.Bounds()).Planes
		for i := len(planes) - 1; i >= firstPlane; i-- {
			pix, pitch := planes[i].Pix, planes[i].Pitch
			for start := 0; start < len(pix); start += pitch {
				if !yield(pix[start:][:(len(pix)-1)%pitch+1]) {
					return
				}
			}
		}
	}
}
