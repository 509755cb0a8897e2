package scheme

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
)

// A float8 matrix without a scale that we know may be plain weights, or codes
// whose scale has another name or lies in another file. No list of names can tell,
// but the values do: a quantizer stretches the codes over the whole format, while
// plain weights are small.

// isUnscaledMatrix also takes fused experts, whose names end in "proj".
func isUnscaledMatrix(p *Part) bool {
	_, leaf := split(p.Name)
	return p.Role == Plain && IsFloat8(p.Format) && len(p.Shape) >= 2 && p.Size > 0 &&
		(strings.HasSuffix(leaf, "weight") || strings.HasSuffix(leaf, "proj"))
}

// refuseHiddenScales judges each network by itself, so that a plain one does not
// outvote a scaled one beside it.
func (m *Model) refuseHiddenScales(ctx context.Context) error {
	matrices := map[string][]*Part{}
	for _, shard := range m.Shards {
		for _, p := range shard.Parts {
			if isUnscaledMatrix(p) && p.Refusal == nil {
				matrices[shard.Network] = append(matrices[shard.Network], p)
			}
		}
	}
	if len(matrices) == 0 || m.isDeclared(DeclaredPlain) {
		return nil
	}
	for _, network := range matrices {
		if err := m.judgeUnscaled(ctx, network); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) judgeUnscaled(ctx context.Context, matrices []*Part) error {
	stretched := 0
	sample := make([]byte, sampleBytes)
	unexplained := map[string]*Part{} // by module
	for i, p := range matrices {
		if err := ctx.Err(); err != nil {
			return err
		}
		module, _ := split(p.Name)
		if _, known := unexplained[module]; !known {
			unexplained[module] = m.unexplainedIn(module)
		}
		if outvoted := 2*(i-stretched) >= len(matrices); outvoted && unexplained[module] == nil {
			continue
		}
		fills, err := fillsItsRange(ctx, p, sample)
		if err != nil {
			return err
		}
		if !fills {
			continue
		}
		stretched++
		if other := unexplained[module]; other != nil {
			p.Refusal = p.Errorf("it is ambiguous, since its values fill the range of %v as scaled codes do, and %q may be their scale: %w",
				p.Format, other.Name, advice.SayPlain)
		}
	}
	if 2*stretched <= len(matrices) {
		return nil
	}
	for _, p := range matrices {
		if p.Refusal == nil {
			p.Refusal = p.Errorf("it is ambiguous, since it has no scale that we know, yet most such matrices here "+
				"fill the range of %v as scaled codes do: %w", p.Format, advice.SayPlain)
		}
	}
	return nil
}

// unexplainedIn returns a tensor that a plain layer would not have, in or below
// the module or named after it, as "l_scale" is after "l.".
func (m *Model) unexplainedIn(module string) *Part {
	isUnexplained := func(p *Part) bool {
		_, leaf := split(p.Name)
		return p.Role == Plain && !isUnscaledMatrix(p) && leaf != "weight" && leaf != comfyTensor && !strings.HasSuffix(leaf, "bias")
	}
	for _, p := range m.under(module) {
		// Everything lies below the root, so only its own tensors count.
		if isUnexplained(p) && (module != "" || !strings.Contains(p.Name, ".")) {
			return p
		}
	}
	namesake := strings.TrimSuffix(module, ".") + "_"
	for _, p := range m.under(namesake) {
		if isUnexplained(p) && !strings.Contains(p.Name[len(namesake):], ".") {
			return p
		}
	}
	return nil
}

// A sample is a few runs, spread over the matrix.
const sampleRuns, sampleBytes = 4, 64 << 10

// fillsItsRange reports whether a sample of p reaches a quarter of its format's
// largest value.
func fillsItsRange(ctx context.Context, p *Part, sample []byte) (bool, error) {
	large, err := largeCodes(p.Format)
	if err != nil {
		return false, err
	}
	runs, run := int64(sampleRuns), sample[:sampleBytes/sampleRuns]
	size := p.Values().Span()
	if size <= sampleBytes {
		runs, run = 1, sample[:size]
	}
	for i := range runs {
		if err := p.Read(ctx, run, size/runs*i); err != nil {
			return false, err
		}
		for _, code := range run {
			if large[code] {
				return true, nil
			}
		}
	}
	return false, nil
}

// largeCodes marks the finite codes of a float8 format from a quarter of its
// largest value on.
func largeCodes(f codec.Format) (large [256]bool, err error) {
	var codes [256]byte
	var values [256]float64
	for i := range codes {
		codes[i] = byte(i)
	}
	if _, err := codec.Decode(values[:], codes[:], f); err != nil {
		return large, fmt.Errorf("cannot sample %v: %w", f, err)
	}
	var largest float64
	for _, value := range values {
		if value > largest && !math.IsInf(value, 0) {
			largest = value
		}
	}
	for code, value := range values {
		large[code] = math.Abs(value) >= largest/4 && math.Abs(value) <= largest
	}
	return large, nil
}
