package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// Difference is how a tensor differs between two checkpoints, A and B.
type Difference struct {
	// Name starts with the sub-folder, if the tensor is in one.
	Name string
	// Problem says why there are no figures, such as "only in A".
	Problem string
	// MaxError is the largest difference between two finite elements.
	MaxError float64
	// RelativeRMS is the RMS of those differences over the RMS of A. It is
	// infinite if A is all zeros and B is not.
	RelativeRMS float64
	// NonFinite counts the places where a NaN or an infinity meets another value.
	NonFinite int64
}

// Same reports whether the tensor has the same values in both.
func (d Difference) Same() bool { return d.Problem == "" && d.MaxError == 0 && d.NonFinite == 0 }

// Within reports whether the tensor is in both with one shape, has no NaN or infinity
// against another value, and has a relative RMS error of at most tolerance.
func (d Difference) Within(tolerance float64) bool {
	return d.Same() || d.Problem == "" && d.NonFinite == 0 && tolerance > 0 && d.RelativeRMS <= tolerance
}

// Diff compares two checkpoints by value, with their scales applied. It returns
// a Difference for each tensor of either, the worst first. The scales of
// activations count as tensors where both are quantized.
func Diff(ctx context.Context, a, b *Checkpoint, cpu device.CPU) ([]Difference, error) {
	if err := cmp.Or(a.refusal(), b.refusal(), checkFrom(a, b), checkScheme(a, b)); err != nil {
		return nil, err
	}
	first, second := a.values(), b.values()
	dropUnusedScales(first, second)
	dropUnusedScales(second, first)
	if len(first) == 1 && len(second) == 1 && (a.sources[0].isNameless || b.sources[0].isNameless) {
		// An npy array has only its file's name, and so has a tensor that PyTorch saved alone.
		second = map[string]*scheme.Part{slices.Collect(maps.Keys(first))[0]: slices.Collect(maps.Values(second))[0]}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(first)), maps.Keys(second))
	slices.Sort(names)
	names = slices.Compact(names)

	differences, distances := make([]Difference, len(names)), make([]data.Distance, len(names))
	defer a.pool.cache.start()()
	defer b.pool.cache.start()()
	runner := data.NewRunner(cpu, false)
	err := runner.Run(ctx, func(yield func(data.Task) bool) {
		for i, name := range names {
			differences[i] = Difference{Name: name, Problem: mismatch(first[name], second[name])}
			if differences[i].Problem != "" {
				continue
			}
			for task := range runner.Compare(&distances[i], valuesOf(first[name]), valuesOf(second[name])) {
				if !yield(task) {
					return
				}
			}
		}
	})
	if err := cmp.Or(checkUnchanged(a.files), checkUnchanged(b.files), err); err != nil {
		return nil, err
	}
	for i, distance := range distances {
		differences[i].fill(distance, first[names[i]])
	}
	slices.SortStableFunc(differences, func(x, y Difference) int {
		return cmp.Or(cmp.Compare(min(len(y.Problem), 1), min(len(x.Problem), 1)), cmp.Compare(y.NonFinite, x.NonFinite),
			cmp.Compare(y.RelativeRMS, x.RelativeRMS), cmp.Compare(y.MaxError, x.MaxError))
	})
	return differences, nil
}

func (d *Difference) fill(distance data.Distance, p *scheme.Part) {
	d.NonFinite = distance.NonFiniteMismatch
	switch {
	case distance.Largest == 0:
	case isOpaque(p):
		d.Problem = "its " + p.Opaque + " bytes differ"
	case math.IsInf(distance.Error, 0):
		d.MaxError, d.RelativeRMS = distance.Largest, distance.Error
	default:
		d.MaxError, d.RelativeRMS = distance.Largest, distance.Error/distance.Reference
	}
}

// dropUnusedScales takes out the activation scales that other lacks only because it
// is not quantized there.
func dropUnusedScales(parts, other map[string]*scheme.Part) {
	isQuantized := func(p *scheme.Part) bool { return p != nil && p.Role == scheme.Quantized }
	someQuantized := false
	for _, p := range other {
		someQuantized = someQuantized || isQuantized(p)
	}
	maps.DeleteFunc(parts, func(name string, p *scheme.Part) bool {
		if p.Role != scheme.ActivationScale || other[name] != nil {
			return false
		}
		folder := strings.TrimSuffix(name, p.Name)
		return !someQuantized || p.Weight != nil && !isQuantized(other[folder+p.Weight.Name])
	})
}

// values returns the tensors to compare, by name.
func (c *Checkpoint) values() map[string]*scheme.Part {
	parts := map[string]*scheme.Part{}
	c.eachNamed(func(name string, found located) { parts[name] = found.Part })
	return parts
}

// isOpaque reports whether only the bytes of p are known, and not its values.
func isOpaque(p *scheme.Part) bool { return p.Format == 0 && p.Role != scheme.Quantized }

func valuesOf(p *scheme.Part) data.Values {
	switch {
	case p.Role == scheme.Quantized:
		return p.Weight.Values
	case isOpaque(p):
		return p.Bytes()
	}
	return p.Values()
}

// mismatch says why two tensors cannot be compared, or "" if they can.
func mismatch(a, b *scheme.Part) string {
	switch {
	case b == nil:
		return "only in A"
	case a == nil:
		return "only in B"
	}
	x, y := valuesOf(a), valuesOf(b)
	switch {
	case (isOpaque(a) || isOpaque(b)) && a.Type() != b.Type(), x.IsComplex() != y.IsComplex():
		return fmt.Sprintf("the types %s and %s cannot be compared", a.Type(), b.Type())
	case !x.Shape.Equal(y.Shape):
		return fmt.Sprintf("the shapes differ: %v and %v", x.Shape, y.Shape)
	}
	return ""
}
