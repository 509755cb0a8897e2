// Package scheme recognises quantized weights and their scales among a model's
// tensors, and refuses those that it cannot be sure of.
package scheme

import (
	"cmp"
	"context"
	"slices"
	"sort"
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
	WeightScale                 // a scale of a Weight, or another tensor that its values depend on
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

// Model is the tensors of the shards among which a weight's scale may lie.
type Model struct {
	Parts  []*Part // with distinct names
	Shards []Shard
	// Config is the config.json beside the weights, and SideConfigs are the other
	// files there that may describe their quantization.
	Config      *Config
	SideConfigs []*Config
	// Missing names a shard that is not there, if any.
	Missing string
	// Declared is what the user says the files hold, if anything. Recognise sets
	// DeclaredApplies if there is such a tensor.
	Declared        Declaration
	DeclaredApplies bool

	described       quantization // by all configs together
	quantized       bool         // some weight is
	describedWithin bool         // by a config in the metadata
	comfy           comfyMarkers
	small           smallReader
	refusedIn       map[string]*Part // a refused tensor of each module that has one
}

// Shard is one file of a Model.
type Shard struct {
	Parts    []*Part
	Metadata map[string]string
	// Network is the same for the shards that a loader reads together.
	Network string
}

// Declaration settles what tensors alone leave open.
type Declaration string

// The declarations.
const (
	DeclaredPlain    Declaration = "plain"
	DeclaredModelOpt Declaration = "modelopt"
	DeclaredComfy    Declaration = "comfy"
)

// isDeclared is asked wherever the declaration d would matter.
func (m *Model) isDeclared(d Declaration) bool {
	m.DeclaredApplies = m.DeclaredApplies || m.Declared == d
	return m.Declared == d
}

// Recognise sorts the parts by name and sets the meaning of each.
func (m *Model) Recognise(ctx context.Context) error {
	slices.SortFunc(m.Parts, func(a, b *Part) int { return cmp.Compare(a.Name, b.Name) })
	m.readDescriptions()
	if err := m.readComfyMarkers(ctx); err != nil {
		return err
	}
	for _, p := range m.Parts {
		if p.Role == Plain && p.Refusal == nil {
			p.Refusal = m.tryRecognisers(ctx, p)
			m.quantized = m.quantized || p.Role == Quantized
		}
		if m.small.failure != nil {
			return m.small.failure
		}
	}
	if m.quantized {
		m.claimActivationScales()
		for _, p := range m.comfy.blank {
			p.Role = Marker
		}
	}
	m.refuseTheUnknown()
	if err := m.refuseHiddenScales(ctx); err != nil {
		return err
	}
	m.refusedIn = map[string]*Part{}
	for _, p := range m.Parts {
		if module, _ := split(p.Name); p.Refusal != nil && module != "" {
			m.refusedIn[module] = p
		}
	}
	return nil
}

// Doubt returns the tensor whose refusal keeps p from being read alone, or nil. That
// is p, or a part of the same weight: bitsandbytes may store codes as bf16.
func (m *Model) Doubt(p *Part) *Part {
	module, leaf := split(p.Name)
	switch {
	case p.Refusal != nil:
		return p
	case leaf == "weight":
		return cmp.Or(m.refusedIn[p.Name+"."], m.refusedIn[module])
	}
	return m.refusedIn[p.Name+"."]
}

// RefusedAs returns the refused tensor that would have the given name once dequantized, or nil.
func (m *Model) RefusedAs(name string) *Part {
	codes := cmp.Or(m.Find(name+"_blocks"), m.Find(name+".blocks"), m.Find(name+"_packed"))
	if module, leaf := split(name); leaf == "weight" {
		codes = cmp.Or(codes, m.Find(module+"qweight"))
	}
	if codes == nil || codes.Refusal == nil {
		return nil
	}
	return codes
}

func (m *Model) readDescriptions() {
	m.described.join(m.Config)
	for _, c := range m.SideConfigs {
		m.described.join(c)
	}
	for _, shard := range m.Shards {
		for _, key := range configKeys {
			if c := embeddedConfig(shard.Metadata, key); c != nil && (c.IsQuantized() || c.Unreadable != nil) {
				m.described.join(c)
				m.describedWithin = true
			}
		}
	}
}

func (m *Model) tryRecognisers(ctx context.Context, p *Part) error {
	for _, recognise := range recognisers {
		w, err := recognise(ctx, m, p)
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
	transposed := p.Strides != nil
	for _, stored := range w.Values.Sides() {
		side := m.Find(stored.Name)
		side.Role, side.Weight = WeightScale, w
		transposed = transposed || side.Strides != nil
	}
	if marker := m.Find(stem(p.Name) + comfyTensor); marker != nil {
		marker.Weight = w
	}
	if transposed {
		return p.Errorf("scaled weights in Fortran order or with strides are not supported: save them and their scales in C order")
	}
	if other := m.Find(w.Name); other != nil && other != p {
		return p.Errorf("the model also holds %q, the name that it takes when dequantized: remove one of them", w.Name)
	}
	return nil
}

// Find returns the tensor of the given name, or nil.
func (m *Model) Find(name string) *Part {
	if rest := m.from(name); len(rest) > 0 && rest[0].Name == name {
		return rest[0]
	}
	return nil
}

// from returns the parts whose names do not sort before name.
func (m *Model) from(name string) []*Part {
	i, _ := slices.BinarySearchFunc(m.Parts, name, func(p *Part, name string) int { return cmp.Compare(p.Name, name) })
	return m.Parts[i:]
}

// under returns the parts whose names start with prefix.
func (m *Model) under(prefix string) []*Part {
	rest := m.from(prefix)
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].Name, prefix) })]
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
