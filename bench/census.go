package bench

import (
	"cmp"
	"slices"

	"github.com/bufcast/bufcast/codec"
)

// Census returns every pair of the everyday element formats, and of the everyday
// pixel formats, so that no choice of rows can flatter the library. Nine pairs in
// ten of each group should reach their targets.
func Census() []Group {
	elements := []codec.Format{
		codec.U8, codec.I8, codec.U16, codec.I16, codec.I32, codec.I64, codec.F16, codec.BF16, codec.F32, codec.F64,
	}
	pixels := []string{
		"rgb", "bgra", "luminance_unorm8", "luminance_unorm16", "rgba_unorm16", "rgba_unorm16be",
		"rgba_float16", "rgb_float32", "r10g10b10a2_unorm", "b5g6r5_unorm",
	}
	return []Group{
		{"element pairs", everyPair(elements, func(to, from codec.Format) Row { return Elements(to, from, 0).aiming(0.35, 0.8) })},
		{"pixel pairs", everyPair(pixels, func(to, from string) Row { return Pixels(to, from).aiming(0.2, 0.6) })},
	}
}

func everyPair[F comparable](formats []F, row func(to, from F) Row) (rows []Row) {
	for _, from := range formats {
		for _, to := range formats {
			if to != from {
				rows = append(rows, row(to, from))
			}
		}
	}
	return rows
}

// Figure is a row's ratio to copy or to a peer, with its target, or 0 for none.
type Figure struct {
	Name          string
	Ratio, Target float64
}

// Spread sums up the figures of a group.
type Spread struct {
	Count int `json:"count"`
	// Met counts the figures that have a target and reach it.
	Met    int     `json:"met"`
	Median float64 `json:"median"`
	// NineInTen is the ratio that at least nine figures in ten reach.
	NineInTen float64 `json:"nine_in_ten"`
	Least     float64 `json:"least"`
	Slowest   string  `json:"slowest"`
}

// Summarize returns the spread of one figure or more.
func Summarize(figures []Figure) Spread {
	sorted := slices.SortedStableFunc(slices.Values(figures), func(a, b Figure) int { return cmp.Compare(a.Ratio, b.Ratio) })
	n := len(sorted)
	s := Spread{
		Count: n, Median: (sorted[(n-1)/2].Ratio + sorted[n/2].Ratio) / 2, NineInTen: sorted[n/10].Ratio,
		Least: sorted[0].Ratio, Slowest: sorted[0].Name,
	}
	for _, f := range sorted {
		if f.Target > 0 && f.Ratio >= f.Target {
			s.Met++
		}
	}
	return s
}
