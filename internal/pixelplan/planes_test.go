package pixelplan_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
)

// check runs the steps that build adds, and compares them with the reference.
func check(t *testing.T, to, from string, curve bool, build func(p *engine.Plan, in engine.Buffer) engine.Buffer) {
	const n = 99
	want, err := pixelref.New(pixelref.Parse(to), pixelref.Parse(from), map[bool]pixelref.Curve{true: pixelref.Apply, false: pixelref.Keep}[curve])
	require.NoError(t, err)
	p := engine.Plan{Tier: asm.Best()}
	p.Finish(build(&p, p.Source(8*want.From.Size)))
	dst, src := make([]byte, n*want.To.Size), want.From.Samples(rand.New(rand.NewPCG(1, 2)), n)
	p.RunRow(dst, src, n)
	require.NoError(t, want.Check(dst, src))
}

func TestDecodeAndEncodeEveryFormat(t *testing.T) {
	for f := range pixelfmt.All[pixelfmt.Format]() {
		for _, curve := range []bool{false, f.Layout().SRGB} {
			check(t, "rgba_float32", f.String(), curve, func(p *engine.Plan, in engine.Buffer) engine.Buffer {
				rgba := pixelplan.Decode(p, in, f, curve)
				return p.Merge(32, rgba...)
			})
			for channels, from := range map[int]string{3: "rgb_float32", 4: "rgba_float32"} {
				check(t, f.String(), from, curve, func(p *engine.Plan, in engine.Buffer) engine.Buffer {
					planes := p.Split(in, channels, 32)
					return pixelplan.Encode(p, f, curve, planes[:channels]...)
				})
			}
			check(t, f.String(), "luminance_float32", curve, func(p *engine.Plan, in engine.Buffer) engine.Buffer {
				return pixelplan.Encode(p, f, curve, in, in, in)
			})
		}
	}
}
