package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/pixel/yuv"
)

// yuvFlags say how YUV codes colours. They do not have the library's types, which
// also take numbers that users would mistake for those of H.273.
type yuvFlags struct {
	Matrix matrixFlag `placeholder:"bt601|bt709|bt2020" help:"Matrix of the YUV frames, also as ffprobe names it. It has no default."`
	Range  rangeFlag  `placeholder:"limited|full" help:"Range of the YUV frames (or tv, pc), unless a y4m header or the format's name states it."`
}

// ffprobeNames gives our names for the values of ffprobe's color_space and color_range.
var ffprobeNames = map[string]string{"smpte170m": "bt601", "bt470bg": "bt601", "bt2020nc": "bt2020", "tv": "limited", "pc": "full"}

type matrixFlag struct{ value yuv.Matrix }

func (f *matrixFlag) UnmarshalText(text []byte) (err error) {
	f.value, err = yuv.ParseMatrix(cmp.Or(ffprobeNames[string(text)], string(text)))
	return err
}

type rangeFlag struct{ value yuv.Range }

func (f *rangeFlag) UnmarshalText(text []byte) (err error) {
	f.value, err = yuv.ParseRange(cmp.Or(ffprobeNames[string(text)], string(text)))
	return err
}

// yuvCoding holds for both sides of a conversion. A field is zero if it is neither known nor needed.
type yuvCoding struct {
	matrix yuv.Matrix
	levels yuv.Range
}

// codingBetween joins the flags with what the formats state, and guesses nothing.
func (f yuvFlags) codingBetween(to, from frameFormat) (yuvCoding, error) {
	matrix, given := f.Matrix.value, f.Range.value
	for _, stated := range []yuv.Range{from.statedRange, to.statedRange} {
		if stated != 0 && given != 0 && stated != given {
			return yuvCoding{}, fmt.Errorf("--range %s contradicts the header or the format's name, which says %s: leave it out", given, stated)
		}
	}
	c := yuvCoding{matrix, cmp.Or(given, from.statedRange)}
	switch {
	case from.isYUV() && to.isYUV():
		return c, c.checkSamplesStay(to, from)
	case from.isYUV() || to.isYUV():
		c.levels = cmp.Or(c.levels, to.statedRange)
		return c, c.checkComplete(from)
	case c != yuvCoding{}:
		return c, errors.New("--matrix and --range are for YUV, and neither the input nor the output is")
	}
	return c, nil
}

// checkSamplesStay is for a conversion from YUV to YUV, which changes neither the matrix nor the range.
func (c yuvCoding) checkSamplesStay(to, from frameFormat) error {
	onlyTheFlagStatesARange := c.levels != 0 && from.statedRange == 0 && to.statedRange == 0
	switch {
	case c.matrix != 0:
		return errors.New("--matrix changes nothing from YUV to YUV, where the samples stay: leave it out, or convert through RGB to change the matrix")
	case to.statedRange != 0 && c.levels != to.statedRange:
		return fmt.Errorf("--to names the %s range, but the input's is %s, and from YUV to YUV the samples stay: "+
			"give --range if the input states none, or convert through RGB to change the range", to.statedRange, c.levels)
	case onlyTheFlagStatesARange && from.yuv.Bits() == to.yuv.Bits() && to.file != y4mFile:
		return errors.New("--range changes nothing between layouts of one depth: leave it out, or convert through RGB to change the range")
	}
	return nil
}

// checkComplete is for a conversion between YUV and colours.
func (c yuvCoding) checkComplete(from frameFormat) error {
	const ask = "ffprobe shows a video's as color_space and color_range"
	switch lacksMatrix := c.matrix == 0 && !isGray(from.yuv); {
	case lacksMatrix && c.levels == 0:
		return errors.New("YUV needs both --matrix and --range, which nothing here states: " +
			"HD video is mostly --matrix bt709 --range limited, and JPEG is --matrix bt601 --range full; " + ask)
	case lacksMatrix:
		return errors.New("--matrix is missing, which neither y4m nor raw frames state: " +
			"HD video is mostly bt709, HDR video bt2020, and SD video and JPEG are bt601; " + ask)
	case c.levels == 0:
		return errors.New("--range is missing, which nothing here states: video is mostly limited, and JPEG is full; " + ask)
	}
	return nil
}
