package picturefile

import (
	"encoding/binary"
	"math"
	"slices"
)

const iccHeaderSize = 132 // with the count of tags

// curve takes a code between 0 and 1 to linear light.
type curve func(float64) float64

func power(gamma float64) curve { return func(x float64) float64 { return math.Pow(x, gamma) } }

// parametric is ICC's most general formula, whose letters these are.
func parametric(g, a, b, c, d, e, f float64) curve {
	return func(x float64) float64 {
		if x < d {
			return c*x + f
		}
		return math.Pow(a*x+b, g) + e
	}
}

func nearSRGB(c curve) bool {
	const tolerance = 0.01 // a gamma of 2.2 is up to 0.0086 off
	srgb := parametric(2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045, 0, 0)
	for code := range 256 {
		x := float64(code) / 255
		if near := math.Abs(c(x)-srgb(x)) <= tolerance; !near {
			return false
		}
	}
	return true
}

// profileHasSRGBCurve is false for a profile that has tables in place of curves.
func profileHasSRGBCurve(profile []byte, gray bool) bool {
	tags := []string{"rTRC", "gTRC", "bTRC"}
	if gray {
		tags = []string{"kTRC"}
	}
	return !slices.ContainsFunc(tags, func(tag string) bool {
		c := readCurve(findTag(profile, tag))
		return c == nil || !nearSRGB(c)
	})
}

func findTag(profile []byte, tag string) []byte {
	const entrySize = 12
	count := binary.BigEndian.Uint32(profile[iccHeaderSize-4:])
	for entry := range slices.Chunk(section(profile, iccHeaderSize, entrySize*count), entrySize) {
		if len(entry) == entrySize && string(entry[:4]) == tag {
			return section(profile, binary.BigEndian.Uint32(entry[4:]), binary.BigEndian.Uint32(entry[8:]))
		}
	}
	return nil
}

// readCurve returns nil for a tag that is missing or damaged.
func readCurve(tag []byte) curve {
	if len(tag) < 12 {
		return nil
	}
	switch count, numbers := uint64(binary.BigEndian.Uint32(tag[8:])), tag[12:]; {
	case string(tag[:4]) == "para":
		return readFormula(binary.BigEndian.Uint16(tag[8:]), numbers)
	case string(tag[:4]) == "curv" && 2*count <= uint64(len(numbers)):
		return readTable(numbers[:2*count])
	}
	return nil
}

func readTable(table []byte) curve {
	entry := func(i int) float64 { return float64(binary.BigEndian.Uint16(table[2*i:])) }
	last := len(table)/2 - 1
	switch last {
	case -1:
		return power(1)
	case 0:
		return power(entry(0) / 256)
	}
	return func(x float64) float64 {
		i := min(int(x*float64(last)), last-1)
		return (entry(i) + (entry(i+1)-entry(i))*(x*float64(last)-float64(i))) / math.MaxUint16
	}
}

func readFormula(kind uint16, numbers []byte) curve {
	var p [7]float64
	for i := range min(len(p), len(numbers)/4) {
		p[i] = float64(int32(binary.BigEndian.Uint32(numbers[4*i:]))) / 65536
	}
	switch g, a, b, c := p[0], p[1], p[2], p[3]; kind {
	case 0:
		return power(g)
	case 1:
		return parametric(g, a, b, 0, -b/a, 0, 0)
	case 2:
		return parametric(g, a, b, 0, -b/a, c, c)
	case 3:
		return parametric(g, a, b, c, p[4], 0, 0)
	case 4:
		return parametric(g, a, b, c, p[4], p[5], p[6])
	}
	return nil
}
