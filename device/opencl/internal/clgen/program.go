// Package clgen writes a plan as an OpenCL C program.
package clgen

import (
	_ "embed" // for the OpenCL C sources
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Entry names the program's kernel. entry.cl describes its arguments.
const Entry = "convert_group"

var (
	//go:embed forms/common.cl
	commonSource string
	//go:embed forms/floats.cl
	floatsSource string
	//go:embed forms/integers.cl
	integersSource string
	//go:embed forms/pixels.cl
	pixelsSource string
	//go:embed forms/recode.cl
	recodeSource string
	//go:embed forms/scales.cl
	scalesSource string
	//go:embed entry.cl
	entrySource string

	formsSource = floatsSource + integersSource + pixelsSource + recodeSource + scalesSource
)

// Program is the source for a plan, and what a host must know to run it.
type Program struct {
	Shape
	Source string
	// Needs holds, for each feature that a device must have, a step that needs it.
	Needs map[Feature]*kernel.Kernel
}

// Shape is how a program walks its buffers.
type Shape struct {
	DstBits, SrcBits int  // of an element
	Group            int  // elements for a work item, which make whole words
	Rejects          bool // whether it may stop at an element
	Terms, TermBits  int  // that it reads for each element: none, a scale, or all of engine.Scales
}

// Feature is arithmetic that OpenCL leaves optional.
type Feature string

// The features, named for messages.
const (
	Subnormals    Feature = "subnormal floats"
	ExactDivision Feature = "correctly rounded division"
	Doubles       Feature = "float64"
)

var needs = map[string][]Feature{
	"luma":          {Subnormals},
	"multiplyAlpha": {Subnormals},
	"divideAlpha":   {Subnormals, ExactDivision},

	"dequantizeDoubles": {Doubles},
	"quantizeDoubles":   {Doubles},
}

// Generate returns the program for a plan of one source, perhaps with scales, and one destination.
func Generate(plan *engine.Plan) (Program, error) {
	shape, err := shapeOf(plan)
	if err != nil {
		return Program{}, err
	}
	p := Program{Shape: shape, Needs: map[Feature]*kernel.Kernel{}}
	w := stepWriter{group: p.Group}
	for i, step := range plan.Steps() {
		if !w.step(i, step.Op, step.Operands()) {
			return Program{}, fmt.Errorf("step %v has no OpenCL form", step.Kernel)
		}
		for _, feature := range needs[step.Kernel.String()] {
			p.Needs[feature] = step.Kernel
		}
	}

	var source strings.Builder
	fmt.Fprintf(&source, "#define GROUP %d\n#define DST_BITS %d\n#define SRC_BITS %d\n", p.Group, p.DstBits, p.SrcBits)
	if p.Rejects {
		source.WriteString("#define REJECTS\n")
	}
	if p.Terms > 0 {
		source.WriteString("#define SCALED\n")
	}
	term := "uint"
	if p.TermBits == 64 {
		term = "ulong"
		source.WriteString("#define DOUBLES\n")
	}
	fmt.Fprintf(&source, "#define TERM %s\n#define TERMS %d\n", term, max(p.Terms, 1))
	if slices.ContainsFunc(plan.Steps(), usesSRGB) {
		toLinear, fromLinear := kernel.SRGBTables()
		fmt.Fprintf(&source, "#define SRGB_TABLES\n__constant uint srgbToLinear[] = %s;\n__constant uint linearToSRGB[] = %s;\n",
			list(toLinear), list(fromLinear))
	}
	fmt.Fprintf(&source, stepsFrame, paramsTypes()+commonSource+formsSource, &w.constants, &w.body, entrySource)
	p.Source = source.String()
	return p, nil
}

func shapeOf(plan *engine.Plan) (Shape, error) {
	s := Shape{Group: 4}
	for _, step := range plan.Steps() {
		operands := step.Operands()
		s.Rejects = s.Rejects || !operands[0].Output
		for _, o := range operands {
			switch {
			case isTerm(step.Kernel, o):
				s.Terms, s.TermBits = max(s.Terms, o.Plane), max(o.Bits, 32)
				continue
			case o.Plane > 0:
				return Shape{}, fmt.Errorf("step %v works on several planes, which have no OpenCL form", step.Kernel)
			case o.Plane == 0 && o.Output:
				s.DstBits = o.Bits
			case o.Plane == 0:
				s.SrcBits = o.Bits
			}
			for s.Group*o.Bits%32 != 0 {
				s.Group *= 2
			}
		}
	}
	return s, nil
}

const stepsFrame = `%s
%s
// steps returns how many elements lie before the first one that is rejected.
__attribute__((always_inline)) FORM int steps(uint *out, const uint *in, const TERM *terms, bool keepsInf) {
	int accepted = GROUP;
%s	return accepted;
}

%s`

func usesSRGB(s engine.Step) bool {
	return strings.Contains(strings.ToLower(s.Kernel.String()), "srgb")
}
