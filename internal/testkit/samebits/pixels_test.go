package samebits

import (
	"fmt"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// An image is more than a block wide, and even both ways for subsampled chroma.
const width, height = 134, 2

func imageOf(f pixel.Format, pix []byte) pixel.Image {
	return pixel.Image{Pix: pix[:width*height*f.Size()], Format: f, Width: width, Height: height}
}

func newPixels() []byte { return make([]byte, 16*width*height) }

// pixels converts every pair of formats, both ways with sRGB, and to and from
// premultiplied alpha.
func pixels(c *checksum) {
	src, dst := samples(16*width*height), newPixels()
	convert := func(to, from pixel.Format, option pixel.Option) {
		out := imageOf(to, dst)
		clear(out.Pix)
		c.add(fmt.Sprint(from, " to ", to, " ", uint8(option)), out.Pix, pixel.Convert(out, imageOf(from, src), option))
	}
	for from := range pixel.Formats() {
		for to := range pixel.Formats() {
			convert(to, from, pixel.KeepEncoding)
			if from.IsSRGB() || to.IsSRGB() {
				convert(to, from, pixel.ApplyCurve)
			}
		}
		if premultiplied := from.Premultiplied(); premultiplied != from {
			for _, other := range []pixel.Format{from, pixel.RGBAUnorm8, pixel.RGBAFloat32} {
				var curve pixel.Option
				if from.IsSRGB() {
					curve = pixel.ApplyCurve
				}
				convert(premultiplied, other, curve)
				convert(other, premultiplied, curve)
			}
		}
	}
}

// curves takes formats that are not labelled sRGB, and YUV, to linear light and back.
func curves(c *checksum) {
	light := samplePicture(pixel.RGBAFloat32)
	for f := range pixel.Formats() {
		codes := samplePicture(f)
		c.add(fmt.Sprint(f, " to light"), light.Pix, pixel.Convert(light, codes, pixel.ApplyCurve))
		c.add(fmt.Sprint("light to ", f), codes.Pix, pixel.Convert(codes, samplePicture(light.Format), pixel.ApplyCurve))
	}
	for _, layout := range firstLayouts {
		frame, packed := sampleFrame(c, layout, yuv.BT709, yuv.Limited)
		c.must(fmt.Sprint(layout, " to light"), light.Pix, yuv.Decode(light, frame, pixel.ApplyCurve))
		c.must(fmt.Sprint("light to ", layout), packed, yuv.Encode(frame, samplePicture(light.Format), pixel.ApplyCurve))
	}
}

// planes splits each format into planes of floats and merges them again.
func planes(c *checksum) {
	src := samples(16 * width * height)
	for f := range pixel.Formats() {
		var split []pixel.Image
		var all []byte
		for _, channel := range f.Channels() {
			if channel.Name != "X" && channel.Name != "E" {
				split = append(split, imageOf(pixel.RFloat32, newPixels()))
			}
		}
		err := pixel.Split(split, imageOf(f, src))
		for _, plane := range split {
			all = append(all, plane.Pix...)
		}
		c.add(fmt.Sprint("split ", f), all, err)
		merged := imageOf(f, newPixels())
		c.add(fmt.Sprint("merge ", f), merged.Pix, pixel.Merge(merged, split))
	}
}
