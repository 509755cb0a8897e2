package checkpoint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/npy"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

// result is a tensor of the output.
type result struct {
	step     step
	name     string
	format   codec.Format // zero for a type that is only copied
	shape    tensor.Shape
	content  scheme.Content // of what Quantize makes
	position int64
}

func (r *result) isScale() bool { return r.content == scheme.WrittenScales }

func (r *result) typeName() string {
	if r.format == 0 {
		return r.step.Type()
	}
	return r.format.String()
}

func (r *result) size() int64 {
	if r.format == 0 {
		return r.step.Size
	}
	return r.shape.Elements() * int64(r.format.Bits()) / 8
}

func (p *Plan) results(s step) []result {
	r := result{step: s, name: s.Name, format: cmp.Or(s.to, p.options.To), shape: s.Shape}
	switch s.action {
	case Drop:
		return nil
	case Copy, Double:
		r.format = s.Format.LittleEndian()
	case Dequantize:
		r.name, r.shape = s.Weight.Name, s.Weight.Values.Shape
	case Quantize:
		return quantizedResults(s)
	}
	return []result{r}
}

// quantizedResults returns codes and scales: the tensor's, or those of each piece.
func quantizedResults(s step) (results []result) {
	pieces := s.choice.pieces
	if pieces == nil {
		pieces = []*scheme.Part{s.Part}
	}
	for _, s.Part = range pieces {
		for _, t := range s.choice.target.Tensors(meantName(s.Part), valuesOf(s.Part).Shape, s.choice.scale) {
			results = append(results, result{step: s, name: t.Name, format: t.Format, shape: t.Shape, content: t.Content})
		}
	}
	return results
}

// keepsName reports whether a tensor has this name, and still has once all scales are replaced.
func (m *model) keepsName(name string) bool {
	p := m.Find(name)
	return p != nil && p.Role == scheme.Plain
}

// layout is where everything lies in an output file. It is worked out again
// for writing, since all shards' layouts together would be large.
type layout struct {
	header  []byte
	results []result // in the order of their data
	size    int64
}

func (p *Plan) errCopiedBlocks(part *scheme.Part) error {
	remedy := advice.DecodeBlocks
	if p.options.To != 0 && len(p.options.Keep) > 0 {
		remedy = advice.CorrectKeep
	}
	return fmt.Errorf("tensor %q: %s has no type for %s, so it must be decoded: %w", part.Name, p.container, part.Type(), remedy)
}

func (p *Plan) layOut(sh *shard) (*layout, error) {
	l := &layout{results: make([]result, 0, len(sh.steps))}
	for _, s := range sh.steps {
		for _, r := range p.results(s) {
			if s.action == Quantize && r.name != s.Name && sh.model.keepsName(r.name) {
				return nil, fmt.Errorf("tensor %q: quantizing it needs the name of the tensor %q: %w", s.Name, r.name, advice.KeepTensor)
			}
			if s.action == Copy && s.Role == scheme.Quantized && s.Weight.Values.Blocks.Format != 0 {
				return nil, p.errCopiedBlocks(s.Part)
			}
			if other := sh.uncast[s.Part]; other != nil && p.container != tensor.NPZ {
				return nil, fmt.Errorf("array %q: %w, or write .npz, which copies it", s.Name, other.Reason)
			}
			l.results = append(l.results, r)
		}
	}
	return l, l.place(p.container, sh.metadata, sh.uncast)
}

// place gives the results their positions in a file of the given kind.
func (l *layout) place(kind tensor.Kind, metadata map[string]string, uncast map[*scheme.Part]*npy.Other) error {
	if kind == tensor.Safetensors {
		return l.asSafetensors(metadata)
	}
	if kind == tensor.NPY && len(l.results) != 1 {
		return fmt.Errorf("an npy file holds one array, not %d: write .npz or .safetensors", len(l.results))
	}
	return l.asArrays(uncast, kind == tensor.NPZ)
}

func (l *layout) asSafetensors(metadata map[string]string) (err error) {
	h := safetensors.Header{Metadata: metadata, Tensors: make([]safetensors.Tensor, len(l.results))}
	for i, r := range l.results {
		dtype, ok := safetensors.DTypeOf(r.format)
		switch {
		case r.format == 0:
			dtype = safetensors.DType(r.step.Opaque)
		case !ok && (r.format.Size() == 0 || r.format.Size() == 3):
			return fmt.Errorf("tensor %q: safetensors has no type for %v: convert to a wider integer", r.name, r.format)
		case !ok:
			return fmt.Errorf("tensor %q: safetensors has no type for %v: write .npz", r.name, r.format)
		}
		h.Tensors[i] = safetensors.Tensor{Name: r.name, DType: dtype, Shape: r.shape}
	}
	if l.header, err = h.Layout(); err != nil {
		return err
	}
	l.size = int64(len(l.header))
	slices.SortFunc(h.Tensors, func(a, b safetensors.Tensor) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(l.results, func(a, b result) int { return cmp.Compare(a.name, b.name) })
	for i, t := range h.Tensors {
		l.results[i].position, l.size = t.Offset, l.size+t.Size
	}
	slices.SortStableFunc(l.results, func(a, b result) int { return cmp.Compare(a.position, b.position) })
	return nil
}

// asArrays lays out the one array of an npy file, or checks and measures an archive.
func (l *layout) asArrays(uncast map[*scheme.Part]*npy.Other, archive bool) (err error) {
	names := make([]string, len(l.results))
	for i := range l.results {
		r := &l.results[i]
		switch {
		case uncast[r.step.Part] != nil:
			l.header = nil // it is copied with the data
		case r.format.Size() == 0 && (r.format == 0 || r.format.IsFloat()): // package npy refuses packed integers
			return fmt.Errorf("tensor %q: npy has no type for %s: write .safetensors", r.name, r.typeName())
		default:
			if l.header, err = npy.AppendHeader(nil, r.format, r.shape); err != nil {
				return fmt.Errorf("tensor %q: %w", r.name, err)
			}
		}
		if err := npy.CheckName(r.name); archive && err != nil {
			return err
		}
		names[i], r.position = r.name, int64(len(l.header))
		l.size += r.position + r.size()
	}
	if archive {
		l.size = npy.ArchiveSize(names, l.size)
	}
	return nil
}
