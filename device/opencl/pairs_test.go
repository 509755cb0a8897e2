package opencl

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/device/opencl/internal/clgen"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
	"github.com/bufcast/bufcast/pixel"
)

var pixelPairs = flag.Int("pixel-pairs", 250, "how many pixel pairs -everything tests")

// elementConverters returns a converter for each pair, with the options that
// choose gives it.
func elementConverters(choose func(to, from codec.Format) []*codec.Converter) (all []*codec.Converter) {
	for to := range codec.Formats() {
		for from := range codec.Formats() {
			if _, err := codec.NewConverter(to, from); err == nil {
				all = append(all, choose(to, from)...)
			}
		}
	}
	return all
}

func orders(f codec.Format) [2]codec.Format { return [2]codec.Format{f.LittleEndian(), f.BigEndian()} }

// pixelConverter varies which side is premultiplied, and the treatment of sRGB.
func pixelConverter(to, from pixel.Format, variant int) (*pixel.Converter, error) {
	switch variant / 2 {
	case 1:
		to = to.Premultiplied()
	case 2:
		from = from.Premultiplied()
	}
	if c, err := pixel.NewConverter(to, from, pixel.ApplyCurve); err == nil && variant%2 == 0 {
		return c, nil
	}
	return pixel.NewConverter(to, from, pixel.KeepEncoding)
}

const pixelVariants = 6

func elementPlan(t *testing.T, c *codec.Converter) *engine.Plan {
	w, err := codecChecks.Convert(c, engine.Memory{}, engine.Memory{})
	require.NoError(t, err)
	return w.Plan
}

func pixelPlan(t *testing.T, c *pixel.Converter) *engine.Plan {
	w, err := pixelChecks.Convert(c, pixel.Image{Format: c.To()}, pixel.Image{Format: c.From()})
	require.NoError(t, err)
	return w.Plan
}

// This needs no driver: it finds a kernel that a planner uses and OpenCL lacks.
func TestEveryPairHasAProgram(t *testing.T) {
	seen := map[*kernel.Kernel]bool{}
	check := func(plan *engine.Plan) {
		isNew := false
		for _, step := range plan.Steps() {
			isNew, seen[step.Kernel] = isNew || !seen[step.Kernel], true
		}
		if isNew {
			_, err := clgen.Generate(plan)
			assert.NoError(t, err)
		}
	}
	elementConverters(func(to, from codec.Format) []*codec.Converter {
		for _, option := range elementref.OptionsFor(to, from) {
			check(elementPlan(t, devicetest.Converter(t, to, from, option)))
			check(elementPlan(t, devicetest.Converter(t, to.BigEndian(), from.BigEndian(), option)))
			for _, scaled := range scalings {
				if w, err := scaled.check(devicetest.Converter(t, to, from, option), engine.Memory{}, engine.Memory{}, codec.Scales{}); err == nil {
					check(w.Plan)
				}
			}
		}
		return nil
	})
	formats, stride := slices.Collect(pixel.Formats()), 1
	if testing.Short() {
		stride = 101
	}
	for i := 0; i < len(formats)*len(formats)*pixelVariants; i += stride {
		pair := i / pixelVariants
		if c, err := pixelConverter(formats[pair/len(formats)], formats[pair%len(formats)], i%pixelVariants); err == nil {
			check(pixelPlan(t, c))
		}
	}
	assert.Greater(t, len(seen), 40)
}

// Each pair runs with the defaults, and with a seeded option and byte orders.
func TestElementPairsMatchTheCPU(t *testing.T) {
	q, random := open(t), rand.New(rand.NewPCG(3, 4))
	all := elementConverters(func(to, from codec.Format) []*codec.Converter {
		options := elementref.OptionsFor(to, from)[1:]
		varied := devicetest.Converter(t, orders(to)[random.IntN(2)], orders(from)[random.IntN(2)], options[random.IntN(len(options))])
		return []*codec.Converter{devicetest.Converter(t, to, from), varied}
	})
	src := devicetest.Bytes(1<<19 + 64)
	for _, c := range sample(all, 3) {
		t.Run(fmt.Sprint(c.From(), " to ", c.To()), func(t *testing.T) {
			// Under Strict, go on from behind each rejected element.
			unit := max(c.From().Size(), 1)
			for rest, round := src, 0; len(rest) > 0 && round < 12; round++ {
				done := devicetest.CompareElements(t, q, c, rest) * c.From().Bits() / 8
				rest = rest[min(done+unit, len(rest)):]
				rest = rest[:min(len(rest), 3<<12)]
			}
		})
	}
}

