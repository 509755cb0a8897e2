package main

import (
	"fmt"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/codec"
)

// calls times calls so short that their fixed cost shows.
func (s *settings) calls(r *report) error {
	const long, short = 768, 16
	plain := new(bench.Arena).Copy(2 * 4 * long)
	bench.Weights(plain.Src, codec.F16)
	floats := make([]float32, long)
	decode := func(n int) bench.Work {
		src := plain.Src[:2*n]
		return bench.Work{Src: src, Run: func() error {
			_, err := codec.Decode(floats, src, codec.F16)
			return err
		}}
	}
	seconds, err := s.race(decode(short), decode(long), plain)
	if err != nil {
		return err
	}
	t := r.table("calls", "call", "ns")
	for i, name := range []string{"Decode of 16 halves to float32", "Decode of 768 halves to float32", "copy of 3,072 bytes"} {
		t.row(name, fmt.Sprintf("%.1f", 1e9*seconds[i]))
	}
	r.atMost("Decoding 768 halves takes at most twice as long as copying 3,072 bytes", 2).add("", seconds[1]/seconds[2])
	r.atMost("A call of 16 elements takes about 20 ns", 22).add("", 1e9*seconds[0])
	return nil
}
