package resample

import (
	"encoding/binary"
	"flag"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/resizeref"
)

var rounds = flag.Int("rounds", 1, "hundreds of pictures to check against the reference")

func TestAddRepeatedly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		step := float64(1+random.IntN(5000)) / float64(1+random.IntN(5000))
		start := step/2 - float64(random.IntN(2))*step
		for n, sum := 0, start; n < 5000; n, sum = n+1, sum+step {
			if n%97 == 0 && addRepeatedly(start, step, n) != sum {
				t.Fatalf("%v plus %d times %v is %v, want %v", start, n, step, addRepeatedly(start, step, n), sum)
			}
		}
	}
}

// randomSide is mostly short, and sometimes longer than any buffer.
func randomSide(random *rand.Rand, most int) int {
	return 1 + random.IntN(min(most, []int{3, 20, 70, 200, 700, 6000}[random.IntN(6)]))
}

// randomSource returns random samples beside a guard page, and each channel as a plane.
func randomSource(random *rand.Rand, region guard.Region, size image.Point, floats bool) (*Source, []resizeref.Plane) {
	src, lane := &Source{Channels: 1 + random.IntN(4), Floats: floats}, 1
	if floats {
		lane = 4
	}
	rowBytes := size.X * src.Channels * lane
	rows := engine.Plane{Pitch: rowBytes + random.IntN(3)}
	if rows.Bytes = region.Tail((size.Y-1)*rows.Pitch + rowBytes); random.IntN(2) == 0 {
		rows.Bytes = region.Head(len(rows.Bytes))
	}
	planes := make([]resizeref.Plane, src.Channels)
	for c := range planes {
		planes[c] = resizeref.NewPlane(size, func(x, y int) float64 {
			code, at := random.IntN(256), rows.Bytes[y*rows.Pitch+(x*src.Channels+c)*lane:]
			if at[0] = byte(code); floats {
				binary.LittleEndian.PutUint32(at, math.Float32bits(float32(code)))
			}
			return float64(code)
		})
	}
	src.Src[0], src.Width, src.Height = rows, size.X, size.Y
	return src, planes
}

// collect returns the samples of a window, with NaN for any that no part holds.
func collect(t *testing.T, s *Scaling, src *Source, window image.Rectangle) []resizeref.Plane {
	got := make([]resizeref.Plane, src.Channels)
	for c := range got {
		got[c] = resizeref.NewPlane(window.Size(), func(int, int) float64 { return math.NaN() })
	}
	s.Run(src, window, func(part image.Rectangle, planes [engine.MaxPlanes]engine.Plane) {
		start := part.Min.Add(s.CutPhase)
		if !part.In(window) || part.Min.X > window.Min.X && start.X%2 != 0 || part.Min.Y > window.Min.Y && start.Y%2 != 0 {
			t.Fatalf("the part %v is wrongly cut from %v", part, window)
		}
		corner := part.Min.Sub(window.Min)
		for c := range got {
			for y := range part.Dy() {
				row, dst := planes[c].Bytes[planes[c].Offset(0, y, 0, 0):], got[c][corner.Y+y][corner.X:]
				for x := range part.Dx() {
					if dst[x] = float64(row[x]); !s.Rounded {
						dst[x] = float64(math.Float32frombits(binary.LittleEndian.Uint32(row[4*x:])))
					}
				}
			}
		}
	})
	return got
}

func TestScalingMatchesTheReference(t *testing.T) {
	const mostPixels = 12_000
	trials := *rounds * 100
	if testing.Short() {
		trials /= 5
	}
	random, region := rand.New(rand.NewPCG(3, 4)), guard.New(t, 20*mostPixels)
	size := func() image.Point {
		long := randomSide(random, mostPixels)
		x, y := orient.Of(uint8(random.Uint32())).Size(long, randomSide(random, mostPixels/long))
		return image.Pt(x, y)
	}
	for range trials {
		from := size()
		src, planes := randomSource(random, region, from, random.IntN(3) == 0)
		s := Scaling{
			Turn: orient.Of(uint8(random.Uint32())), Size: size(), Filter: Filter(random.IntN(5)), NoAntialias: random.IntN(4) == 0,
			Rounded: !src.Floats && random.IntN(3) > 0, CutPhase: image.Pt(random.IntN(2), random.IntN(2)), Tier: asm.Best(),
		}
		window := image.Rectangle{Max: s.Size}
		if random.IntN(2) == 0 {
			window.Min = image.Pt(random.IntN(s.Size.X), random.IntN(s.Size.Y))
			window.Max = window.Min.Add(image.Pt(1+random.IntN(window.Dx()), 1+random.IntN(window.Dy())))
		}
		got, tolerance := collect(t, &s, src, window), 0.001
		if s.Rounded {
			tolerance = resizeref.RoundedTolerance
		}
		reference := resizeref.Scaling{Filter: int(s.Filter), NoAntialias: s.NoAntialias, Turn: s.Turn, From: from, To: s.Size, Clips: s.Rounded}
		for c, plane := range planes {
			require.NoError(t, got[c].Near(reference.Apply(plane).Sub(window), tolerance), "channel %d of %d, %v to %v of %+v", c, len(planes), from, window, s)
		}
		for _, s.Tier = range asm.Tiers() {
			for c, plane := range collect(t, &s, src, image.Rectangle{Max: s.Size}) {
				require.NoError(t, got[c].Near(plane.Sub(window), 0), "%v to %v of %+v", from, window, s)
			}
		}
	}
}
