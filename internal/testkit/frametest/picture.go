package frametest

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/internal/testkit/resizeref"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/tensorize"
)

// picture is the source of a tensor, as the reference sees it.
type picture struct {
	pixel.Image
	ref     pixelref.Format
	bounded bool // its colours must stay between black and white
}

func (p *picture) holdsBytes() bool {
	return !slices.ContainsFunc(p.ref.Fields, func(f pixelref.Field) bool { return f.Bits != 8 || f.Kind != "unorm" && f.Letter != 'x' })
}

func (p *picture) shows(background color.RGBA) bool {
	return background.A != 0 && p.ref.Index("ai") >= 0
}

// planes returns R, G and B over the background, if that shows. White is 255.
func (p *picture) planes(background color.RGBA) (rgb [3]resizeref.Plane) {
	for i := range rgb {
		rgb[i] = resizeref.NewPlane(p.Bounds().Max, func(int, int) float64 { return 0 })
	}
	shows, rounds := p.shows(background), p.holdsBytes()
	for at := range points(p.Bounds()) {
		rgba := p.ref.Read(pixelAt(p.Image, at.X, at.Y), false)
		for i, behind := range [...]uint8{background.R, background.G, background.B} {
			colour, alpha := rgba[i], rgba[3]
			if shows && !p.ref.Premultiplied {
				colour *= alpha
			}
			if shows {
				colour = unit(colour + float64(behind)/255*(1-alpha))
			}
			rgb[i][at.Y][at.X] = 255 * colour
			if rounds {
				rgb[i][at.Y][at.X] = math.Round(255 * colour)
			}
		}
	}
	return rgb
}

var filters = map[tensorize.Filter]resize.Filter{
	0: resize.Bilinear, tensorize.Bilinear: resize.Bilinear, tensorize.Bicubic: resize.Bicubic,
	tensorize.Box: resize.Box, tensorize.Lanczos: resize.Lanczos, tensorize.Nearest: resize.Nearest,
}

// scaled returns the colour at each point of p, turned and at another size, where white
// is 1. The product's colours may lie as far from those as the slack.
func (p *picture) scaled(spec *tensorize.Spec, turn pixel.Option, size image.Point) (colour func(image.Point) [3]float64, slack float64) {
	scaling := resizeref.Scaling{
		Filter: int(filters[spec.Filter]), NoAntialias: spec.Filter == 0 && !spec.Antialias,
		Turn: orient.Of(turn), From: p.Bounds().Max, To: size, Clips: p.holdsBytes(),
	}
	slack = 1e-5
	if scaling.Clips && spec.Filter != 0 && spec.Filter != tensorize.Nearest && image.Pt(turn.Size(p.Width, p.Height)) != size {
		slack = resizeref.RoundedTolerance / 255
	}
	planes := p.planes(spec.Background)
	for i := range planes {
		planes[i] = scaling.Apply(planes[i])
	}
	return func(at image.Point) (rgb [3]float64) {
		for i := range rgb {
			rgb[i] = planes[i][at.Y][at.X] / 255
			if p.bounded {
				rgb[i] = unit(rgb[i])
			}
		}
		return rgb
	}, slack
}
