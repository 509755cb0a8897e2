package kerneltest

import "github.com/bufcast/bufcast/internal/kernel"

// channelWidths holds the bits of each channel of a pixel without a fourth, and of one with it.
var channelWidths = map[kernel.Storage][2][]int{
	kernel.UnormShort:  {{5, 6, 5}, {1, 5, 5, 5}},
	kernel.UnormWord:   {{10, 10, 10}, {2, 10, 10, 10}},
	kernel.UnormLong:   {{16, 16, 16}, {16, 16, 16, 16}},
	kernel.FloatTriple: {{32, 32, 32}},
	kernel.HalfLong:    {{16, 16, 16}, {16, 16, 16, 16}},
}

func samplePixel(storage kernel.Storage, fourth int) kernel.Pixel {
	pixel, shift := kernel.Pixel{Storage: storage, BigEndian: storage == kernel.UnormLong && fourth == 1}, 0
	for i, bits := range channelWidths[storage][fourth] {
		pixel.Channels[i] = field(shift, bits, false)
		shift += bits
	}
	pixel.Fill = ^uint64(0) << shift & (1<<storage.Bits() - 1)
	return pixel
}

func recodings(all *cases) {
	for _, r := range kernel.Recodings() {
		for fourth := range 2 {
			if !r.HasFourth() && fourth == 1 {
				continue
			}
			from := samplePixel(r.From, fourth)
			if !r.To.IsLuma() {
				from.Channels[0], from.Channels[2] = from.Channels[2], from.Channels[0]
			}
			op, _ := kernel.Recode(samplePixel(r.To, fourth), from)
			all.op(op, r.Inputs()...)
		}
	}
}
