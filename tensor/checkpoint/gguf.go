package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/gguf"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// ErrGGUF is returned for a GGUF file that is named like a shard of a model in another format.
var ErrGGUF = fault.Unsupported("this is a GGUF file, which is a model of its own: name it as the input")

// GGUF returns the header of a GGUF checkpoint, for [gguf.Get] to read its metadata, or nil
// for another format. Of a split model, it is the first file's. It must not be changed.
func (c *Checkpoint) GGUF() *gguf.Header { return c.sources[0].gguf }

// UnknownSize is the [Tensor.Size] of a GGUF tensor whose type bufcast does not know.
const UnknownSize = -1

func (s *source) readGGUF(r io.ReaderAt) (err error) {
	if s.gguf, err = gguf.ReadHeader(r, s.size); err != nil {
		return err
	}
	s.metadata = map[string]string{}
	for _, pair := range s.gguf.Metadata {
		s.metadata[pair.Key] = pair.Value
		if isArray(pair) {
			s.metadata[pair.Key] = pair.Type
		}
	}
	for _, t := range s.gguf.Tensors {
		s.parts = append(s.parts, s.ggufPart(t))
	}
	return nil
}

func isArray(pair gguf.Pair) bool { return strings.HasPrefix(pair.Type, "[") }

func (s *source) ggufPart(t gguf.Tensor) *scheme.Part {
	p := &scheme.Part{Stored: data.Stored{Name: t.Name, Shape: t.Shape, Opaque: t.Type.String(), File: s.file, Offset: t.Offset, Size: t.Size}}
	isBigEndian := s.gguf.Order == gguf.BigEndian
	elements, isPlain := t.Type.Format()
	blocks, isBlocks := t.Type.Blocks()
	switch {
	case isPlain && isBigEndian:
		p.Format = elements.BigEndian()
	case isPlain:
		p.Format = elements
	case isBlocks:
		p.Role, p.Weight = scheme.Quantized, &scheme.Weight{Name: t.Name, Scheme: blocks.String(), Values: data.Values{
			Data: &p.Stored, Format: codec.F32, Shape: t.Shape, Blocks: data.BlockCoding{Format: blocks, IsBigEndian: isBigEndian},
		}}
	default:
		p.Refusal = p.Errorf("its type is %v, which bufcast does not decode: use another build of the model, such as Q4_K_M", t.Type)
		if !t.Type.Known() {
			p.Size = UnknownSize
		}
	}
	return p
}

// openSplits opens all the files of a GGUF model, of which named is one.
func (c *Checkpoint) openSplits(ctx context.Context, named *source) error {
	count, err := gguf.Get[int](named.gguf, "split.count")
	if err != nil && !errors.Is(err, gguf.ErrNoKey) {
		return fault.Damaged("%s: %w", named.display, err)
	}
	c.sources = []*source{named}
	if count > 1 {
		if err := c.addSplits(ctx, named, count); err != nil {
			return err
		}
	}
	m, held := &model{folder: "."}, holders{}
	for _, s := range c.sources {
		if err := held.add(s); err != nil {
			return fmt.Errorf("%s: %w", s.display, err)
		}
		m.add(s)
	}
	if stated, err := gguf.Get[int](named.gguf, "split.tensors.count"); err == nil && count > 1 && c.incomplete == nil && stated != len(m.Parts) {
		return fault.Damaged("%s: the model has %d tensors, but its files hold %d: download them all again", named.display, stated, len(m.Parts))
	}
	c.models = []*model{m}
	return nil
}

// addSplits leaves it to c.incomplete that some are missing, so that the rest can be looked at.
func (c *Checkpoint) addSplits(ctx context.Context, named *source, count int) error {
	names, _, err := c.fellowShards(named.name)
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == named.name }) {
		if err := ctx.Err(); err != nil {
			return err
		}
		s, err := c.openNamed(name)
		if err != nil {
			return err
		}
		if s.gguf == nil {
			return fault.Damaged("%s: is not a GGUF file, as %s is: download it again", s.display, named.name)
		}
		c.sources = append(c.sources, s)
	}
	slices.SortFunc(c.sources, func(a, b *source) int { return cmp.Compare(a.name, b.name) })
	if len(c.sources) < count {
		c.incomplete = fault.Incomplete("%s is one of %d files, of which %d are here: put them all in its folder, under their names",
			named.display, count, len(c.sources))
		return nil
	}
	for i, s := range c.sources {
		number, _ := gguf.Get[int](s.gguf, "split.no") // without it, the file is taken for the first
		if itsCount, _ := gguf.Get[int](s.gguf, "split.count"); number != i || itsCount != len(c.sources) {
			return fault.Damaged("%s: says that it is file %d of %d, not %d of %d: download the model's files again", s.display, number+1, itsCount, i+1, len(c.sources))
		}
	}
	return nil
}

