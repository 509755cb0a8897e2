// Package y4m reads and writes the headers of YUV4MPEG2, in which ffmpeg and video
// encoders pipe frames to each other. A stream is one line of tags, and then for
// each frame a line that starts with FRAME, and its planes without padding.
package y4m

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/pixel/yuv"
)

const (
	// Signature starts a stream.
	Signature = "YUV4MPEG2"
	// FrameLine precedes the planes of a frame.
	FrameLine = frameWord + "\n"

	frameWord = "FRAME"
)

// Header is what a stream says of its frames. It says nothing of their matrix.
// Only the size and the layout are needed: any other field is zero if not stated.
type Header struct {
	Width, Height int
	Layout        yuv.Layout
	Siting        Siting
	Range         yuv.Range
	Rate          Ratio // frames a second
	Aspect        Ratio // of a pixel's width to its height
	Scan          Scan
}

// Ratio is two numbers above zero, or two zeros.
type Ratio struct{ Num, Den int32 }

func (r Ratio) String() string { return fmt.Sprintf("%d:%d", r.Num, r.Den) }

// Scan says whether the even and the odd rows of a frame are fields, taken at different times.
type Scan string

// The scans, as their tag has them.
const (
	Progressive Scan = "p"
	TopFirst    Scan = "t"
	BottomFirst Scan = "b"
)

// IsInterlaced reports whether a frame is two fields.
func (s Scan) IsInterlaced() bool { return s == TopFirst || s == BottomFirst }

// Siting says where chroma lies among the four pixels that share it. Only 8-bit 4:2:0 can state it.
type Siting uint8

// The sitings.
const (
	Centre  Siting = iota // as in JPEG
	Left                  // as in MPEG-2, H.264 and HEVC
	TopLeft               // as in PAL DV
)

// chromaTag is a value of the tag C.
type chromaTag struct {
	name   string
	layout yuv.Layout
	siting Siting
}

// chromaTags starts with the one that holds if a stream has none.
var chromaTags = []chromaTag{
	{"420jpeg", yuv.I420, Centre}, {"420mpeg2", yuv.I420, Left}, {"420paldv", yuv.I420, TopLeft}, {"420", yuv.I420, Centre},
	{"422", yuv.I422, Centre}, {"444", yuv.I444, Centre}, {"mono", yuv.Gray8, Centre},
	{"420p10", yuv.I420P10, Centre}, {"422p10", yuv.I422P10, Centre}, {"444p10", yuv.I444P10, Centre}, {"mono10", yuv.Gray10, Centre},
	{"420p12", yuv.I420P12, Centre}, {"422p12", yuv.I422P12, Centre}, {"444p12", yuv.I444P12, Centre}, {"mono12", yuv.Gray12, Centre},
	{"420p16", yuv.I420P16, Centre}, {"422p16", yuv.I422P16, Centre}, {"444p16", yuv.I444P16, Centre}, {"mono16", yuv.Gray16, Centre},
}

// LayoutFor returns the layout in which a stream holds the samples of l: the
// planar one of the same depth and subsampling. It is 0 if there is none.
func LayoutFor(l yuv.Layout) yuv.Layout {
	across, down := l.Subsampling()
	for _, tag := range chromaTags {
		tagAcross, tagDown := tag.layout.Subsampling()
		if tag.layout.Bits() == l.Bits() && tagAcross == across && tagDown == down {
			return tag.layout
		}
	}
	return 0
}

// Line returns the first line of a stream. The layout must be one that [LayoutFor]
// gives, and the siting one that it can state.
func (h Header) Line() string {
	// Some readers need a rate, if only the 0:0 that means "unknown".
	line := fmt.Sprintf("%s W%d H%d F%s", Signature, h.Width, h.Height, h.Rate)
	if h.Scan != "" {
		line += " I" + string(h.Scan)
	}
	chroma := slices.IndexFunc(chromaTags, func(tag chromaTag) bool { return tag.layout == h.Layout && tag.siting == h.Siting })
	line += fmt.Sprintf(" A%s C%s", h.Aspect, chromaTags[chroma].name)
	if h.Range != 0 {
		line += " XCOLORRANGE=" + strings.ToUpper(h.Range.String())
	}
	return line + "\n"
}
