package peer

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/bufcast/bufcast/bench"
)

// checkedBytes is how much of the end of an output is compared. That is all of it
// in cache and of a 1080p frame, and shows from memory that the peer went the whole way.
const checkedBytes = 16 << 20

// Expected is what bufcast makes of a job.
type Expected struct {
	job           Job
	before, after []byte
}

// Expect runs the job once and keeps the result.
func Expect(job Job) (Expected, error) {
	end := tail(job.Dst)
	if !job.InPlace() {
		bench.Repeat(end, []byte{0xa5})
	}
	before := bytes.Clone(end)
	err := job.Run()
	return Expected{job, before, bytes.Clone(end)}, err
}

func tail(b []byte) []byte { return b[max(len(b)-checkedBytes, 0):] }

// Check runs the peer's work once, and returns the greatest difference from
// bufcast's result. One beyond the peer's tolerance is an error.
func (e Expected) Check(p Peer, work bench.Timer) (float64, error) {
	got := tail(e.job.Dst)
	copy(got, e.before)
	from, to := e.job.formats()
	if p.BGRA && from == "rgba" {
		swapRedAndBlue(e.job.Src)
		defer swapRedAndBlue(e.job.Src)
	}
	if _, err := work.Time(1); err != nil {
		return 0, err
	}
	if p.BGRA && to == "rgba" {
		swapRedAndBlue(got)
	}
	var difference float64
	if p.Distance != nil {
		difference = p.Distance(got, e.after)
	} else {
		difference = distance(to, got, e.after)
	}
	if difference > p.Tolerance || math.IsNaN(difference) {
		return 0, fmt.Errorf("the result differs from bufcast's by %g, where %g is allowed", difference, p.Tolerance)
	}
	return difference, nil
}

// ColourDistance returns the measure for outputs that lie as s says: the greatest
// difference between their colours, in 8-bit codes.
func ColourDistance(s bench.Surface) func(got, want []byte) float64 {
	rgb := bench.Surface{Format: "rgb", Width: s.Width, Height: s.Height}
	return func(got, want []byte) float64 {
		if bytes.Equal(got, want) {
			return 0
		}
		a, b := make([]byte, rgb.Bytes()), make([]byte, rgb.Bytes())
		if rgb.From(a, s, got)() != nil || rgb.From(b, s, want)() != nil {
			return math.Inf(1)
		}
		return codeDistance(a, b, 1, 8)
	}
}

func swapRedAndBlue(b []byte) {
	for ; len(b) >= 4; b = b[4:] {
		b[0], b[2] = b[2], b[0]
	}
}

// distance returns the greatest difference between two buffers of a format.
func distance(format string, a, b []byte) float64 {
	if bytes.Equal(a, b) {
		return 0
	}
	switch format {
	case "f32", "rgba_float32", "planar_f32":
		return floatDistance(a, b)
	case "b5g6r5_unorm":
		return codeDistance(a, b, 2, 5, 6, 5)
	case "r10g10b10a2_unorm":
		return codeDistance(a, b, 4, 10, 10, 10, 2)
	case "rgba_unorm16", "rgba_float16":
		return codeDistance(a, b, 2, 16)
	}
	return codeDistance(a, b, 1, 8)
}

func floatDistance(a, b []byte) float64 {
	value := func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }
	// The bits differ, if only in the sign of a zero.
	most := math.SmallestNonzeroFloat32
	for i := 0; i < len(a); i += 4 {
		most = max(most, math.Abs(value(a[i:])-value(b[i:])))
	}
	return most
}

// codeDistance takes words of size bytes, with fields from the lowest bit up.
func codeDistance(a, b []byte, size int, fields ...int) float64 {
	var most int64
	for i := 0; i < len(a); i += size {
		var x, y int64
		for j := range size {
			x, y = x|int64(a[i+j])<<(8*j), y|int64(b[i+j])<<(8*j)
		}
		for _, bits := range fields {
			difference := x&(1<<bits-1) - y&(1<<bits-1)
			most, x, y = max(most, difference, -difference), x>>bits, y>>bits
		}
	}
	return float64(most)
}
