package opencl

import (
	"fmt"

	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/device/opencl/internal/clgen"
	"github.com/bufcast/bufcast/internal/engine"
)

// compiled is a plan compiled for a queue's device.
type compiled struct {
	clgen.Shape
	handle cl.Kernel
	// workGroup is fixed, because some drivers compile again for each size.
	workGroup int
}

// compile builds a plan on its first use. The caller holds q.mu.
func (q *Queue) compile(plan *engine.Plan) (*compiled, error) {
	if k := q.kernels[plan]; k != nil {
		return k, nil
	}
	program, err := clgen.Generate(plan)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; use device.CPU", ErrInexact, err)
	}
	options, err := q.info.buildOptions(program)
	if err != nil {
		return nil, err
	}
	k := &compiled{Shape: program.Shape}
	cl.KeepSignals(func() { k.handle, err = q.build(program.Source, options) })
	if err != nil {
		return nil, err
	}
	limits := cl.Info[cl.Kernel]{Of: k.handle, Get: func(k cl.Kernel, name uint32, room uintptr, value []byte, size *uintptr) cl.Status {
		return cl.API.GetKernelWorkGroupInfo(k, q.info.id, name, room, value, size)
	}}
	const preferredWorkGroup = 128
	k.workGroup = int(min(max(limits.Number(cl.KernelWorkGroupSize), 1), preferredWorkGroup))
	q.kernels[plan] = k
	return k, nil
}

func (d Info) buildOptions(program clgen.Program) (string, error) {
	for _, f := range []struct {
		feature clgen.Feature
		present bool
	}{{clgen.Subnormals, d.Subnormals}, {clgen.ExactDivision, d.ExactDivision}, {clgen.Doubles, d.Doubles}} {
		if step, needed := program.Needs[f.feature]; needed && !f.present {
			return "", fmt.Errorf("%w: %v lacks %s, which step %v needs; use device.CPU for this conversion", ErrInexact, d, f.feature, step)
		}
	}
	// Without -w, drivers print a count of warnings to standard error.
	options := "-cl-std=CL1.2 -w"
	if _, needed := program.Needs[clgen.ExactDivision]; needed {
		options += " -cl-fp32-correctly-rounded-divide-sqrt"
	}
	return options, nil
}

func (q *Queue) build(source, options string) (cl.Kernel, error) {
	var status cl.Status
	text, length := &[]byte(source)[0], uintptr(len(source))
	program := cl.API.CreateProgramWithSource(q.context, 1, &text, &length, &status)
	if status != cl.Success {
		return 0, status.Err("loading a kernel's source")
	}
	defer cl.API.ReleaseProgram(program) // the kernel keeps it
	id := q.info.id
	if err := cl.API.BuildProgram(program, 1, &id, options, 0, 0).Err("compiling for " + q.info.String()); err != nil {
		log := cl.Info[cl.Program]{Of: program, Get: func(p cl.Program, name uint32, room uintptr, value []byte, size *uintptr) cl.Status {
			return cl.API.GetProgramBuildInfo(p, id, name, room, value, size)
		}}
		return 0, fmt.Errorf("%w\n%s", err, log.Text(cl.ProgramBuildLog))
	}
	handle := cl.API.CreateKernel(program, clgen.Entry, &status)
	return handle, status.Err("making a kernel")
}
