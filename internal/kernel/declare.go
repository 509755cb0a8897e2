package kernel

import "reflect"

// declared is a kernel whose parameters are a P.
type declared[P any] struct{ *Kernel }

// none is the parameters of a kernel that needs none.
type none struct{}

func (k declared[P]) with(p P) Op { return Op{k.Kernel, Params(&p)} }

// withoutParams returns the constructor of a kernel that takes no parameters.
func withoutParams(k declared[none]) func() Op { return func() Op { return k.with(none{}) } }

// declare adds a kernel to [All], given the bits of a lane in each operand.
func declare[P any](name string, outputs, inputs []int, portable func(*Call, *P)) declared[P] {
	return register[P](name, outputs, inputs, func(c *Call, p Params) uint32 {
		portable(c, (*P)(p))
		return 0
	})
}

// declareUnary is declare for one output and one input.
func declareUnary[P any](name string, dstBits, srcBits int, portable func(dst, src []byte, p *P)) declared[P] {
	return declare(name, []int{dstBits}, []int{srcBits}, func(c *Call, p *P) { portable(c.Operand[0], c.Operand[1], p) })
}

// declareBinary is declare for one output and two inputs.
func declareBinary[P any](name string, dstBits, aBits, bBits int, portable func(dst, a, b []byte, p *P)) declared[P] {
	return declare(name, []int{dstBits}, []int{aBits, bBits}, func(c *Call, p *P) { portable(c.Operand[0], c.Operand[1], c.Operand[2], p) })
}

// declareScan is declare for a kernel that writes nothing and returns a number.
func declareScan[P any](name string, srcBits int, portable func(src []byte, p *P) uint32) declared[P] {
	return register[P](name, nil, []int{srcBits}, func(c *Call, p Params) uint32 { return portable(c.Operand[0], (*P)(p)) })
}

func register[P any](name string, outputs, inputs []int, portable Form) declared[P] {
	k := &Kernel{name: name, outputs: len(outputs), laneBits: append(outputs, inputs...), params: reflect.TypeFor[P]()}
	for tier := range k.forms {
		k.forms[tier] = portable
	}
	all = append(all, k)
	return declared[P]{k}
}