// loneGGUF returns a file of the one GGUF model at the top of a folder, or "".
func (c *Checkpoint) loneGGUF() (name string) {
	patterns := map[string]bool{}
	for _, file := range c.others {
		if path.Dir(file.name) == "." && strings.EqualFold(path.Ext(file.name), ".gguf") {
			pattern, _ := series(file.name)
			patterns[pattern], name = true, cmp.Or(name, file.name)
		}
	}
	if len(patterns) > 1 {
		return ""
	}
	return name
}

// recogniseGGUF stands in for the schemes, since a GGUF tensor's type says what it is.
func (m *model) recogniseGGUF(incomplete error) {
	m.Config = &scheme.Config{}
	slices.SortFunc(m.Parts, func(a, b *scheme.Part) int { return cmp.Compare(a.Name, b.Name) })
	for _, p := range m.Parts {
		if incomplete != nil { // its scale or its true shape may be in a missing file
			p.Refusal = p.Errorf("%w", incomplete)
		}
		if p.Refusal == nil {
			p.Refusal = restoreShape(m.sources[0].gguf, p)
		}
		if p.Refusal == nil && p.Role == scheme.Quantized && p.Weight.Values.Blocks.Format == block.NVFP4 {
			p.Refusal = m.claimSecondScale(p)
		}
	}
}

// restoreShape undoes what ComfyUI's converter does to fit rows to blocks.
func restoreShape(h *gguf.Header, p *scheme.Part) error {
	extents, err := gguf.GetArray[int64](h, "comfy.gguf.orig_shape."+p.Name)
	if errors.Is(err, gguf.ErrNoKey) {
		return nil
	}
	shape := tensor.Shape(extents)
	if err := cmp.Or(err, shape.Validate()); err != nil {
		return p.Errorf("%w", fault.Damaged("its true shape cannot be read: %w", err))
	}
	if shape.Elements() != p.Shape.Elements() {
		return p.Errorf("%w", fault.Damaged("the metadata gives it the shape %v, but it is stored as %v", shape, p.Shape))
	}
	p.Shape = shape
	if p.Weight != nil {
		p.Weight.Values.Shape = shape
	}
	return nil
}

// claimSecondScale finds the factor of an NVFP4 weight, or of each of its experts, for which
// its blocks have no place. llama.cpp keeps it in a tensor of its own.
func (m *model) claimSecondScale(p *scheme.Part) error {
	stem, isWeight := strings.CutSuffix(p.Name, "weight")
	scale := m.Find(stem + "scale")
	if !isWeight || scale == nil {
		return nil
	}
	count := scale.Shape.Elements()
	if perExpert := len(p.Shape) == 3 && count == p.Shape[0]; scale.Format.LittleEndian() != codec.F32 || count == 0 || count != 1 && !perExpert {
		return p.Errorf("its scale %q is %s %v, which fits neither the tensor nor its experts", scale.Name, scale.Type(), scale.Shape)
	}
	each := max(p.Shape.Elements()/count, 1)
	p.Weight.Values.Scales = &data.Scales{Grid: &scale.Stored, Format: scale.Format, Columns: each, BlockRows: 1, BlockColumns: each}
	scale.Role, scale.Weight = scheme.WeightScale, p.Weight
	if input := m.Find(stem + "input_scale"); input != nil {
		input.Role, input.Weight = scheme.ActivationScale, p.Weight
	}
	return nil
}

// portableMetadata returns what is still true of the tensors in another format, and fits
// its metadata, which is text.
func (s *source) portableMetadata() map[string]string {
	metadata := map[string]string{}
	for _, pair := range s.gguf.Metadata {
		if !isArray(pair) {
			metadata[pair.Key] = strings.ToValidUTF8(pair.Value, "\ufffd")
		}
	}
	maps.DeleteFunc(metadata, func(key, _ string) bool {
		return strings.HasPrefix(key, "split.") || strings.HasPrefix(key, "quantize.") ||
			slices.Contains([]string{"general.alignment", "general.file_type", "general.quantization_version"}, key)
	})
	return metadata
}

func (p *Plan) notesOnGGUF() (notes []string) {
	h := p.input.GGUF()
	if h == nil {
		return nil
	}
	notes = append(notes, "the tensors keep GGUF's names and order of rows, which are not those of transformers: bufcast does not map them")
	var arrays []string
	for _, pair := range h.Metadata {
		if isArray(pair) {
			arrays = append(arrays, pair.Key)
		}
	}
	if len(arrays) > 0 && p.container == tensor.Safetensors {
		notes = append(notes, "safetensors has no place for arrays in the metadata, so these are left out: "+someOf(arrays))
	}
	return notes
}
