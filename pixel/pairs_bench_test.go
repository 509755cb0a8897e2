package pixel_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
)

const (
	// A pair is quick enough at either of these.
	floorOfCopy = 0.1
	floorPixels = 500e6
	traffic     = 256 << 10 // bytes read and written, which stay in cache
)

type pairSpeed struct {
	converter      *pixel.Converter
	ofCopy, pixels float64
}

func (s pairSpeed) ofFloor() float64 { return max(s.ofCopy/floorOfCopy, s.pixels/floorPixels) }

// timePair takes the best of some rounds, with copy timed between them.
func timePair(b *testing.B, c *pixel.Converter, dst, src []byte, rounds int) pairSpeed {
	n := traffic / (c.To().Size() + c.From().Size())
	to, from := row(c.To(), dst[:n*c.To().Size()]), row(c.From(), src[:n*c.From().Size()])
	converting, copying := time.Hour, time.Hour
	for range rounds {
		start := time.Now()
		err := c.Convert(to, from)
		middle := time.Now()
		copy(dst[:traffic/2], src)
		converting, copying = min(converting, middle.Sub(start)), min(copying, time.Since(middle))
		require.NoError(b, err)
	}
	return pairSpeed{c, copying.Seconds() / converting.Seconds(), float64(n) / converting.Seconds()}
}

// realistic returns values from 0 to 1, or random integers.
func realistic(b *testing.B, r *rand.Rand, f pixel.Format) []byte {
	noise := make([]byte, max(traffic, 8*(traffic/f.Size())))
	for i := range noise {
		noise[i] = byte(r.Uint32())
	}
	if reference(f).IsInteger() {
		return noise
	}
	return converted(b, f, row(pixel.RGBAUnorm16, noise), pixel.KeepEncoding).Pix
}

// BenchmarkEveryPair prints the pairs that are nearest to the floor, or below it.
func BenchmarkEveryPair(b *testing.B) {
	var speeds []pairSpeed
	dst, r, sources := make([]byte, traffic), seeded(), map[pixel.Format][]byte{}
	for b.Loop() {
		speeds = nil
		for _, from := range withPremultiplied() {
			sources[from] = realistic(b, r, from)
			for _, to := range withPremultiplied() {
				if c, err := pixel.NewConverter(to, from, defaultCurve(to, from)); err == nil {
					speeds = append(speeds, timePair(b, c, dst, sources[from], 3))
				}
			}
		}
		// Noise comes in bursts, so the slow pairs get more tries at other times.
		for range 12 {
			for i, s := range speeds {
				if s.ofFloor() >= 1.2 {
					continue
				}
				if again := timePair(b, s.converter, dst, sources[s.converter.From()], 5); again.pixels > s.pixels {
					speeds[i] = again
				}
			}
		}
	}
	slices.SortFunc(speeds, func(x, y pairSpeed) int { return cmp.Compare(x.ofFloor(), y.ofFloor()) })
	straight := slices.DeleteFunc(slices.Clone(speeds), func(s pairSpeed) bool {
		return s.converter.To().IsPremultiplied() || s.converter.From().IsPremultiplied()
	})
	printSlowest("straight pairs", straight)
	printSlowest("pairs, with premultiplied formats", speeds)
	b.ReportMetric(speeds[0].ofFloor(), "slowest/floor")
}

func printSlowest(title string, sorted []pairSpeed) {
	below, _ := slices.BinarySearchFunc(sorted, 1.0, func(s pairSpeed, floor float64) int { return cmp.Compare(s.ofFloor(), floor) })
	fmt.Printf("%d %s: %d below the floor, median %.1f times the floor\n", len(sorted), title, below, sorted[len(sorted)/2].ofFloor())
	for _, s := range sorted[:5] {
		fmt.Printf("  %.2f of copy  %5.0f Mpixel/s  %s\n", s.ofCopy, s.pixels/1e6, s.converter)
	}
}

func BenchmarkSmallImage(b *testing.B) {
	src := pixel.Image{Pix: make([]byte, 64), Format: pixel.BGRAUnorm8, Width: 4, Height: 4}
	for _, to := range []pixel.Format{pixel.RGBAUnorm8, pixel.RGBAFloat32, pixel.LuminanceUnorm8} {
		dst := blank(b, to, src)
		b.Run(to.String(), func(b *testing.B) {
			for b.Loop() {
				if err := pixel.Convert(dst, src); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
