package tensorize

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/kernel"
)

// normalization makes (c/divisor − mean)/deviation of a code c.
type normalization struct {
	divisor float32
	moments [3]kernel.Moments
	// negative holds the signs of the means, so that −0 and 0 get different plans.
	negative [3]bool
}

var (
	unitMoments = [3]kernel.Moments{{Deviation: 1}, {Deviation: 1}, {Deviation: 1}}
	divisors    = [...]float32{ZeroToOne: 255, ZeroTo255: 1, MinusOneToOne: 127.5}
)

func (s *Spec) hasMoments() bool { return s.Mean != [3]float32{} || s.Std != [3]float32{} }

// checkCodes is for uint8 without a Scale, which holds unorm8, from 0 to 1.
func (s *Spec) checkCodes() (normalization, error) {
	if s.hasMoments() || s.Range != 0 && s.Range != ZeroTo255 {
		return normalization{}, errors.New("a tensor of bytes holds the codes from 0 to 255: leave out Range, Mean and Std, give a Scale, or use floats")
	}
	return normalization{divisor: 255, moments: unitMoments}, nil
}

// checkNormalization is for floats and quantized bytes.
func (s *Spec) checkNormalization() (normalization, error) {
	n := normalization{divisor: divisors[cmp.Or(s.Range, ZeroToOne)], moments: unitMoments}
	switch {
	case s.Range == MinusOneToOne && s.hasMoments():
		return n, errors.New("MinusOneToOne is a mean and a deviation already: leave it out, or Mean and Std")
	case s.Channels == Gray && (!isOneValue(s.Mean) || !isOneValue(s.Std)):
		return n, errors.New("a Gray tensor has one channel, but Mean or Std has different values: give one of each")
	}
	for i := range colours[s.Channels] {
		m := &n.moments[i]
		m.Mean = s.Mean[i]
		if s.Range == MinusOneToOne {
			m.Mean = 1
		}
		n.negative[i] = math.Signbit(float64(m.Mean))
		if s.Std != [3]float32{} {
			m.Deviation = s.Std[i]
		}
		if !isFinite(m.Mean) || !isFinite(m.Deviation) || m.Deviation <= 0 {
			return n, fmt.Errorf("channel %d has Mean %v and Std %v: give a finite mean and a positive deviation for each channel", i, m.Mean, m.Deviation)
		}
	}
	return n, nil
}

// quantization makes round(x/scale) + zero of a normalized x. The zero value is none.
type quantization struct {
	integer kernel.Integer
	scale   float32
	zero    int
}

func (s *Spec) checkQuantization(element codec.Format) (quantization, error) {
	q := quantization{kernel.Integer{Bits: 8, Signed: element == codec.I8}, s.Scale, s.ZeroPoint}
	switch {
	case s.Scale == 0 && s.ZeroPoint == 0 && element != codec.I8:
		return quantization{}, nil
	case element.IsFloat():
		return q, fmt.Errorf("a tensor of %s is not quantized: leave out Scale and ZeroPoint, or use int8 or uint8", element)
	case !isFinite(s.Scale) || s.Scale <= 0:
		return q, fmt.Errorf("the Scale is %v: a quantized tensor needs the positive one that its model states", s.Scale)
	case s.ZeroPoint < int(q.integer.Min()) || s.ZeroPoint > int(q.integer.Max()):
		return q, fmt.Errorf("the ZeroPoint is %d: a tensor of %s takes one from %d to %d", s.ZeroPoint, element, q.integer.Min(), q.integer.Max())
	}
	return q, nil
}

func isOneValue(v [3]float32) bool { return v[1] == v[2] && (v[1] == 0 || v[1] == v[0]) }

func isFinite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
