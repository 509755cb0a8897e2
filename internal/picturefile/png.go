package picturefile

import (
	"bytes"
	"encoding/binary"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

// readPNG walks the chunks up to IEND. Go's decoder checks their order and sums.
func (f *File) readPNG(c *recorder) {
	c.take(int64(len(pngSignature)))
	for {
		head := c.take(8)
		if head == nil {
			return
		}
		length, name := int64(binary.BigEndian.Uint32(head)), string(head[4:])
		body := c.take(length)
		if c.take(4) == nil {
			return
		}
		switch name {
		case "IHDR":
			f.readIHDR(body)
		case "tRNS":
			f.HasAlpha = true
			// Go widens gray with a transparent code to four channels.
			if f.transparentGrows {
				f.decodeBytes, f.transparentGrows = 4*f.decodeBytes, false
			}
		case "IDAT":
			f.compressed += length
		case "fdAT":
			f.Animated = true
		case "eXIf":
			// Some writers copy JPEG's label too.
			f.readEXIF(bytes.TrimPrefix(body, []byte(exifLabel)))
		case "IEND":
			return
		default:
			f.Colour.readChunk(name, body)
		}
	}
}

func (f *File) readIHDR(body []byte) {
	if len(body) != 13 || f.Width != 0 {
		return
	}
	const gray, rgb, palette, grayAlpha, rgba = 0, 2, 3, 4, 6
	f.Width, f.Height = int(int32(binary.BigEndian.Uint32(body))), int(int32(binary.BigEndian.Uint32(body[4:])))
	depth, colourType, interlaced := int64(body[8]), body[9], body[12] != 0
	channels := map[byte]int64{gray: 1, rgb: 3, palette: 1, grayAlpha: 2, rgba: 4}[colourType]
	f.HasAlpha = colourType == grayAlpha || colourType == rgba

	const deflateRatio = 1032 // the most that deflate can expand its input
	f.leastBytes = f.pixels() * channels * depth / 8 / deflateRatio
	f.decodeBytes, f.transparentGrows = f.pixels()*((depth+7)/8), colourType == gray
	if channels > 1 {
		f.decodeBytes *= 4
	}
	if interlaced {
		f.decodeBytes *= 2 // each pass is an image of its own first
	}
}
