package pixelplan

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// NoCurveError says that ApplyCurve was given where nothing tells which side is
// sRGB and which is linear light.
type NoCurveError struct{ Formats [2]string }

func (e *NoCurveError) Error() string {
	return fmt.Sprintf("ApplyCurve cannot tell which of %s and %s holds sRGB and which linear light: "+
		"it needs an sRGB format, or colours in floats on one side and in a normalized format or YUV on the other", e.Formats[0], e.Formats[1])
}

// checkCurveIsStated refuses the one kind of pair that has no default.
func checkCurveIsStated(dst, src *pixelfmt.Layout, curve Curve) error {
	if curve == CurveUnstated && dst.SRGB != src.SRGB && dst.IsNormalized() && src.IsNormalized() {
		return fmt.Errorf("%s to %s needs a choice: KeepEncoding copies the codes, and ApplyCurve converts between sRGB and linear light",
			src.Name, dst.Name)
	}
	return nil
}

// labelSRGB gives ApplyCurve its meaning where neither side is labelled sRGB:
// it labels the normalized side, if the other holds floats. The layouts must be
// copies of the table's.
func labelSRGB(dst, src *pixelfmt.Layout, curve Curve) error {
	switch {
	case curve != ApplyCurve || dst.SRGB || src.SRGB:
	case holdsCodes(dst) && HoldsLight(src):
		dst.SRGB = true
	case holdsCodes(src) && HoldsLight(dst):
		src.SRGB = true
	default:
		return &NoCurveError{[2]string{src.Name, dst.Name}}
	}
	return nil
}

// labelPlane is [labelSRGB] for the plane that holds field i of whole. It reports
// whether whole counts as sRGB. Alpha beside colour stays linear in any plane.
func labelPlane(plane *pixelfmt.Layout, whole pixelfmt.Layout, i int, curve Curve) (wholeIsSRGB bool, err error) {
	if whole.Fields()[i].Role != pixelfmt.Alpha || !hasColour(&whole) {
		err = labelSRGB(plane, &whole, curve)
	}
	return whole.SRGB, err
}

// HoldsLight reports whether l has colours in floats, which can be linear light.
func HoldsLight(l *pixelfmt.Layout) bool { return hasColour(l) && !l.IsNormalized() && !l.IsInteger() }

func holdsCodes(l *pixelfmt.Layout) bool { return hasColour(l) && l.IsNormalized() }

// hasColour reports whether l holds more than alpha, or depth and stencil.
func hasColour(l *pixelfmt.Layout) bool { return l.Has(pixelfmt.Red) || takesLuma(l) }

func isCurved(l *pixelfmt.Layout, f pixelfmt.Field, curve bool) bool {
	return curve && l.SRGB && f.Role != pixelfmt.Alpha
}

// hasCurveTable reports whether the codes of f go through the curve by table.
func hasCurveTable(f pixelfmt.Field) bool { return f.SameType(unorm8) }

// ThroughCurve passes planes of R, G and B through a kernel of the curve. A gray
// stays one buffer.
func ThroughCurve(p *engine.Plan, op kernel.Op, rgb []engine.Buffer) (out []engine.Buffer) {
	for i, plane := range rgb {
		if i > 0 && plane == rgb[i-1] {
			out = append(out, out[i-1])
		} else {
			out = append(out, p.Apply(op, plane))
		}
	}
	return out
}
