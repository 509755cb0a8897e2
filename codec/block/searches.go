package block

import "github.com/bufcast/bufcast/internal/kernel"

// search says how to look for a format's scales and biases. Together they are a line,
// which starts out through the extremes of its group. Package kernel defines its error.
type search struct {
	grid kernel.Grid
	// Each of fits moves the first line, finds the nearest levels and fits a line to them.
	// The best is then fitted again, refits times.
	fits   []move
	refits int
	// Where scales are multiples of a unit, these are tried around the best line.
	multiples []move
}

// move changes a line: see [kernel.TryFit] and [kernel.TryMultiples].
type move struct{ scale, bias float32 }

// Rounding after these moves goes down and up, but leaves a whole number as it is.
const down, up = -0.49, 0.49

const maxHalf = 65504

// searches has a row for each format that can be encoded.
var searches = map[Format]search{
	// With this many levels, the nearest to each value is as good as a search.
	Q8_0: {grid: grid(32, -127, 127)},
	Q4_0: {grid: grid(32, -8, 7), fits: stretches(8, 0, -0.7, 0.5)},
	Q5_0: {grid: grid(32, -16, 15), fits: stretches(16, 0, -1, 0.5)},
	Q4_1: {grid: withBias(grid(32, 0, 15)), fits: margins(15, []margin{{0, 0}, {0.3, -0.4}, {-0.3, 0.3}})},
	Q5_1: {grid: withBias(grid(32, 0, 31)), fits: margins(31, []margin{{0, 0}, {0.3, -0.8}, {-0.3, -0.4}})},

	// Each margin is the one that helped those before it most, on real and drawn weights.
	Q4_K: {
		grid: sixBitMultiples(grid(32, 0, 15)), refits: 1, multiples: pairs(down, up),
		fits: margins(15, []margin{{0, 0}, {-0.6, 0.4}, {0.3, 0}, {-0.3, 0.4}, {-0.3, -1.2}, {0.3, -0.4}, {0, 0.4}, {-0.6, -0.8}, {0.3, -1.2}}),
	},
	Q5_K: {
		grid: sixBitMultiples(grid(32, 0, 31)), multiples: pairs(down, up),
		fits: margins(31, []margin{{0, 0}, {0.3, -0.8}, {-0.3, -0.4}, {0, -1.6}, {0.3, 0}, {-0.6, -0.8}}),
	},
	Q6_K: {grid: withMultiples(grid(16, -32, 31), -128, 127), fits: stretches(32, 0, -1, -2, -3, 0.4), multiples: scaleMoves(down, up)},

	// The first scale may clip the largest value, and twice that cannot.
	MXFP4: {grid: float4(withMultiples(grid(32, -12, 12), 1, 2)), multiples: scaleMoves(0, 1)},
}

// leastWeight makes a value's weight its magnitude plus this many times its group's mean
// magnitude. ggml's measure has about 1.25 here, and the plain error has no magnitude
// in it. Between the two, both come out low.
const leastWeight = 2.5

func grid(group int, low, high float32) kernel.Grid {
	return kernel.Grid{Group: group, Levels: kernel.Range{Low: low, High: high}, LeastWeight: leastWeight}
}

func withBias(g kernel.Grid) kernel.Grid {
	g.Biases = kernel.Range{Low: -maxHalf, High: maxHalf}
	return g
}

func withMultiples(g kernel.Grid, low, high float32) kernel.Grid {
	g.ScaleMultiples = kernel.Range{Low: low, High: high}
	return g
}

// sixBitMultiples has biases that are never above zero.
func sixBitMultiples(g kernel.Grid) kernel.Grid {
	g.Biases, g.BiasMultiples = kernel.Range{Low: -63 * maxHalf}, kernel.Range{Low: -63}
	return withMultiples(g, 0, 63)
}

func float4(g kernel.Grid) kernel.Grid {
	g.Float4 = true
	return g
}

// stretches puts the extreme value so many steps beyond the last level.
func stretches(last float32, beyond ...float32) (moves []move) {
	for _, steps := range beyond {
		moves = append(moves, move{scale: last / (last + steps)})
	}
	return moves
}

// margin puts the least value so many steps below the first level, and the greatest so
// many above the last.
type margin struct{ below, above float32 }

func margins(last float32, all []margin) (moves []move) {
	for _, m := range all {
		scale := last / (last + m.below + m.above)
		moves = append(moves, move{scale, m.below * scale})
	}
	return moves
}

func scaleMoves(units ...float32) (moves []move) {
	for _, scale := range units {
		moves = append(moves, move{scale: scale})
	}
	return moves
}

func pairs(units ...float32) (moves []move) {
	for _, scale := range units {
		for _, bias := range units {
			moves = append(moves, move{scale, bias})
		}
	}
	return moves
}

// CanEncode reports whether [Encode] writes f. It writes Q8_0, Q4_0, Q4_1, Q5_0, Q5_1,
// Q4_K, Q5_K, Q6_K and MXFP4.
func (f Format) CanEncode() bool {
	_, ok := searches[f]
	return ok
}
