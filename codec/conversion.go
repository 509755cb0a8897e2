package codec

import (
	"cmp"
	"fmt"
	"math"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/elementplan"
	"github.com/bufcast/bufcast/internal/engine"
)

// conversion is all that decides a plan.
type conversion struct {
	to, from Format
	option   Option
	manner
}

// manner is apart because Go keeps only structs of up to four fields in registers.
type manner struct {
	tier asm.Tier
	job  job
}

var plans engine.Cache

func newConversion(to, from Format, opts []Option) (conversion, error) {
	option, err := combine(opts)
	if err == nil {
		err = cmp.Or(checkPair(to, from), option.check(to, from))
	}
	return conversion{to: to, from: from, option: option, manner: manner{tier: asm.Best()}}, err
}

func checkPair(to, from Format) error {
	switch {
	case !to.valid() || !from.valid():
		return fmt.Errorf("cannot convert %v to %v: not an element format", from, to)
	case to.is(classComplex) != from.is(classComplex):
		return fmt.Errorf("cannot convert %v to %v: complex numbers convert only to complex numbers", from, to)
	case to == E8M0 && from != E8M0:
		return fmt.Errorf("cannot convert %v to %v: it has no zero and no sign, so it is only read", from, to)
	}
	return nil
}

func (c conversion) key() uint64 {
	return uint64(c.to) | uint64(c.from)<<8 | uint64(c.option)<<16 | uint64(c.tier)<<24 | uint64(c.job)<<32
}

func (c conversion) keptPlan() *engine.Plan {
	if p := plans.Find(c.key()); p != nil {
		return p
	}
	p := new(engine.Plan)
	c.buildAndKeep(p)
	return p
}

func (c conversion) buildAndKeep(p *engine.Plan) {
	c.build(p)
	plans.Add(c.key(), p)
}

// run is Plan.Run with the plan of c.
func (c conversion) run(dst, src []byte, n int) int {
	job := engine.Job{Width: n, Height: 1}
	job.Dst[0].Bytes, job.Src[0].Bytes = dst, src
	return c.runJob(&job)
}

// runJob is Plan.RunJob with the plan of c. For magnitudeJob it returns the bits that were found.
func (c conversion) runJob(job *engine.Job) int {
	if p := plans.Find(c.key()); p != nil {
		return c.runJobWith(p, job)
	}
	return c.runJobUncached(job)
}

// runJobUncached is apart so that only it pays for a plan on the stack.
//
//go:noinline
func (c conversion) runJobUncached(job *engine.Job) int {
	var p engine.Plan
	c.buildAndKeep(&p)
	return c.runJobWith(&p, job)
}

func (c conversion) runJobWith(p *engine.Plan, job *engine.Job) int {
	if c.job == magnitudeJob {
		return int(p.Scan(job.Src[0].Bytes, job.Width))
	}
	return p.RunJob(job)
}

// measure returns the elements in src, and dst cut to what they need.
func (c conversion) measure(dst, src []byte) (int, []byte, error) {
	to, from := c.to.side(dst), c.from.side(src)
	n, size, err := elementplan.Fit(to, from)
	if err == nil {
		_, err = elementplan.InPlace(dst[:size], src, to.Bits == from.Bits)
	}
	return n, dst[:size], err
}

// convert uses p, or finds the plan if p is nil.
func (c conversion) convert(p *engine.Plan, dst, src []byte) (int, error) {
	n, dst, err := c.measure(dst, src)
	if err != nil {
		return 0, err
	}
	var done int
	if p != nil {
		done = p.Run(dst, src, n)
	} else {
		done = c.run(dst, src, n)
	}
	if done < n {
		return done, &RangeError{done, c.rejectedValue(src, done), c.to}
	}
	return n, nil
}

// rejectedValue returns element i, or the part of it that overflows.
func (c conversion) rejectedValue(src []byte, i int) float64 {
	if !c.from.is(classComplex) {
		return c.from.valueAt(src, i)
	}
	if re := c.from.part().valueAt(src, 2*i); math.Abs(re) <= math.MaxFloat64 && !fits(F32, re) {
		return re
	}
	return c.from.part().valueAt(src, 2*i+1)
}

// valueAt returns element i of src, which has a real format.
func (f Format) valueAt(src []byte, i int) float64 {
	var values [2]float64
	perUnit, unit := 1, f.Size()
	if f == E2M1 {
		perUnit, unit = 2, 1
	}
	conversion{to: F64.NativeEndian(), from: f}.run(bytesOf(values[:]), src[i/perUnit*unit:], perUnit)
	return values[i%perUnit]
}
