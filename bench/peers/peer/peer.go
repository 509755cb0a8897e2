// Package peer describes another library's way to do a row of the benchmarks,
// and checks it against bufcast's.
package peer

import (
	"strings"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/pixel"
)

// Indexes of the two settings. A row of a fixed size has only the second.
const (
	Cache = iota
	Memory
)

// Library is a set of peers from one source.
type Library struct {
	Name, Version string
	Peers         []Peer
}

// Peer is one library's call for one row.
type Peer struct {
	Row string
	// Tolerance is the most that a result may differ from bufcast's: in codes for
	// integers, and in value for float32.
	Tolerance float64
	// Distance, if set, measures that difference, where the outputs cannot be compared as they lie.
	Distance func(got, want []byte) float64 `json:"-"`
	// Lead is the target in each setting: bufcast's rate over this peer's, or 0 for none.
	Lead [2]float64
	// Shortcut says what the peer computes in place of the exact result, if it
	// does, even where the data does not show it.
	Shortcut string
	// BGRA says that the peer has only bgra where the row has rgba.
	BGRA bool
	Bind func(Job) (bench.Timer, error) `json:"-"`
}

// Job is a row whose buffers are ready.
type Job struct {
	bench.Work
	Row string
	// Asked is the traffic that the row was prepared for.
	Asked int
}

// Doing returns the job's buffers with another call.
func (j Job) Doing(run func() error) bench.Work { return bench.Work{Dst: j.Dst, Src: j.Src, Run: run} }

// InPlace reports whether the destination is the source.
func (j Job) InPlace() bool { return &j.Dst[0] == &j.Src[0] }

// formats returns the names of the row's source and destination formats.
func (j Job) formats() (from, to string) {
	pair, _, _ := strings.Cut(j.Row, ",")
	from, to, _ = strings.Cut(pair, ">")
	return from, to
}

// Size returns the width and height of a picture, and zeros for elements.
func (j Job) Size() (width, height int) {
	from, to := j.formats()
	if pixelBits(from) == 0 || pixelBits(to) == 0 {
		return 0, 0
	}
	return bench.Size(j.Asked, pixelBits(from)+pixelBits(to))
}

func pixelBits(name string) int {
	if f, err := pixel.ParseFormat(name); err == nil {
		return 8 * f.Size()
	}
	return map[string]int{"nv12": 12, "i420": 12, "yuyv": 16, "planar_f32": 96}[name]
}
