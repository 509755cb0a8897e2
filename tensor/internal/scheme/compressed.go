package scheme

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

const compressedTensors = "compressed-tensors"

// IsCompressedTensors reports whether that library loads the weight.
func (w *Weight) IsCompressedTensors() bool { return strings.Contains(w.Scheme, compressedTensors) }

// NeedsBF16 is [Target.NeedsBF16] for a weight under compressed-tensors' names.
func (w *Weight) NeedsBF16() bool {
	scales := w.Values.Scales
	return scales != nil && strings.HasSuffix(scales.Grid.Name, ".weight_scale") && (&Target{Codes: w.Values.Format, Scale: scales.Format}).NeedsBF16()
}

// integerGroup is one of a config's groups of layers with integer weights.
type integerGroup struct {
	bits                   int64
	block                  block
	needsZeros, needsOrder bool
}

// everything is the side of a block that spans its matrix.
const everything = math.MaxInt64 / 2

func (q *quantization) addIntegerGroup(weights gjson.Result) {
	g := integerGroup{
		bits: weights.Get("num_bits").Int(), block: block{everything, everything},
		needsZeros: weights.Get("symmetric").Type == gjson.False,
		needsOrder: slices.Contains([]string{"group", "dynamic", "true"}, strings.ToLower(weights.Get("actorder").String())),
	}
	switch size, strategy := weights.Get("group_size").Int(), weights.Get("strategy").Str; {
	case strategy == "block":
		g.block = parseBlock(weights.Get("block_structure"))
	case strategy == "channel", size == -1:
		g.block.rows = 1
	case strategy != "tensor" && size != 0:
		g.block = block{1, size}
	}
	if g.bits >= 1 && g.bits <= 8 && min(g.block.rows, g.block.columns) > 0 {
		q.integers = union(q.integers, g)
	}
}

// compressedPacked recognises weight_packed of I32, with weight_scale and weight_shape.
func compressedPacked(ctx context.Context, m *Model, p *Part) (*Weight, error) {
	const scheme = compressedTensors + " pack-quantized"
	module, leaf := split(p.Name)
	if leaf != "weight_packed" || p.Format != codec.I32 {
		return nil, nil
	}
	if m.Find(module+"scale_packed") != nil {
		return nil, errForeign(foreignLeaves["scale_packed"])
	}
	if err := m.checkMethod(scheme, compressedTensors); err != nil {
		return nil, err
	}
	sides, err := m.need(scheme, module+"weight_scale", module+"weight_shape")
	if err != nil {
		return nil, err
	}
	scale, stated, last := sides[0], sides[1], len(p.Shape)-1
	if last < 1 || !stated.Format.IsInteger() || stated.Format.Bits() < 32 || !stated.Shape.Equal(tensor.Shape{int64(len(p.Shape))}) {
		return nil, errInconsistent(scheme, p, stated)
	}
	shape := make(tensor.Shape, len(p.Shape))
	if _, err := codec.Decode(shape, m.readSmall(ctx, stated), stated.Format); err != nil || shape.Validate() != nil || !shape[:last].Equal(p.Shape[:last]) {
		return nil, fault.Damaged("it is %s %v, but %q gives the shape %v: %w", p.Type(), p.Shape, stated.Name, shape, errDownloadAgain)
	}
	packing := &data.Packing{Coding: data.Offset, RowBytes: p.Shape[last] * 4, Notes: []*data.Stored{&stated.Stored}}
	holds := func(bits int64) bool { return data.Words(shape[last], bits) == p.Shape[last] }
	if err := m.fitIntegers(packing, scheme, p, shape, scale, holds); err != nil {
		return nil, err
	}
	return packed(module+"weight", scheme, p, shape, packing), nil
}

// compressedBytes recognises a weight of I8 with a weight_scale. Others store two codes
// in a byte under the same names, so only a config tells.
func compressedBytes(_ context.Context, m *Model, p *Part) (*Weight, error) {
	const scheme = compressedTensors + " int-quantized"
	module, leaf := split(p.Name)
	if leaf != "weight" || p.Format != codec.I8 || len(p.Shape) < 2 {
		return nil, nil
	}
	scale := m.Find(module + "weight_scale")
	if scale == nil || !m.described.names(compressedTensors) {
		return nil, nil
	}
	packing := &data.Packing{Coding: data.Signed, RowBytes: p.Shape[len(p.Shape)-1]}
	if err := m.fitIntegers(packing, scheme, p, p.Shape, scale, nil); err != nil {
		return nil, err
	}
	return packed(p.Name, scheme, p, p.Shape, packing), nil
}

