// Package pixelplan turns pixel conversions into plans of kernels.
//
// [Request] builds the whole plans of package pixel. [Convert], [Decode] and
// [Encode] add steps to a plan of the caller's.
package pixelplan

import (
	"slices"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// Task is a kind of request.
type Task uint8

// The tasks, with the formats that each takes.
const (
	TaskConvert      Task = iota // one to one, by the rules
	TaskSwizzle                  // one to one, by Request.Swizzle
	TaskSplit                    // one to a plane for each channel
	TaskMerge                    // the reverse
	TaskWriteStencil             // a depth-stencil format and a plane, to the former
)

// Curve is the caller's choice about sRGB.
type Curve uint8

// The choices, which have the values of pixel's options.
const (
	CurveUnstated Curve = iota
	ApplyCurve
	KeepEncoding
)

// Request is everything that a plan depends on. Unused formats are zero.
type Request struct {
	Task     Task
	Curve    Curve
	To, From [engine.MaxPlanes]pixelfmt.Format
	Swizzle  [4]pixelfmt.Source
}

// Plan returns the plan that carries out q on the best tier, which is shared.
func (q Request) Plan() (*engine.Plan, error) {
	type outcome struct {
		plan engine.Plan
		err  error
	}
	cached := engine.Cached(q, func(q Request) *outcome {
		o := new(outcome)
		o.err = q.build(&o.plan)
		return o
	})
	return &cached.plan, cached.err
}

func (q *Request) build(p *engine.Plan) (err error) {
	var in, out [engine.MaxPlanes]engine.Buffer
	for _, f := range slices.Concat(inUse(q.To), inUse(q.From)) {
		if err := f.Check(); err != nil {
			return err
		}
	}
	for i, f := range inUse(q.From) {
		in[i] = p.Source(8 * f.Layout().Size)
	}
	switch q.Task {
	case TaskConvert:
		out[0], err = Convert(p, in[0], q.To[0], q.From[0], q.Curve)
	case TaskSwizzle:
		out[0], err = q.swizzle(p, in[0])
	case TaskSplit:
		out, err = q.split(p, in[0])
	case TaskMerge:
		out[0], err = q.merge(p, in)
	case TaskWriteStencil:
		out[0], err = q.writeStencil(p, in)
	}
	if err != nil {
		return err
	}
	p.Tier = asm.Best()
	p.Finish(out[:len(inUse(q.To))]...)
	return nil
}

// inUse returns the formats before the zeros. The first counts even if it is not set.
func inUse(formats [engine.MaxPlanes]pixelfmt.Format) []pixelfmt.Format {
	return formats[:max(slices.Index(append(formats[:], 0), 0), 1)]
}
