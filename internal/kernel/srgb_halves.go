package kernel

import "math"

// The kernels here go between bytes of sRGB and halves of linear light, four channels
// at a time as they lie interleaved. They give the bits that the kernels of srgb.go would.

// SRGBLanesParams have a float for each of the four channels in each table.
type SRGBLanesParams struct {
	Knee  Table // the code up to which a channel follows a line
	Slope Table // of that line
	// Vector code that makes codes also follows a chord of the curve, just past the knee.
	CurveOffset, ChordOffset Table
	ChordSlope               FloatSplat
}

// pastCodes is the knee and the offsets of a linear channel.
const pastCodes = 256

func newSRGBLanes(curved [4]bool, curvedSlope, linearSlope float32) SRGBLanesParams {
	srgbOnce.Do(fillSRGB)
	// The chord joins the steps from code 11 to 12, and from 12 to 13.
	start := srgbDecode(11.5 / 255)
	chordSlope := 1 / (srgbDecode(12.5/255) - start)
	table := func(ifCurved, ifLinear float32) (t Table) {
		for i := range curved {
			putFloat(t[:], i, ifLinear)
			if curved[i] {
				putFloat(t[:], i, ifCurved)
			}
		}
		return t
	}
	return SRGBLanesParams{
		Knee: table(255*0.04045, pastCodes), Slope: table(curvedSlope, linearSlope),
		CurveOffset: table(-255*0.055, pastCodes), ChordOffset: table(float32(11.5-chordSlope*start), pastCodes),
		ChordSlope: splatFloat(float32(chordSlope)),
	}
}

func (p *SRGBLanesParams) isCurved(lane int) bool { return getFloat(p.Knee[:], lane&3) != pastCodes }

// SRGBToHalves widens unorm8 to halves, through the curve in the channels that are curved.
func SRGBToHalves(curved [4]bool) Op {
	return srgbToHalves.with(newSRGBLanes(curved, 1/(255*12.92), 1.0/255))
}

// HalvesToSRGB is the reverse of [SRGBToHalves]. NaN gives 0.
func HalvesToSRGB(curved [4]bool) Op {
	// The line also makes the step from code 10 to 11, which lies just past the knee. So its
	// slope, nearly 255·12.92, takes the last half below that step to a tie that rounds down.
	const lastHalf = 1671.0 / (1 << 19)
	return halvesToSRGB.with(newSRGBLanes(curved, 10.5/lastHalf, 255))
}

var srgbToHalves = declareUnary("srgbToHalves", 64, 32, func(dst, src []byte, p *SRGBLanesParams) {
	for i, code := range src {
		light := srgbToLinear[code]
		if !p.isCurved(i) {
			light = math.Float32bits(float32(code) / 255)
		}
		put16(dst, i, NarrowToHalf(light))
	}
})

var halvesToSRGB = declareUnary("halvesToSRGB", 32, 64, func(dst, src []byte, p *SRGBLanesParams) {
	for i := range dst {
		if light := math.Float32frombits(WidenHalf(get16(src, i))); p.isCurved(i) {
			dst[i] = byte(srgbCode(light))
		} else {
			dst[i] = byte(toUnorm(light, 255))
		}
	}
})