func TestPixelPairsMatchTheCPU(t *testing.T) {
	q, random := open(t), rand.New(rand.NewPCG(5, 6))
	formats := slices.Collect(pixel.Formats())
	order := random.Perm(len(formats))
	var all []*pixel.Converter
	for len(all) < *pixelPairs {
		// Every format comes up on both sides before any comes up again.
		i := len(all)
		pair := [2]pixel.Format{formats[order[i/2%len(order)]], formats[random.IntN(len(formats))]}
		if c, err := pixelConverter(pair[i%2], pair[1-i%2], random.IntN(pixelVariants)); err == nil {
			all = append(all, c)
		}
	}
	for _, c := range sample(all, 3) {
		t.Run(fmt.Sprint(c.From(), " to ", c.To()), func(t *testing.T) {
			_, err := q.compile(pixelPlan(t, c))
			skipInexact(t, err)
			devicetest.CompareImages(t, q, c, devicetest.Shape{Width: 1023, Height: 65, Depth: 1, RowPadding: 1})
		})
	}
}

// OpenCL's division is not exact, so codes are multiplied by a split reciprocal.
func TestEveryDepthCodeReadsExactly(t *testing.T) {
	if !*everything {
		t.Skip("needs -everything")
	}
	q, c := open(t), devicetest.PixelConverter(t, pixel.DepthFloat32, pixel.D24X8Unorm)
	shape := devicetest.Shape{Width: 1 << 12, Height: 1 << 12, Depth: 1}
	src, want, got := shape.Image(c.From(), devicetest.Blank), shape.Image(c.To(), devicetest.Blank), shape.Image(c.To(), devicetest.Blank)
	for code := range 1 << 24 {
		src.Pix[4*code], src.Pix[4*code+1], src.Pix[4*code+2] = byte(code), byte(code>>8), byte(code>>16)
	}
	require.NoError(t, c.Convert(want, src))
	require.NoError(t, q.ConvertImage(t.Context(), c, got, src))
	devicetest.RequireSame(t, want.Pix, got.Pix)
}

// Random bytes hold few ties, so this has them and their neighbours, at the ends of the ranges.
func TestRoundMatchesTheCPU(t *testing.T) {
	q := open(t)
	var values []float64
	for _, around := range []float64{0, 128, 256, 1 << 31, 1 << 32, 1 << 51, 1 << 63} {
		for step := range 9 {
			v := around + float64(step-4)/2
			values = append(values, v, -v, math.Nextafter(v, 0), math.Nextafter(v, math.Inf(1)), math.Nextafter(-v, math.Inf(-1)))
		}
	}
	for _, from := range []codec.Format{codec.F32, codec.F64} {
		src, err := codec.Append(nil, values, from)
		require.NoError(t, err)
		for _, to := range sample([]codec.Format{codec.U8, codec.I32, codec.I64, codec.U64}, 1) {
			devicetest.CompareElements(t, q, devicetest.Converter(t, to, from, codec.Round), src)
		}
	}
}

// The counts end inside a work item's group, and inside a byte.
func TestOddWidthsMatchTheCPU(t *testing.T) {
	q := open(t)
	pairs := [][2]codec.Format{{codec.Bit, codec.F32}, {codec.I24.BigEndian(), codec.Bit}, {codec.U4, codec.I24}, {codec.Bit, codec.I4}}
	for _, pair := range sample(pairs, len(pairs)) {
		devicetest.CompareElements(t, q, devicetest.Converter(t, pair[0], pair[1]), devicetest.Bytes(pair[1].BytesFor(1005)))
	}
}
