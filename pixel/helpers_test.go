package pixel_test

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

var references = map[pixel.Format]pixelref.Format{}

func reference(f pixel.Format) pixelref.Format {
	if _, ok := references[f]; !ok {
		references[f] = pixelref.Parse(f.String())
	}
	return references[f]
}

func curveOf(opt pixel.Option) pixelref.Curve {
	return map[pixel.Option]pixelref.Curve{pixel.ApplyCurve: pixelref.Apply, pixel.KeepEncoding: pixelref.Keep}[opt&^pixel.FlipY]
}

// defaultCurve is the choice that makes every pair convertible, as far as sRGB goes.
func defaultCurve(to, from pixel.Format) pixel.Option {
	if to.IsSRGB() || from.IsSRGB() {
		return pixel.ApplyCurve
	}
	return 0
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// thin returns how many cases to pass over for each that is run.
func thin(underShort int) int {
	if testing.Short() {
		return underShort
	}
	return 1
}

func unhex(t *testing.T, text string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	require.NoError(t, err)
	return b
}

func row(f pixel.Format, pix []byte) pixel.Image {
	return pixel.Image{Pix: pix, Format: f, Width: len(pix) / f.Size(), Height: 1}
}

func blank(t testing.TB, f pixel.Format, like pixel.Image) pixel.Image {
	t.Helper()
	m, err := pixel.New(f, like.Width, like.Height)
	require.NoError(t, err)
	return m
}

func converted(t testing.TB, to pixel.Format, src pixel.Image, opts ...pixel.Option) pixel.Image {
	t.Helper()
	dst := blank(t, to, src)
	require.NoError(t, pixel.Convert(dst, src, opts...))
	return dst
}

// convertOn is c.Convert with the kernels of a tier.
func convertOn(t *testing.T, tier asm.Tier, c *pixel.Converter, dst, src pixel.Image) {
	t.Helper()
	w, err := pixel.Checks(engine.Internal{}).Convert(c, dst, src)
	require.NoError(t, err)
	plan := *w.Plan
	plan.Tier, w.Plan = tier, &plan
	_, err = w.Run()
	require.NoError(t, err)
}

// checkTiers requires the same bytes from every tier, and that the reference
// allows them.
func checkTiers(t *testing.T, c *pixel.Converter, want pixelref.Conversion, src []byte) {
	t.Helper()
	var portable []byte
	for _, tier := range asm.Tiers() {
		got := bytes.Repeat([]byte{0xa5}, len(src)/c.From().Size()*c.To().Size())
		convertOn(t, tier, c, row(c.To(), got), row(c.From(), src))
		if portable == nil || !bytes.Equal(got, portable) {
			require.NoError(t, want.Check(got, src), c)
			require.Nil(t, portable, "%s differs from the portable tier", c)
			portable = got
		}
	}
}
