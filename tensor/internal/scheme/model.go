// Package scheme recognises quantized weights and their scales among a model's
// tensors, and refuses those that it cannot be sure of.
package scheme

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/internal/data"
)

// Role is what a stored tensor is for.
type Role uint8

// The roles.
const (
	Plain           Role = iota // it means what it holds
	Quantized                   // the codes of a Weight
	WeightScale                 // a scale of a Weight
	ActivationScale             // a scale that only inference uses
	Marker                      // it says that weights are quantized
)

// Part is a stored tensor and its meaning.
type Part struct {
	data.Stored
	Role Role
	// Weight is what the tensor belongs to, or nil if it is plain or concerns
	// the whole model.
	Weight *Weight
	// Refusal says why the tensor cannot be converted.
	Refusal error
}

// Weight is a quantized tensor.
type Weight struct {
	Name   string // once dequantized
	Scheme string
	Values data.Values
}

// Model is the tensors of all shards of one model.
type Model struct {
	Parts  []*Part // with distinct names
	Config *Config
	// Metadata holds each shard's.
	Metadata []map[string]string
	// Missing names a shard that is not there, if any.
	Missing string

	comfy comfyMarkers
}

// schemes are tried in turn on each tensor. One returns nil for a tensor that
// is not its own, and an error for one that is but cannot be read.
var schemes = []func(*Model, *Part) (*Weight, error){comfyOwnLayout, mxfp4, nvfp4, scaledFP8}

// Recognise sorts the parts by name and sets the meaning of each.
func (m *Model) Recognise(ctx context.Context) error {
	slices.SortFunc(m.Parts, func(a, b *Part) int { return cmp.Compare(a.Name, b.Name) })
	if err := m.readComfyMarkers(ctx); err != nil {
		return err
	}
	quantized := false
	for _, p := range m.Parts {
		if p.Role == Plain && p.Refusal == nil {
			p.Refusal = m.tryScheme(p)
			quantized = quantized || p.Role == Quantized
		}
	}
	if quantized {
		m.claimActivationScales()
	}
	m.refuseTheUnknown()
	return nil
}

func (m *Model) tryScheme(p *Part) error {
	for _, recognise := range schemes {
		w, err := recognise(m, p)
		if err != nil {
			return p.Errorf("%w", err)
		}
		if w != nil {
			return m.claim(p, w)
		}
	}
	return nil
}

func (m *Model) claim(p *Part, w *Weight) (refusal error) {
	p.Role, p.Weight = Quantized, w
	transposed := p.Order != data.RowMajor
	if s := w.Values.Scales; s != nil {
		for _, stored := range []*data.Stored{s.Grid, s.Global} {
			if stored != nil {
				scale := m.find(stored.Name)
				scale.Role, scale.Weight = WeightScale, w
				transposed = transposed || scale.Order != data.RowMajor
			}
		}
	}
	if marker := m.find(stem(p.Name) + comfyTensor); marker != nil {
		marker.Weight = w
	}
	if transposed {
		return p.Errorf("scaled weights in Fortran order are not supported: save them and their scales in C order")
	}
	if other := m.find(w.Name); other != nil && other != p {
		return p.Errorf("the model also holds %q, the name that it takes when dequantized: remove one of them", w.Name)
	}
	return nil
}

var activationScales = []string{
	"input_scale", "scale_input", "activation_scale", "input_global_scale", "output_scale",
	"q_scale", "k_scale", "v_scale", "kv_scale",
}

func (m *Model) claimActivationScales() {
	for _, p := range m.Parts {
		module, leaf := split(p.Name)
		if p.Role != Plain || !slices.Contains(activationScales, leaf) {
			continue
		}
		owner := cmp.Or(m.find(module+"weight_packed"), m.find(module+"weight"))
		switch {
		case owner != nil && owner.Role == Quantized:
			p.Role, p.Weight = ActivationScale, owner.Weight
		case owner != nil && isCodes(owner):
			// Its weight scale is missing, which refuseTheUnknown reports.
		case len(p.Shape) == 1 && p.Shape[0] > 1:
			// Some attention layers learn a vector under such a name.
		default:
			p.Role = ActivationScale
		}
	}
}

// find returns nil if there is no such tensor.
func (m *Model) find(name string) *Part {
	i, ok := slices.BinarySearchFunc(m.Parts, name, func(p *Part, name string) int { return cmp.Compare(p.Name, name) })
	if !ok {
		return nil
	}
	return m.Parts[i]
}

// split cuts a name after its last dot.
func split(name string) (module, leaf string) {
	i := strings.LastIndexByte(name, '.') + 1
	return name[:i], name[i:]
}

// stem is what the names of a weight's companions start with.
func stem(name string) string { return strings.TrimSuffix(name, "weight") }

// IsFloat8 reports whether f is one of the four signed float8 formats.
func IsFloat8(f codec.Format) bool { return f.IsFloat() && f.Bits() == 8 && f != codec.E8M0 }

func isWideFloat(f codec.Format) bool { return f.IsFloat() && f.Bits() >= 16 }
