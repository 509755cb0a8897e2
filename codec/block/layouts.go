package block

import (
	"math/bits"

	"github.com/bufcast/bufcast/internal/kernel"
)

// layouts has a row for each format. They are ggml's: see docs/blocks.md.
var layouts = [...]layout{
	Q4_0: {name: "Q4_0", elements: 32, size: 18, scale: half(0), codes: fields{nibbles(2, 16, 1)}, zero: 8, numbers: halves(0, 1)},
	Q4_1: {name: "Q4_1", elements: 32, size: 20, scale: half(0), bias: half(2), codes: fields{nibbles(4, 16, 1)}, numbers: halves(0, 2)},
	Q5_0: {
		name: "Q5_0", elements: 32, size: 22, scale: half(0), codes: fields{nibbles(6, 16, 1), dense(2, 1, 32).at(4)}, zero: 16,
		numbers: append(halves(0, 1), numbers{2, 4, 1, 0}),
	},
	Q5_1: {
		name: "Q5_1", elements: 32, size: 24, scale: half(0), bias: half(2), codes: fields{nibbles(8, 16, 1), dense(4, 1, 32).at(4)},
		numbers: append(halves(0, 2), numbers{4, 4, 1, 0}),
	},
	Q8_0: {name: "Q8_0", elements: 32, size: 34, scale: half(0), codes: fields{dense(2, 8, 32)}, numbers: halves(0, 1)},
	Q1_0: {name: "Q1_0", elements: 128, size: 18, scale: half(0), codes: fields{dense(2, 1, 128)}, levels: []int8{-1, 1}, numbers: halves(0, 1)},
	Q2_0: {name: "Q2_0", elements: 64, size: 18, scale: half(0), codes: fields{dense(2, 2, 64)}, zero: 1, numbers: halves(0, 1)},

	Q2_K: {
		name: "Q2_K", elements: 256, size: 84, codes: fields{planes(16, 2)}, numbers: halves(80, 2),
		scale: half(80).times(0, 1, field{width: 4, axes: axes{{16, 8}}}),
		bias:  half(82).times(0, -1, field{bit: 4, width: 4, axes: axes{{16, 8}}}),
	},
	Q3_K: {
		name: "Q3_K", elements: 256, size: 110, codes: fields{planes(32, 2), planes(0, 1).at(2)}, zero: 4, numbers: halves(108, 1),
		scale: half(108).times(-32, 1, nibbles(96, 8, 1), field{byte: 104, width: 2, to: 4, axes: axes{{4, 8}, {4, 2}}}),
	},
	Q4_K: {
		name: "Q4_K", elements: 256, size: 144, codes: fields{planes(16, 4)}, numbers: halves(0, 2),
		scale: half(0).times(0, 1, sixBits(4, 0)...), bias: half(2).times(0, -1, sixBits(8, 4)...),
	},
	Q5_K: {
		name: "Q5_K", elements: 256, size: 176, codes: fields{planes(48, 4), planes(16, 1).at(4)}, numbers: halves(0, 2),
		scale: half(0).times(0, 1, sixBits(4, 0)...), bias: half(2).times(0, -1, sixBits(8, 4)...),
	},
	Q6_K: {
		name: "Q6_K", elements: 256, size: 210, codes: fields{nibbles(0, 64, 2), planes(128, 2).at(4)}, zero: 32, numbers: halves(208, 1),
		scale: half(208).times(0, 1.0/256, dense(192, 8, 16).at(8)), // on top, an int8 keeps its sign
	},

	TQ1_0: {
		name: "TQ1_0", elements: 256, size: 54, scale: half(52), trits: true, numbers: halves(52, 1),
		codes: fields{
			{width: 1, axes: axes{{32, 8}, {5, 1}}},
			{byte: 32, width: 1, first: 160, axes: axes{{16, 8}, {5, 1}}},
			{byte: 48, width: 1, first: 240, axes: axes{{4, 8}, {4, 1}}},
		},
	},
	TQ2_0: {name: "TQ2_0", elements: 256, size: 66, scale: half(64), codes: fields{planes(0, 2)}, zero: 1, numbers: halves(64, 1)},

	MXFP4: {
		name: "MXFP4", elements: 32, size: 17, codes: fields{nibbles(1, 16, 1)}, levels: doubledFloat4,
		scale: factor{kind: kernel.ExponentScale, float: fields{dense(0, 8, 1)}},
	},
	NVFP4: {
		name: "NVFP4", elements: 64, size: 36, codes: fields{nibbles(4, 8, 4)}, levels: doubledFloat4,
		scale: factor{kind: kernel.Float8Scale, float: fields{dense(0, 8, 4)}},
	},

	IQ4_NL: {name: "IQ4_NL", elements: 32, size: 18, scale: half(0), codes: fields{nibbles(2, 16, 1)}, levels: nonLinear, numbers: halves(0, 1)},
	IQ4_XS: {
		name: "IQ4_XS", elements: 256, size: 136, codes: fields{nibbles(8, 16, 8)}, levels: nonLinear, numbers: halves(0, 2),
		scale: half(0).times(-32, 1, dense(4, 4, 8), dense(2, 2, 8).at(4)),
	},

	// The multipliers of the formats with codebooks are odd: 2m + 1.
	IQ1_S: {
		name: "IQ1_S", elements: 256, size: 50, codebook: shifted(iq1Entries), numbers: append(halves(0, 1), halves(34, 8)...),
		codes: fields{
			dense(2, 8, 32), {byte: 34, width: 3, to: 8, axes: axes{{4, 3}, {8, 16}}}, {byte: 35, bit: 7, width: 1, to: 11, axes: axes{{4, 0}, {8, 16}}},
		},
		scale: half(0).times(1, 1.0/8, field{byte: 35, bit: 4, width: 3, to: 1, axes: axes{{8, 16}}}),
	},
	IQ1_M: {
		name: "IQ1_M", elements: 256, size: 56, codebook: shifted(iq1Entries), numbers: halves(48, 4),
		codes: fields{dense(0, 8, 32), dense(32, 4, 32).at(8)},
		scale: factor{float: fields{
			{byte: 49, bit: 4, width: 4}, {byte: 51, bit: 4, width: 4, to: 4}, {byte: 53, bit: 4, width: 4, to: 8}, {byte: 55, bit: 4, width: 4, to: 12},
		}}.times(1, 1.0/8, field{byte: 48, width: 3, to: 1, axes: axes{{4, 3}, {4, 16}}}),
	},
	IQ2_XXS: {
		name: "IQ2_XXS", elements: 256, size: 66, codebook: signed(iq2XXSEntries, evenSigns, 8, 25, 43),
		codes:   fields{{byte: 2, width: 8, axes: axes{{4, 8}, {8, 64}}}},
		signs:   fields{{byte: 6, width: 7, axes: axes{{4, 7}, {8, 64}}}},
		scale:   half(0).times(1, 1.0/8, field{byte: 9, bit: 4, width: 4, to: 1, axes: axes{{8, 64}}}),
		numbers: append(halves(0, 1), numbers{6, 4, 8, 8}),
	},
	IQ2_XS: {
		name: "IQ2_XS", elements: 256, size: 74, codebook: signed(iq2XSEntries, evenSigns, 8, 25, 43), numbers: halves(0, 33),
		codes: fields{{byte: 2, width: 9, axes: axes{{32, 16}}}},
		signs: fields{{byte: 3, bit: 1, width: 7, axes: axes{{32, 16}}}},
		scale: half(0).times(1, 1.0/8, dense(66, 4, 16).at(1)),
	},
	IQ2_S: {
		name: "IQ2_S", elements: 256, size: 82, codebook: signed(iq2SEntries, plainSigns, 8, 25, 43), numbers: halves(0, 1),
		codes: fields{dense(2, 8, 32), dense(66, 2, 32).at(8)}, signs: fields{dense(34, 8, 32)},
		scale: half(0).times(1, 1.0/8, dense(74, 4, 16).at(1)),
	},
	IQ3_XXS: {
		name: "IQ3_XXS", elements: 256, size: 98, codebook: signed(iq3XXSEntries, evenSigns, 4, 12, 20, 28, 36, 44, 52, 62),
		codes:   fields{dense(2, 8, 64)},
		signs:   fields{{byte: 66, width: 7, axes: axes{{4, 7}, {8, 32}}}},
		scale:   half(0).times(1, 1.0/4, field{byte: 69, bit: 4, width: 4, to: 1, axes: axes{{8, 32}}}),
		numbers: append(halves(0, 1), numbers{66, 4, 8, 4}),
	},
	IQ3_S: {
		name: "IQ3_S", elements: 256, size: 110, codebook: signed(iq3SEntries, plainSigns, 1, 3, 5, 7, 9, 11, 13, 15), numbers: halves(0, 1),
		codes: fields{dense(2, 8, 64), dense(66, 1, 64).at(8)}, signs: fields{dense(74, 8, 32)},
		scale: half(0).times(1, 1, dense(106, 4, 8).at(1)),
	},
}

