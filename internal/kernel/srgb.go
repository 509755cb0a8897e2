package kernel

import (
	"math"
	"sync"
	_ "unsafe" // for go:linkname
)

// Every float below 2^−13 is sRGB 0.
const (
	srgbFirst = (127 - 13) << 23
	srgbLast  = 127<<23 - 1
)

// The assembly finds these tables by name.
//
//go:linkname srgbToLinear github.com/bufcast/bufcast/codec/asm.srgbToLinear
//go:linkname linearToSRGB github.com/bufcast/bufcast/codec/asm.linearToSRGB
//go:linkname srgbCodeEnds github.com/bufcast/bufcast/codec/asm.srgbCodeEnds
//go:linkname srgbChordSlopes github.com/bufcast/bufcast/codec/asm.srgbChordSlopes
//go:linkname srgbChordOffsets github.com/bufcast/bufcast/codec/asm.srgbChordOffsets
var (
	// srgbToLinear holds the float of each code.
	srgbToLinear [256]uint32
	// linearToSRGB has an entry for the upper half of each float from srgbFirst
	// to srgbLast. Adding the lower half leaves the code in the upper half.
	linearToSRGB [(srgbLast-srgbFirst)>>16 + 1]uint32
	// srgbCodeEnds holds the first float that has a higher code.
	srgbCodeEnds [256]uint32
	// Chords lie less than half a code below the curve. Adding 2^−7 to a float
	// leaves the index of its chord in bits 21 to 25.
	srgbChordSlopes, srgbChordOffsets [32]float32

	srgbOnce sync.Once
)

func srgbDecode(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}

func srgbEncode(x float64) float64 {
	if x <= 0.0031308 {
		return x * 12.92
	}
	return 1.055*math.Pow(x, 1/2.4) - 0.055
}

func fillSRGBChords() {
	const shift = 1.0 / 128
	start := func(chord int) float64 {
		return float64(math.Float32frombits(math.Float32bits(shift)+uint32(chord)<<21)) - shift
	}
	for chord := range srgbChordSlopes {
		from, to := start(chord), start(chord+1)
		slope := 255 * (srgbEncode(to) - srgbEncode(from)) / (to - from)
		srgbChordSlopes[chord], srgbChordOffsets[chord] = float32(slope), float32(255*srgbEncode(from)-slope*from)
	}
}

func fillSRGB() {
	fillSRGBChords()
	srgbCodeEnds[255] = floatInf
	for code := range srgbToLinear {
		srgbToLinear[code] = math.Float32bits(float32(srgbDecode(float64(code) / 255)))
		if code == 0 {
			continue
		}
		edge := srgbDecode((float64(code) - 0.5) / 255)
		first := math.Float32bits(float32(edge)) - srgbFirst // float that has this code
		if float64(float32(edge)) < edge {
			first++
		}
		linearToSRGB[first>>16] = uint32(code)<<16 - first&0xffff
		srgbCodeEnds[code-1] = first + srgbFirst
	}
	for i := 1; i < len(linearToSRGB); i++ {
		if linearToSRGB[i] == 0 {
			linearToSRGB[i] = (linearToSRGB[i-1] + 0xffff) &^ 0xffff
		}
	}
}

// SRGBTables returns copies of the tables of the two sRGB kernels, for a back
// end that runs plans elsewhere.
func SRGBTables() (toLinear, fromLinear []uint32) {
	srgbOnce.Do(fillSRGB)
	return append(toLinear, srgbToLinear[:]...), append(fromLinear, linearToSRGB[:]...)
}

var (
	srgbFieldToFloat = declareUnary("srgbFieldToFloat", 32, 32, srgbFieldToFloatGo)
	floatToSRGBField = declareBinary("floatToSRGBField", 32, 32, 32, floatToSRGBFieldGo)
)

// SRGBToFloat reads an 8-bit field through the sRGB curve.
func SRGBToFloat(from Field) Op {
	srgbOnce.Do(fillSRGB)
	return srgbFieldToFloat.with(from.reader())
}

// FloatToSRGB writes an 8-bit field through the sRGB curve. NaN gives 0.
func FloatToSRGB(to Place) Op {
	srgbOnce.Do(fillSRGB)
	return floatToSRGBField.with(to.writer())
}

func srgbFieldToFloatGo(dst, src []byte, from *FieldReader) {
	for i := range len(dst) / 4 {
		put32(dst, i, srgbToLinear[from.read(src, i)])
	}
}

func floatToSRGBFieldGo(dst, src, rest []byte, to *FieldWriter) {
	for i := range len(dst) / 4 {
		x := min(max(math.Float32bits(clamp(getFloat(src, i), 0, 1)), srgbFirst), srgbLast) - srgbFirst
		to.write(dst, rest, i, (linearToSRGB[x>>16]+x&0xffff)>>16)
	}
}
