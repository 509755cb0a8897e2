package loader

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
)

// Request says how a model is to be quantized.
type Request struct {
	Layout Layout
	// BlockSize is the side of a block in the Block layout.
	BlockSize int64
	// ComputesInFP8 promises that the loader will not dequantize as it loads.
	ComputesInFP8 bool

	// The rest is for the Compressed layouts.

	// ColumnStep is what the length of a row must be a multiple of.
	ColumnStep int64
	// IsPacked says that the codes are not saved under the weight's name.
	IsPacked bool
	// ReadsExperts says that transformers dequantizes experts right.
	ReadsExperts bool
	// Otherwise is the advice if the layout is refused.
	Otherwise error
}

// Tensor is a saved matrix, or a stack of them.
type Tensor struct {
	Name  string
	Shape tensor.Shape
	// Wanted says that it is worth quantizing, and Kept that the user forbids it.
	Wanted, Kept bool

	// Verdict is set by [Model.Choose].
	Verdict Verdict
}

// Verdict is whether a tensor is quantized, and if not, why.
type Verdict uint8

// The verdicts.
const (
	Unwanted Verdict = iota // it is not wanted, or kept, or no layer's weight
	Quantize
	Split    // it is a stack that is quantized as its [Model.Pieces]
	Unread   // loaders read no scale for it
	Unknown  // the table does not know it
	Misfit   // loaders would cut it into other blocks
	NeedsFP8 // only a loader that computes in FP8 would read it right
	Ragged   // its rows would end in part of a group
)

func (v Verdict) quantizes() bool { return v == Quantize || v == Split }

// Choose gives each of a model's matrices its verdict, and returns what the config
// must list.
func (m *Model) Choose(tensors []Tensor, r Request) (*Exceptions, error) {
	why := m.refusals[r.Layout]
	if r.IsPacked {
		why = cmp.Or(why, m.refusals[packed])
	}
	if why != "" {
		return nil, fmt.Errorf("transformers misreads this layout for a model of type %s, since %s: %w", m.modelType, why, r.Otherwise)
	}
	if err := m.judgeAll(tensors, r); err != nil {
		return nil, err
	}
	list := newListing(m)
	for _, t := range tensors {
		if t.Verdict.quantizes() {
			list.addQuantized(t.Name)
		}
	}
	list.addUsual()
	for _, t := range tensors {
		if t.Verdict.quantizes() {
			continue
		}
		if r.IsPacked && m.isJoinedIntoExperts(t.Name) {
			return nil, errPlainExpert(t, r)
		}
		if err := list.addException(t.Name, len(t.Shape)); err != nil {
			return nil, err
		}
	}
	return list.exceptions()
}

// isJoinedIntoExperts reports whether transformers may stack a saved matrix with others.
// In a model with packed weights, it looks for these only under their packed names.
func (m *Model) isJoinedIntoExperts(name string) bool {
	if l, known := m.layerOf(name); known {
		return l.kind == expert
	}
	return expertsOf(name) != "" && leaf(name) == "weight" && m.mayBeRenamed(name)
}

const onlyPackedExperts = "in a model with packed weights, transformers finds no expert that is not quantized"

func errPlainExpert(t Tensor, r Request) error {
	switch {
	case !r.ReadsExperts:
		return fmt.Errorf("transformers ignores the global scale of experts such as %q, and %s: %w", t.Name, onlyPackedExperts, advice.ForExperts)
	case t.Kept:
		return fmt.Errorf("%q cannot be kept: %s: %w", t.Name, onlyPackedExperts, advice.CorrectKeep)
	}
	if r.isRagged(t.Shape) {
		return fmt.Errorf("%q has rows of %d, which is no multiple of %d, and %s: %w", t.Name, t.Shape[1], r.ColumnStep, onlyPackedExperts, r.Otherwise)
	}
	return fmt.Errorf("%q cannot be quantized so, and %s: %w", t.Name, onlyPackedExperts, r.Otherwise)
}

// judgeAll gives the tensors that loaders fuse the same verdict.
func (m *Model) judgeAll(tensors []Tensor, r Request) error {
	fusions := make([]fusion, len(tensors))
	obstacles, kept := map[fusion]Verdict{}, map[fusion]string{}
	for i := range tensors {
		t := &tensors[i]
		t.Verdict, fusions[i] = m.judge(t, r)
		f := fusions[i]
		if worst, seen := obstacles[f]; !t.Verdict.quantizes() && (!seen || worst == NeedsFP8) {
			obstacles[f] = t.Verdict
		}
		if t.Kept {
			kept[f], t.Verdict = t.Name, Unwanted
		}
	}
	for i, f := range fusions {
		t := &tensors[i]
		if f == (fusion{}) || t.Verdict == Unwanted {
			continue
		}
		if obstacle, found := obstacles[f]; found {
			t.Verdict = obstacle
		} else if name, found := kept[f]; found {
			return errSplit(name, t.Name)
		}
	}
	return nil
}