var (
	doubledFloat4 = []int8{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12}
	nonLinear     = []int8{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113}
)

// dense is numbers that follow each other, from the low bits of a byte up.
func dense(offset, width, count int) field {
	return field{byte: offset, width: width, axes: axes{{count, width}}}
}

// nibbles is runs of bytes, of which all the low nibbles come before the high ones.
func nibbles(offset, runBytes, runs int) field {
	return field{byte: offset, width: 4, axes: axes{{runBytes, 8}, {2, 4}, {runs, 8 * runBytes}}}
}

// planes is 256 numbers in runs of 32 bytes, which are read from the low bits up.
func planes(offset, width int) field {
	return field{byte: offset, width: width, axes: axes{{32, 8}, {8 / width, width}, {width, 256}}}
}

// sixBits is eight numbers. Four bytes hold the first four, and above them the top
// bits of the others. Those have their low bits in a nibble of bytes 12 to 15.
func sixBits(offset, nibbleBit int) fields {
	four := axes{{4, 8}}
	return fields{
		{byte: offset, width: 6, axes: four},
		{byte: 12, bit: nibbleBit, width: 4, first: 4, axes: four},
		{byte: offset, bit: 6, width: 2, to: 4, first: 4, axes: four},
	}
}

// at returns f as the bits of its numbers from the given one up.
func (f field) at(bit int) field {
	f.to = bit
	return f
}

func half(offset int) factor { return factor{float: fields{dense(offset, 16, 1)}} }

func (f factor) times(base int, step float32, multipliers ...field) factor {
	f.multipliers, f.base, f.step = multipliers, base, step
	return f
}

func halves(offset, count int) []numbers { return []numbers{{offset, 2, count, 2}} }

func signed(entries string, sign func(signs, i int) bool, levels ...int8) *codebook {
	return &codebook{entries, [][]int8{levels}, sign}
}

func plainSigns(signs, i int) bool { return signs>>i&1 != 0 }

// evenSigns has seven bits. The eighth makes the number of negated values even.
func evenSigns(signs, i int) bool { return plainSigns(signs|bits.OnesCount(uint(signs))<<7, i) }

// shifted is −1, 0 and 1, all moved up by an eighth, and then all down. Its levels count eighths.
func shifted(entries string) *codebook {
	return &codebook{entries: entries, levels: [][]int8{{-7, 1, 9}, {-9, -1, 7}}}
}
