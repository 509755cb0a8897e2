package kernel

import "slices"

// The kernels here interleave or part samples in the same pass as other work. Two
// passes would read and write in turns, and leave half of the cache's bandwidth idle.

// Merging returns the op that runs op on two sets of inputs and interleaves the two
// results, if there is one.
func (op Op) Merging() (Op, bool) {
	return Op{merging[op.Kernel], op.params}, merging[op.Kernel] != nil
}

// Splitting returns the op that runs op and deals its lanes to two outputs, if there is one.
func (op Op) Splitting() (Op, bool) {
	return Op{shiftFromPairs.Kernel, op.params}, op.Kernel == shiftSamples[0][0].Kernel
}

var merging = map[*Kernel]*Kernel{
	MeanOfTwo().Kernel:        declareMerging[none, uint8](MeanOfTwo().Kernel),
	MeanOfFourBytes().Kernel:  declareMerging[none, uint8](MeanOfFourBytes().Kernel),
	shiftSamples[0][0].Kernel: declareMerging[ShiftParams, uint16](shiftSamples[0][0].Kernel),
	shiftSamples[0][1].Kernel: declareMerging[ShiftParams, uint8](shiftSamples[0][1].Kernel),
}

// declareMerging takes a kernel with parameters P and one output of T.
func declareMerging[P any, T uint8 | uint16](base *Kernel) *Kernel {
	bits, inputs := base.laneBits[0], base.laneBits[1:]
	return declare(base.name+"ToPairs", []int{2 * bits}, slices.Concat(inputs, inputs), func(c *Call, p *P) {
		var halves [2][2 * BlockLanes]byte
		var part Call
		for first := 0; first < lanesIn[T](c.Operand[0])/2; first += BlockLanes {
			for half := range halves {
				part.Operand[0] = Hide(&halves)[half][:BlockLanes*bits/8]
				for i, inputBits := range inputs {
					part.Operand[1+i] = c.Operand[1+half*len(inputs)+i][first/8*inputBits:]
				}
				base.forms[0](Hide(&part), Params(p))
			}
			mergeGo[T](c.Operand[0][first/4*bits:], [][]byte{halves[0][:BlockLanes*bits/8], halves[1][:BlockLanes*bits/8]})
		}
	}).Kernel
}

var shiftFromPairs = declare("shiftWordsFromPairs", []int{16, 16}, []int{32}, func(c *Call, p *ShiftParams) {
	for i := range len(c.Operand[2]) / 2 {
		put16(c.Operand[i&1], i/2, p.round(uint32(p.From.read(c.Operand[2], i))))
	}
})

// PackedParams order the four bytes that two pixels have in a packed layout.
type PackedParams struct{ Order Table }

// Packing says where among those bytes the two luma lie, and the two chroma in the
// order in which a kernel takes or gives them.
type Packing struct{ Luma, Chroma [2]int }

// PackPlanes interleaves an input of luma with one for each chroma.
func PackPlanes(at Packing) Op {
	var p PackedParams
	for pair := 0; pair < 16; pair += 4 {
		for i := range 2 {
			p.Order[pair+at.Luma[i]], p.Order[pair+at.Chroma[i]] = byte(pair+i), byte(pair+2+i)
		}
	}
	return packPlanes.with(p)
}

var packPlanes = declare("packPlanes", []int{32}, []int{16, 8, 8}, func(c *Call, p *PackedParams) {
	dst, luma := chunksOf[[4]byte](c.Operand[0]), chunksOf[[2]byte](c.Operand[1])
	for i := range dst {
		from := [4]byte{luma[i][0], luma[i][1], c.Operand[2][i], c.Operand[3][i]}
		dst[i] = [4]byte{from[p.Order[0]&3], from[p.Order[1]&3], from[p.Order[2]&3], from[p.Order[3]&3]}
	}
})

// UnpackRows takes two packed rows apart, into the luma of each and the mean of their
// chroma. That goes to one output in pairs, or to two. Halves round up.
func UnpackRows(at Packing, chromaPlanes int) Op {
	var p PackedParams
	for pair := range 4 {
		for i := range 2 {
			p.Order[2*pair+i], p.Order[8+2*pair+i] = byte(4*pair+at.Luma[i]), byte(4*pair+at.Chroma[i])
		}
	}
	return unpackRows[chromaPlanes-1].with(p)
}

var unpackRows = [...]declared[PackedParams]{
	declare("unpackRows", []int{16, 16, 16}, []int{32, 32}, unpackRowsGo(1)),
	declare("unpackPlanarRows", []int{16, 16, 8, 8}, []int{32, 32}, unpackRowsGo(2)),
}

func unpackRowsGo(chromaPlanes int) func(*Call, *PackedParams) {
	return func(c *Call, p *PackedParams) {
		step, top, bottom := 2/chromaPlanes, chunksOf[[4]byte](c.Operand[2+chromaPlanes]), chunksOf[[4]byte](c.Operand[3+chromaPlanes])
		for k, chroma := range [2][]byte{c.Operand[2], c.Operand[1+chromaPlanes][step-1:]} {
			lumaAt, chromaAt := p.Order[k]&3, p.Order[8+k]&3
			for i := range top {
				c.Operand[0][2*i+k], c.Operand[1][2*i+k] = top[i][lumaAt], bottom[i][lumaAt]
				chroma[i*step] = byte((int(top[i][chromaAt]) + int(bottom[i][chromaAt]) + 1) >> 1)
			}
		}
	}
}
