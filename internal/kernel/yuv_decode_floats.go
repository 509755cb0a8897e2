package kernel

// FloatMatrix makes R, G and B of samples that are divided by their largest code.
// A colour is its offset plus the products of Y, U and V, added in that order in float32.
type FloatMatrix struct {
	Offsets                           [3]float64
	Luma, RedV, GreenU, GreenV, BlueU float64
}

// FloatDecodeParams are a [FloatMatrix] and the place of a sample.
type FloatDecodeParams struct {
	Mask                              Splat
	Divisor                           Divisor
	Offsets                           [3]FloatSplat
	Luma, RedV, GreenU, GreenV, BlueU FloatSplat
	RedFirst                          Splat // all ones if so in [DecodeToTens]
}

func (m FloatMatrix) params(from Word) FloatDecodeParams {
	f, largest := func(x float64) FloatSplat { return splatFloat(float32(x)) }, ones(from.Bits)<<from.Shift
	return FloatDecodeParams{
		Mask: splat(32, largest), Divisor: newDivisor(float64(largest)), Offsets: [3]FloatSplat{f(m.Offsets[0]), f(m.Offsets[1]), f(m.Offsets[2])},
		Luma: f(m.Luma), RedV: f(m.RedV), GreenU: f(m.GreenU), GreenV: f(m.GreenV), BlueU: f(m.BlueU),
	}
}

// DecodeToFloats converts to a plane of floats for each of R, G and B, clamped to
// between 0 and 1. It takes Planar or a sampling of words, with U before V.
func DecodeToFloats(s Sampling, m FloatMatrix, from Word) Op {
	return decodeToFloats[s].with(m.params(from))
}

// DecodeToTens rounds the results of [DecodeToFloats] as [FloatToField] does, to
// pixels of three 10-bit colours and two set bits.
func DecodeToTens(s Sampling, m FloatMatrix, from Word, blueFirst bool) Op {
	p := m.params(from)
	p.RedFirst = -Splat(bit(!blueFirst))
	return decodeToTens[s].with(p)
}

var decodeToFloats, decodeToTens = map[Sampling]declared[FloatDecodeParams]{}, map[Sampling]declared[FloatDecodeParams]{}

func init() {
	for _, s := range []Sampling{Planar, Words, PlanarWords, FullWords} {
		decodeToFloats[s] = declareSampled("floatsOf", s, 3, decodeToFloatsGo)
		decodeToTens[s] = declareSampled("tensOf", s, 1, decodeToTensGo)
	}
}

func (p *FloatDecodeParams) colours(src *sampleRow, pixel int) (red, green, blue float32) {
	read := func(samples []byte, i int) float32 {
		return float32(src.get(samples, i)&uint16(p.Mask)) / p.Divisor.Value.float()
	}
	y, u, v := float32(read(src.luma, pixel)*p.Luma.float()), read(src.a, src.chromaOf(pixel)), read(src.b, src.chromaOf(pixel))
	red = p.Offsets[0].float() + y + float32(v*p.RedV.float())
	green = p.Offsets[1].float() + y + float32(u*p.GreenU.float()) + float32(v*p.GreenV.float())
	blue = p.Offsets[2].float() + y + float32(u*p.BlueU.float())
	return clamp(red, 0, 1), clamp(green, 0, 1), clamp(blue, 0, 1)
}

func decodeToFloatsGo(c *Call, src sampleRow, p *FloatDecodeParams) {
	for i := range len(c.Operand[0]) / 4 {
		red, green, blue := p.colours(&src, i)
		putFloat(c.Operand[0], i, red)
		putFloat(c.Operand[1], i, green)
		putFloat(c.Operand[2], i, blue)
	}
}

func decodeToTensGo(c *Call, src sampleRow, p *FloatDecodeParams) {
	for i := range len(c.Operand[0]) / 4 {
		first, green, last := p.colours(&src, i)
		if p.RedFirst == 0 {
			first, last = last, first
		}
		put32(c.Operand[0], i, toUnorm(first, 1023)|toUnorm(green, 1023)<<10|toUnorm(last, 1023)<<20|3<<30)
	}
}