// fitIntegers fills in the bits, the blocks and the terms. holds tells which bits
// the codes may have, and is nil if each has a byte whatever the config says.
func (m *Model) fitIntegers(packing *data.Packing, scheme string, p *Part, shape tensor.Shape, scale *Part, holds func(bits int64) bool) error {
	if !isWideFloat(scale.Format) || shape.Elements() == 0 {
		return errMisfit(scheme, p, scale)
	}
	fitting := m.groupsThatFit(shape, scale.Shape, holds)
	switch differs := func(g integerGroup) bool { return g.bits != fitting[0].bits || g.block != fitting[0].block }; {
	case len(fitting) == 0 && m.described.source != "":
		return fault.Damaged("no group of %s fits weights of %v in %s %v with the scale %v: %w", m.described.source, shape, p.Type(), p.Shape, scale.Shape, errOtherConfig)
	case len(fitting) == 0:
		return fmt.Errorf("it is %s, but its shapes do not tell its bits and blocks: %w", scheme, errNeedsConfig)
	case slices.ContainsFunc(fitting, differs) && m.described.source != "":
		return fmt.Errorf("it is ambiguous, since groups of %s with different bits or blocks fit it: %w", m.described.source, errUseProducer)
	case slices.ContainsFunc(fitting, differs):
		return fmt.Errorf("it is ambiguous, since %s codes of several sizes fit its shape: %w", scheme, errNeedsConfig)
	}
	matrix, b := shape[len(shape)-2:], fitting[0].block
	packing.Bits, packing.Rows, packing.Columns = fitting[0].bits, matrix[0], matrix[1]
	if scale.Shape.Elements() == 1 { // for a whole stack too
		packing.Rows = shape.Elements() / matrix[1]
		b.rows = packing.Rows
	}
	packing.BlockRows, packing.BlockColumns, packing.GridColumns = b.rows, b.columns, ceil.Div(matrix[1], b.columns)
	packing.Scales = data.GridOf(&scale.Stored, data.ByRows)

	module, _ := split(p.Name)
	zeros, err := m.optional(scheme, module+"weight_zero_point", fitting, func(g integerGroup) bool { return g.needsZeros })
	if err == nil && zeros != nil {
		err = fitZeros(packing, scheme, p, scale, zeros)
	}
	if err != nil {
		return err
	}
	order, err := m.optional(scheme, module+"weight_g_idx", fitting, func(g integerGroup) bool { return g.needsOrder })
	if err != nil || order == nil {
		return err
	}
	packing.MayBeUnset = true
	return setColumnGroups(packing, scheme, p, order)
}

// groupsThatFit crops their blocks to the matrix. Without a config, the library
// itself takes a group to be the columns over their scales.
func (m *Model) groupsThatFit(shape, grid tensor.Shape, holds func(bits int64) bool) (fitting []integerGroup) {
	stack, matrix := shape[:len(shape)-2], shape[len(shape)-2:]
	groups := m.described.integers
	if m.described.source == "" {
		b := block{everything, everything}
		if n, rows := grid.Elements(), shape.Elements()/matrix[1]; n > 1 && n%rows == 0 && matrix[1]%(n/rows) == 0 {
			b = block{1, matrix[1] / (n / rows)}
		}
		for bits := range int64(8) {
			groups = append(groups, integerGroup{bits: bits + 1, block: b})
		}
	}
	for _, g := range groups {
		spansAll := g.block.rows == everything
		g.block = g.block.within(matrix)
		want := slices.Concat(stack, g.block.grid(matrix))
		if holds == nil {
			g.bits = 8
		}
		switch {
		case holds != nil && !holds(g.bits):
		case grid.Equal(want), g.block.columns == matrix[1] && grid.Equal(want[:len(want)-1]), spansAll && grid.Elements() == 1:
			fitting = append(fitting, g)
		}
	}
	return fitting
}

// optional returns a tensor that some layers have, or nil. Its absence must be
// certain, since the values would be wrong without it.
func (m *Model) optional(scheme, name string, groups []integerGroup, needs func(integerGroup) bool) (*Part, error) {
	found := m.Find(name)
	someNeed, someDoNot := slices.ContainsFunc(groups, needs), slices.ContainsFunc(groups, func(g integerGroup) bool { return !needs(g) })
	switch {
	case found != nil:
	case !someDoNot:
		return nil, m.errMissing(scheme, name)
	case m.Missing != "" && (someNeed || m.described.source == ""):
		return nil, fault.Incomplete("it is %s, and may need %q: %s", scheme, name, m.wayToComplete())
	}
	return found, nil
}

// fitZeros takes zero points of I8, or those that are packed down the rows.
func fitZeros(packing *data.Packing, scheme string, p, scale, zeros *Part) error {
	inWords := slices.Concat(p.Shape[:len(p.Shape)-2], tensor.Shape{data.Words(packing.Rows, packing.Bits), packing.GridColumns})
	switch {
	case zeros.Format == codec.I8 && zeros.Shape.Equal(scale.Shape):
		packing.Zeros = data.GridOf(&zeros.Stored, data.ByRows)
	case zeros.Format == codec.I32 && packing.Coding == data.Offset && packing.BlockRows == 1 && zeros.Shape.Equal(inWords):
		packing.PackedZeros = data.PackedZeros{Data: &zeros.Stored, Layout: data.WordsDown}
	default:
		return errInconsistent(scheme, p, zeros)
	}
	return nil
}