// judge looks at one tensor alone, as if it were not kept.
func (m *Model) judge(t *Tensor, r Request) (Verdict, fusion) {
	l, known := m.layerOf(t.Name)
	isStack := len(t.Shape) == 3
	switch {
	case known:
		f, isFollowed := fusionOf(t.Name, l)
		return m.judgeLayer(t, l, isFollowed, r), f
	case !t.Wanted || m.isPlain(t.Name) || !isLayerLike(t.Name, len(t.Shape)):
		return Unwanted, fusion{}
	case !m.IsCustom():
		return Unknown, fusion{}
	case !isStack && r.isRagged(t.Shape):
		return Ragged, fusion{module: expertsOf(t.Name)}
	case !isStack && r.ColumnStep > 1: // a ragged expert takes the others out
		return Quantize, fusion{module: expertsOf(t.Name)}
	case !isStack:
		return Quantize, fusion{}
	case r.Layout != Block || !strings.HasSuffix(t.Name, "_proj"):
		return Unread, fusion{module: expertsOf(t.Name)}
	case !r.divides(t.Shape[1:]...):
		return Misfit, fusion{module: expertsOf(t.Name)}
	}
	return Quantize, fusion{module: expertsOf(t.Name)}
}

// isLayerLike reports whether a loader may take a tensor of this name and rank
// for the weight of a layer that it quantizes.
func isLayerLike(name string, rank int) bool {
	return rank == 2 && leaf(name) == "weight" || rank == 3 && expertsOf(name) != ""
}

func (m *Model) judgeLayer(t *Tensor, l layer, isFollowed bool, r Request) Verdict {
	switch {
	case !t.Wanted:
		return Unwanted
	case (l.kind == stack) != (len(t.Shape) == 3):
		return Unknown
	case l.kind != stack:
		return r.judgeMatrix(l.row, t.Shape, isFollowed)
	case l.pieces != nil && t.Shape[0] <= maxPieces && t.Shape[1]%int64(len(l.pieces)) == 0:
		piece := tensor.Shape{t.Shape[1] / int64(len(l.pieces)), t.Shape[2]}
		if verdict := r.judgeMatrix(m.rows[l.pieces[0]], piece, true); verdict != Quantize {
			return verdict
		}
		return Split
	case r.Layout != Block || !slices.Contains(l.layouts, blockOnGPU):
		return Unread
	case !r.divides(t.Shape[1:]...):
		return Misfit
	case !r.ComputesInFP8:
		return NeedsFP8
	}
	return Quantize
}

// maxPieces limits the experts of a stack that is split.
const maxPieces = 1 << 16

func (r Request) judgeMatrix(row *row, matrix tensor.Shape, isFollowed bool) Verdict {
	switch {
	case !slices.Contains(row.layouts, r.Layout):
		return Unread
	case r.Layout == Compressed && row.kind == expert && !r.ReadsExperts:
		return Unread
	case r.isRagged(matrix):
		return Ragged
	case r.Layout == Compressed:
		return Quantize
	case row.kind == expert && !r.divides(matrix...), isFollowed && !r.divides(matrix[0]):
		return Misfit // one block would span two matrices
	case !r.ComputesInFP8 && slices.ContainsFunc(matrix, func(n int64) bool { return n > r.BlockSize && !r.divides(n) }):
		return NeedsFP8 // to dequantize, transformers divides a side by its number of scales
	}
	return Quantize
}

func (r Request) isRagged(matrix tensor.Shape) bool {
	return r.ColumnStep > 1 && matrix[1]%r.ColumnStep != 0
}

// divides reports whether each side is a whole number of blocks.
func (r Request) divides(sides ...int64) bool {
	return !slices.ContainsFunc(sides, func(n int64) bool { return n%r.BlockSize != 0 })
}

// Pieces names the matrices of equal size that a tensor with the verdict Split
// consists of, in the order of their data.
func (m *Model) Pieces(t Tensor) (names []string) {
	l, _ := m.layerOf(t.Name)
	for expert := range t.Shape[0] {
		for _, piece := range l.pieces {
			names = append(names, l.prefix+fill(fill(piece, l.numbers), []string{strconv.FormatInt(expert, 10)}))
		}
	}
	return names
}

// Exempt returns what a config must also list once some of its model's quantized
// weights are dequantized, while the others are kept. isPacked is as in a [Request].
func (m *Model) Exempt(dequantized, kept []Tensor, isPacked bool) (*Exceptions, error) {
	list := newListing(m)
	fused := map[fusion]string{}
	usualFit := true
	for _, t := range kept {
		list.addQuantized(t.Name)
		l, known := m.layerOf(t.Name)
		if known {
			f, _ := fusionOf(t.Name, l)
			fused[f] = t.Name
		} else if m.mayBeRenamed(t.Name) {
			return nil, m.errRenamed(t.Name)
		}
		usualFit = usualFit && (known || !m.isPlain(t.Name))
	}
	if usualFit {
		list.addUsual()
	} else {
		// The usual entries would cover a kept weight, so each name must stand for itself.
		list.addHeads()
	}
	for _, t := range dequantized {
		if isPacked && m.isJoinedIntoExperts(t.Name) {
			return nil, fmt.Errorf("%q cannot be dequantized alone: %s: %w", t.Name, onlyPackedExperts, advice.KeepAllOrNone)
		}
		if l, known := m.layerOf(t.Name); known {
			if f, _ := fusionOf(t.Name, l); f != (fusion{}) && fused[f] != "" {
				return nil, errSplit(fused[f], t.Name)
			}
		}
		if err := list.addException(t.Name, len(t.Shape)); err != nil {
			return nil, err
		}
	}
	return list.exceptions()
}
