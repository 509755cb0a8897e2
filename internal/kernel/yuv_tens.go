package kernel

// TensParams are for [DecodeToTens].
type TensParams struct {
	Mask                        Splat
	Divisor                     Divisor
	Luma                        FloatSplat
	RedV, GreenU, GreenV, BlueU FloatSplat
	Offsets                     [3]FloatSplat
	RedFirst                    Splat // all ones if so
}

var decodeToTens = map[Sampling]declared[TensParams]{
	Planar: declare("tensOfPlanar", []int{32}, []int{8, 4, 4}, func(c *Call, p *TensParams) {
		decodeToTensGo(c.Operand[0], sampleRow{c.Operand[1], c.Operand[2], c.Operand[3], 1, 1}, p, func(b []byte, i int) uint16 { return uint16(b[i]) })
	}),
	Words:       declareWords("tensOf", Words, tensOfWordsGo),
	PlanarWords: declareWords("tensOf", PlanarWords, tensOfWordsGo),
	FullWords:   declareWords("tensOf", FullWords, tensOfWordsGo),
}

// DecodeToTens converts Planar or a sampling of words, with U before V, to pixels of three
// 10-bit colours and two set bits. It gives what [FieldToFloat], [MixColours] and
// [FloatToField] would. The weights are those of Y, U and V in R, G and B. Luma's
// must be all the same, and red must have no U and blue no V.
func DecodeToTens(s Sampling, weights [3][3]float64, offsets [3]float64, from Word, blueFirst bool) Op {
	f := func(x float64) FloatSplat { return splatFloat(float32(x)) }
	largest := ones(from.Bits) << from.Shift
	return decodeToTens[s].with(TensParams{
		Mask: splat(32, largest), Divisor: newDivisor(float64(largest)),
		Luma: f(weights[0][0]), RedV: f(weights[0][2]), GreenU: f(weights[1][1]), GreenV: f(weights[1][2]), BlueU: f(weights[2][1]),
		Offsets: [3]FloatSplat{f(offsets[0]), f(offsets[1]), f(offsets[2])}, RedFirst: -Splat(bit(!blueFirst)),
	})
}

func tensOfWordsGo(dst []byte, src sampleRow, p *TensParams) { decodeToTensGo(dst, src, p, get16) }

func decodeToTensGo(dst []byte, src sampleRow, p *TensParams, get func([]byte, int) uint16) {
	read := func(samples []byte, i int) float32 {
		return float32(get(samples, i)&uint16(p.Mask)) / p.Divisor.Value.float()
	}
	code := func(colour float32) uint32 { return roundSmall(float32(clamp(colour, 0, 1) * 1023)) }
	for i := range len(dst) / 4 {
		y, u, v := float32(read(src.luma, i)*p.Luma.float()), read(src.a, src.chromaOf(i)), read(src.b, src.chromaOf(i))
		first := code(p.Offsets[0].float() + y + float32(v*p.RedV.float()))
		green := code(p.Offsets[1].float() + y + float32(u*p.GreenU.float()) + float32(v*p.GreenV.float()))
		last := code(p.Offsets[2].float() + y + float32(u*p.BlueU.float()))
		if p.RedFirst == 0 {
			first, last = last, first
		}
		put32(dst, i, first|green<<10|last<<20|3<<30)
	}
}
