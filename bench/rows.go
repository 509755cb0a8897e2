// Package bench times bufcast's conversions beside Go's copy. It serves the
// bench command, the Go benchmarks and the comparison with other libraries,
// and may change in any release.
//
// A rate is bytes read plus bytes written, per second, on one core. Machines
// differ, so targets are ratios to a copy of the same traffic in the same run.
package bench

import "github.com/bufcast/bufcast/codec/asm"

// Row is a conversion with its targets.
type Row struct {
	Name          string
	Cache, Memory float64 // targets for AVX-512, as ratios to copy; 0 for none
	// Floor, if set, is the bytes of traffic for one element or pixel. The cache
	// target is then also met by 500 million of them a second.
	Floor int
	// FixedSize says that the job has a size of its own, such as a 1080p frame.
	// Prepare then ignores the traffic, and only the Memory target counts.
	FixedSize bool
	// Prepare takes buffers for about the given traffic from the arena, and
	// fills the source with realistic values.
	Prepare func(a *Arena, traffic int) Work
}

func (r Row) aiming(cache, memory float64) Row {
	r.Cache, r.Memory = cache, memory
	return r
}

// Group is a set of rows of one kind.
type Group struct {
	Name string
	Rows []Row
}

// The names of groups that the comparison with other libraries treats by themselves.
const (
	Numbers         = "numbers"
	DecodingBlocks  = "decoding ggml's blocks"
	EncodingBlocks  = "quantizing to ggml's blocks"
	PixelsAndFrames = "pixels and frames"
)

// Groups returns the listed rows. [Census] has the pairs beside them.
func Groups() []Group {
	return []Group{
		{Numbers, elementRows()},
		{"scaled integers", scaledIntegerRows()},
		{"transposed arrays", arrayRows()},
		{DecodingBlocks, decodingRows()},
		{EncodingBlocks, encodingRows()},
		{"weights in files", weightRows()},
		{PixelsAndFrames, pixelRows()},
		{"resizing", resizingRows()},
		{"model inputs", modelInputRows()},
		{"turned pictures", turningRows()},
	}
}

// Rows returns the rows of all [Groups].
func Rows() []Row { return RowsOf(Groups()) }

// RowsOf returns the rows of the groups, in order.
func RowsOf(groups []Group) (rows []Row) {
	for _, g := range groups {
		rows = append(rows, g.Rows...)
	}
	return rows
}

// Result is the speed of a row in one setting. Rates are in GB/s.
type Result struct {
	Rate   float64 `json:"rate"`
	Copy   float64 `json:"copy"`
	Ratio  float64 `json:"ratio"`
	Target float64 `json:"target,omitempty"`
}

// Measure times the row beside copy, at [CacheTraffic] or [MemoryTraffic].
func (r Row) Measure(a *Arena, traffic int) (Result, error) {
	rounds := 7
	switch {
	case r.FixedSize:
		rounds = 60
	case traffic <= CacheTraffic:
		rounds = 300
	}
	work := r.Prepare(a, traffic)
	plain := r.CopyBeside(work, a, traffic)
	times, err := Race(rounds, work, plain)
	if err != nil {
		return Result{}, err
	}
	rate, copyRate := float64(work.Traffic())/times[0]/1e9, float64(plain.Traffic())/times[1]/1e9
	return Result{rate, copyRate, rate / copyRate, r.Target(asm.Best(), traffic, copyRate)}, nil
}

// CopyBeside returns the copy that the row's work, prepared for traffic, is compared with.
func (r Row) CopyBeside(work Work, a *Arena, traffic int) Work {
	if r.FixedSize {
		traffic = work.Traffic()
	}
	return a.Copy(traffic)
}

// Target returns the ratio to copy that the row should reach on a tier at the given
// traffic, where copy runs at copyRate GB/s, or 0 for none.
//
// AVX2 should reach three quarters of a target from memory. It has none in cache,
// because copy moves 64 bytes at a time whatever the tier. Other tiers have no targets.
func (r Row) Target(tier asm.Tier, traffic int, copyRate float64) float64 {
	inCache := traffic <= CacheTraffic
	switch {
	case tier == asm.AVX2 && !inCache:
		return 0.75 * r.Memory
	case tier != asm.AVX512:
		return 0
	case !inCache:
		return r.Memory
	case r.Floor > 0:
		return min(r.Cache, 0.5*float64(r.Floor)/copyRate)
	}
	return r.Cache
}
