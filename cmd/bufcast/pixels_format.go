package main

import (
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// frameFormat is the value of --from or --to, or what an input says of itself.
type frameFormat struct {
	file fileKind
	// At most one of packed and yuv is set.
	packed pixel.Format
	yuv    yuv.Layout
	// statedRange is the range that a name such as ffmpeg:yuvj420p states, or a y4m header.
	statedRange yuv.Range
}

func (f *frameFormat) UnmarshalText(text []byte) (err error) {
	name := strings.ToLower(string(text))
	*f = frameFormat{file: fileKinds[name]}
	if f.file != rawFile {
		return nil
	}
	if layout, ok := strings.CutPrefix(name, "y4m:"); ok {
		f.file = y4mFile
		f.yuv, f.statedRange, err = yuv.ParseLayoutAndRange(layout)
		return err
	}
	var errYUV, errPacked error
	f.yuv, f.statedRange, errYUV = yuv.ParseLayoutAndRange(string(text))
	if errYUV == nil {
		return nil
	}
	f.packed, errPacked = pixel.ParseFormat(string(text))
	if errPacked != nil && resemblesYUV(name) {
		return errYUV
	}
	return errPacked
}

// resemblesYUV reports whether an unknown name is nearer to a YUV layout's than to a pixel format's.
func resemblesYUV(name string) bool {
	var names []string
	formats := listFormats()
	for _, row := range formats.Pixels {
		names = append(append(names, row.Name), row.otherNames()...)
	}
	for _, row := range formats.YUV {
		names = slices.Concat(names, []string{row.Name}, row.OtherNames, row.FullRangeNames)
	}
	return slices.ContainsFunc(words.Nearest(name, names), func(near string) bool {
		_, err := yuv.ParseLayout(near)
		return err == nil
	})
}

func (f frameFormat) String() string {
	switch {
	case f.isYUV():
		return f.yuv.String()
	case f.packed != 0:
		return f.packed.String()
	}
	return string(f.file)
}

func (f frameFormat) isYUV() bool { return f.yuv != 0 }

// namesPixels is false for the likes of --to png, which leave that to the input.
func (f frameFormat) namesPixels() bool { return f.packed != 0 || f.isYUV() }

func (f frameFormat) isRaw() bool { return f.file == rawFile && f.namesPixels() }

// rowsPerChroma returns how many rows of pixels share a row of chroma.
func (f frameFormat) rowsPerChroma() int {
	_, down := f.yuv.Subsampling()
	return max(down, 1)
}

func isGray(l yuv.Layout) bool {
	across, _ := l.Subsampling()
	return l != 0 && across == 0
}

func hasAlpha(f pixel.Format) bool {
	return slices.ContainsFunc(f.Channels(), func(c pixel.Channel) bool { return c.Name == "A" })
}

func isAlphaOnly(f pixel.Format) bool { return len(f.Channels()) == 1 && hasAlpha(f) }

func isFloat(f pixel.Format) bool { return holds(f, pixel.Float, pixel.Ufloat, pixel.Mantissa) }

// holds reports whether f is a format whose first channel is of one of the kinds.
func holds(f pixel.Format, kinds ...pixel.Kind) bool {
	return f != 0 && slices.Contains(kinds, f.Channels()[0].Kind)
}
