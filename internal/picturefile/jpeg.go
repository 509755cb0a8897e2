package picturefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
)

const jpegSignature = "\xff\xd8\xff"

// The markers, each of which follows a byte ff.
const (
	stuffedByte      = 0x00
	baselineFrame    = 0xc0
	extendedFrame    = 0xc1
	progressiveFrame = 0xc2
	firstRestart     = 0xd0
	lastRestart      = 0xd7
	startOfImage     = 0xd8
	endOfImage       = 0xd9
	app1             = 0xe1
	app2             = 0xe2
	fillByte         = 0xff
)

// otherFrames start lossless, hierarchical and arithmetic-coded pictures.
var otherFrames = []byte{0xc3, 0xc5, 0xc6, 0xc7, 0xc9, 0xca, 0xcb, 0xcd, 0xce, 0xcf}

// readJPEG walks the segments up to the end of the image. A thumbnail lies
// inside a segment, so its markers are not seen.
func (f *File) readJPEG(c *recorder) {
	c.take(2)
	profile := map[byte][]byte{} // in numbered parts
	for c.err == nil {
		switch marker := nextMarker(c); {
		case marker == stuffedByte, marker >= firstRestart && marker <= lastRestart:
		case marker == startOfImage:
			c.err = errTruncated
		case marker == endOfImage:
			f.compressed = int64(len(c.data))
			for _, number := range slices.Sorted(maps.Keys(profile)) {
				f.Colour.profile = append(f.Colour.profile, profile[number]...)
			}
			return
		case slices.Contains(otherFrames, marker):
			c.err = errors.New("it is lossless, hierarchical or arithmetic-coded: turn it into a PNG first")
		default:
			body := segmentBody(c)
			if part, ok := bytes.CutPrefix(body, []byte("ICC_PROFILE\x00")); ok && marker == app2 && len(part) > 2 {
				profile[part[0]] = part[2:]
			}
			f.readSegment(marker, body)
		}
	}
}

// nextMarker passes over coded data. After an error it returns stuffedByte.
func nextMarker(c *recorder) byte {
	c.takeThrough(fillByte)
	for {
		if b := c.take(1); b == nil {
			return stuffedByte
		} else if b[0] != fillByte {
			return b[0]
		}
	}
}

func segmentBody(c *recorder) []byte {
	length := c.take(2)
	if length == nil {
		return nil
	}
	return c.take(int64(binary.BigEndian.Uint16(length)) - 2)
}

func (f *File) readSegment(marker byte, body []byte) {
	switch marker {
	case baselineFrame, extendedFrame, progressiveFrame:
		f.readFrameHeader(body, marker == progressiveFrame)
	case app1, app2:
		if tiff, ok := bytes.CutPrefix(body, []byte(exifLabel)); ok {
			f.readEXIF(tiff)
		} else {
			f.readFamily(body)
		}
	}
}

func (f *File) readFrameHeader(body []byte, progressive bool) {
	if len(body) < 9 || f.Width != 0 {
		return
	}
	f.Height, f.Width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	f.leastBytes = f.pixels() / 64 / 8 // a block of 8×8 takes a bit at the least

	// Each component says how many of its blocks lie in one unit of the picture.
	var blocks, most int64 = 0, 1
	for at := 7; at < len(body); at += 3 {
		n := int64(body[at]>>4) * int64(body[at]&15)
		blocks, most = blocks+n, max(most, n)
	}
	f.decodeBytes = f.pixels() * blocks / most
	if progressive {
		f.decodeBytes *= 5 // four bytes of coefficient for each sample
	}
	if body[5] > 1 {
		f.decodeBytes += 4 * f.pixels() // the components, interleaved
	}
}
