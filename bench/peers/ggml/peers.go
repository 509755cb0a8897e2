package ggml

import (
	"math"
	"strings"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
)

// encodingLeads are the targets for quantizing: bufcast's rate over ggml's.
var encodingLeads = map[block.Format]float64{block.Q4_K: 15, block.Q5_K: 15, block.Q6_K: 8, block.Q8_0: 4}

// Library loads ggml from path, and returns its calls for the rows of blocks.
func Library(path string) (peer.Library, error) {
	version, err := Load(path)
	library := peer.Library{Name: "ggml", Version: version}
	for _, f := range Formats() {
		decoding := peer.Peer{Row: bench.Decoding(codec.F32, f).Name, Lead: [2]float64{peer.Cache: 1}, Bind: bind(Decode, f)}
		if name := f.String(); strings.HasPrefix(name, "IQ") && !strings.HasPrefix(name, "IQ4") {
			decoding.Lead = [2]float64{3, 3}
		}
		library.Peers = append(library.Peers, decoding)
		if f.CanEncode() {
			library.Peers = append(library.Peers, peer.Peer{
				Row: bench.Encoding(f, codec.F32).Name, Lead: [2]float64{peer.Memory: encodingLeads[f]}, Bind: bind(Encode, f),
				Distance: relativeDistance(f), Tolerance: 0.25,
			})
		}
	}
	return library, err
}

func bind(run func(dst, src []byte, f block.Format), f block.Format) func(peer.Job) (bench.Timer, error) {
	return func(j peer.Job) (bench.Timer, error) {
		return j.Doing(func() error {
			run(j.Dst, j.Src, f)
			return nil
		}), nil
	}
}

// relativeDistance compares blocks by their values, since two quantizers choose different
// codes. It gives the RMS of the difference as a part of the values'.
func relativeDistance(f block.Format) func(got, want []byte) float64 {
	return func(got, want []byte) float64 {
		n := len(got) / f.Size() * f.Elements()
		a, b := make([]float32, n), make([]float32, n)
		Decode(codec.Bytes(a), got, f)
		Decode(codec.Bytes(b), want, f)
		var difference, size float64
		for i := range a {
			difference += float64((a[i] - b[i]) * (a[i] - b[i]))
			size += float64(b[i] * b[i])
		}
		return math.Sqrt(difference / size)
	}
}
