package kerneltest

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// tableBytes is the size of an input of [kernel.TableBits].
const tableBytes = 512

// outputs adds the case of an op that has the given number of them.
func (all *cases) outputs(count int, op kernel.Op, bits ...int) {
	all.plan(bits, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
		first := p.Apply(op, in...)
		return []engine.Buffer{first, first + 1, first + 2, first + 3}[:count]
	})
}

func yuvs(all *cases) {
	colours := kernel.ColourMatrix{Luma: 1.1644, Black: 16, First: 2.1418, MiddleA: -0.392, MiddleB: -0.813, Last: 1.596}
	samples := kernel.SampleMatrix{Gray: [4]float64{0.114, 0.587, 0.299}, Luma: 1, Chroma: [2]float64{0.5643, 0.7133}, Bytes: [2]int{0, 2}}
	for _, swapped := range []bool{false, true} {
		all.op(kernel.DecodeYUV(kernel.SemiPlanar, colours, swapped, false), 8, 8)
		all.op(kernel.DecodeYUV(kernel.Packed, colours, swapped, !swapped), 16)
		all.op(kernel.EncodePackedYUV(samples, swapped), 32)
	}
	all.op(kernel.DecodeYUV(kernel.Planar, colours, false, false), 8, 4, 4)
	all.op(kernel.DecodeYUV(kernel.FullChroma, colours, false, false), 8, 8, 8)
	all.outputs(2, kernel.EncodeYUV(1, samples), 32)
	all.outputs(3, kernel.EncodeYUV(2, samples), 32, 32)
	all.outputs(2, kernel.DecodeYUV(kernel.SemiPlanarRows, colours, true, false), 8, 8, 8)
	all.outputs(2, kernel.DecodeYUV(kernel.PlanarRows, colours, false, false), 8, 8, 4, 4)
	floats := kernel.FloatMatrix{Offsets: [3]float64{-0.97, 0.3, -1.13}, Luma: 1.17, RedV: 1.8, GreenU: -0.21, GreenV: -0.53, BlueU: 2.12}
	for _, word := range []kernel.Word{{Bits: 10, Shift: 6}, {Bits: 12}, {Bits: 16}} {
		for i, inputs := range [][]int{{16, 16}, {16, 8, 8}, {16, 16, 16}} {
			sampling := kernel.Words + kernel.Sampling(i)
			all.op(kernel.DecodeYUVWords(sampling, colours, word, word.Bits == 12), inputs...)
			all.outputs(3, kernel.DecodeToFloats(sampling, floats, word), inputs...)
			all.op(kernel.DecodeToTens(sampling, floats, word, word.Bits == 12), inputs...)
		}
	}
	all.op(kernel.DecodeToTens(kernel.Planar, floats, kernel.Word{Bits: 8}, true), 8, 4, 4)
	all.outputs(3, kernel.DecodeToFloats(kernel.Planar, floats, kernel.Word{Bits: 8}), 8, 4, 4)
	all.op(kernel.DecodeYUV(kernel.Gray, colours, false, false), 8)
	all.op(kernel.EncodeGray(samples), 32)
	all.outputs(3, kernel.EncodeFullChroma(samples), 32)
	samples.Gray, samples.Bytes, samples.Black, samples.Luma = [4]float64{0, 0.299, 0.587, 0.114}, [2]int{3, 1}, 16, 0.8588
	all.outputs(4, kernel.EncodePlanarYUV(samples), 32, 32)
	all.outputs(3, kernel.ClampColours(), 32, 32, 32)
	mixes := [3]kernel.Mix{{Weights: [3]float64{1.1, -0.4, 0.7}, Offset: -0.1}, {Weights: [3]float64{-0.2, -0.3, 0.5}, Offset: 0.5}, {Weights: [3]float64{0.3, 0.6, 0.1}}}
	all.op(kernel.MixColours(mixes[0].Weights, mixes[0].Offset), 32, 32, 32)
	all.outputs(3, kernel.MixToWords(mixes, kernel.Word{Bits: 10, Shift: 6}), 32, 32, 32)
	yuvSamples(all)
}

func yuvSamples(all *cases) {
	bytes, low10, high10, words := kernel.Word{Bits: 8}, kernel.Word{Bits: 10}, kernel.Word{Bits: 10, Shift: 6}, kernel.Word{Bits: 16}
	withMerging := func(op kernel.Op, bits ...int) {
		all.op(op, bits...)
		merging, _ := op.Merging()
		all.op(merging, append(bits, bits...)...)
	}
	withMerging(kernel.MeanOfTwo(), 8, 8)
	withMerging(kernel.MeanOfFourBytes(), 16, 16)
	splitting, _ := kernel.ShiftSamples(1, low10, high10).Splitting()
	all.outputs(2, splitting, 32)
	for _, at := range []kernel.Packing{{Luma: [2]int{0, 2}, Chroma: [2]int{1, 3}}, {Luma: [2]int{1, 3}, Chroma: [2]int{2, 0}}} {
		all.op(kernel.PackPlanes(at), 16, 8, 8)
		all.outputs(3, kernel.UnpackRows(at, 1), 32, 32)
		all.outputs(4, kernel.UnpackRows(at, 2), 32, 32)
	}
	all.op(kernel.MeanOfFour(kernel.NewRescale(255.0/1023, 128, 512, 8), 0, high10), 32, 32)
	all.op(kernel.MeanOfFour(kernel.NewRescale(1023.0/255, 512, 128, 10), 6, bytes), 32, 32)
	all.op(kernel.MeanOfFour(kernel.NewRescale(1, 0, 0, 16), 0, words), 32, 32)
	all.op(kernel.WidenSamples(2), 8)
	for _, pair := range [][2]kernel.Word{{bytes, low10}, {high10, low10}, {low10, words}, {words, high10}} {
		withMerging(kernel.ShiftSamples(1, pair[0], pair[1]), 16)
		all.op(kernel.ShiftSamples(2, pair[0], pair[1]), 16, 16)
	}
}

func tensors(all *cases) {
	moments := [3]kernel.Moments{{Mean: 0.485, Deviation: 0.229}, {Mean: 1, Deviation: 1}, {Mean: 0, Deviation: -3}}
	all.outputs(3, kernel.NormalizeBytes(3, [3]int{2, 1, 0}, 255, moments), 24)
	all.outputs(3, kernel.NormalizeBytes(4, [3]int{1, 3, 2}, 127.5, moments), 32)
	all.op(kernel.NormalizeFloats(2, 255, moments[0]), 32)
	all.op(kernel.OverBackground([3]uint8{255, 7, 130}, false), 32)
	all.op(kernel.OverBackground([3]uint8{90, 255, 201}, true), 32)
	all.op(kernel.QuantizeChannel(kernel.Integer{Bits: 8, Signed: true}, 0.0187, -13), 32)
	all.op(kernel.QuantizeChannel(kernel.Integer{Bits: 8}, 0.5, 131), 32)
}
