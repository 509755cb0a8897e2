package scheme

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// IsMLX reports whether the weight has the name and the order of axes that MLX gave it.
func (w *Weight) IsMLX() bool { return strings.HasPrefix(w.Scheme, "MLX ") }

// mlxMode is the arguments of MLX's quantize.
type mlxMode struct {
	name        string
	bits, group int64
}

const affine = "affine"

// mlxFloats are the modes that have only one size.
var mlxFloats = map[mlxMode]struct{ codes, scales codec.Format }{
	{"mxfp4", 4, 32}: {codec.E2M1, codec.E8M0},
	{"mxfp8", 8, 32}: {codec.E4M3FN, codec.E8M0},
	{"nvfp4", 4, 16}: {codec.E2M1, codec.E4M3FN},
}

// mlxModes is all that MLX writes, with the default of each name first.
var mlxModes = func() []mlxMode {
	var modes []mlxMode
	for _, bits := range []int64{4, 2, 3, 5, 6, 8} {
		for _, group := range []int64{64, 32, 128} {
			modes = append(modes, mlxMode{affine, bits, group})
		}
	}
	for mode := range mlxFloats {
		modes = append(modes, mode)
	}
	return modes
}()

// mlxConfig is what configs say of all layers, and of single ones by their module.
type mlxConfig struct {
	usual  []mlxMode
	layers []map[string]mlxMode
}

func (c *mlxConfig) join(other mlxConfig) {
	c.usual, c.layers = union(c.usual, other.usual...), append(c.layers, other.layers...)
}

func (c *mlxConfig) read(description gjson.Result) {
	layers := map[string]mlxMode{}
	for name, layer := range description.ForEach {
		if layer.IsObject() {
			layers[name.Str+"."] = parseMLXMode(layer)
		}
	}
	c.join(mlxConfig{[]mlxMode{parseMLXMode(description)}, []map[string]mlxMode{layers}})
}

// parseMLXMode fills gaps with MLX's defaults. A layer inherits nothing from the model.
func parseMLXMode(arguments gjson.Result) mlxMode {
	mode := mlxMode{cmp.Or(arguments.Get("mode").Str, affine), arguments.Get("bits").Int(), arguments.Get("group_size").Int()}
	if i := slices.IndexFunc(mlxModes, func(known mlxMode) bool { return known.name == mode.name }); i >= 0 {
		mode.bits, mode.group = cmp.Or(mode.bits, mlxModes[i].bits), cmp.Or(mode.group, mlxModes[i].group)
	}
	return mode
}

func (c *mlxConfig) modesOf(module string) (modes []mlxMode) {
	for _, layers := range c.layers {
		if mode, ok := layers[module]; ok {
			modes = union(modes, mode)
		}
	}
	if modes == nil {
		return c.usual
	}
	return modes
}

// mlx recognises a weight of U32 with scales, and in the affine mode biases.
func mlx(_ context.Context, m *Model, p *Part) (*Weight, error) {
	module, leaf := split(p.Name)
	if leaf != "weight" || p.Format != codec.U32 || len(p.Shape) < 2 || p.Size == 0 {
		return nil, nil
	}
	scales, last := m.Find(module+"scales"), len(p.Shape)-1
	if scales == nil {
		return nil, nil
	}
	if len(scales.Shape) != len(p.Shape) || !scales.Shape[:last].Equal(p.Shape[:last]) || scales.Size == 0 {
		return nil, errMisfit("MLX", p, scales)
	}
	mode, err := m.mlxModeOf(p, scales)
	if err != nil {
		return nil, err
	}
	scheme, groups := "MLX "+mode.name, scales.Shape[last]
	shape := append(slices.Clone(p.Shape[:last]), groups*mode.group)
	if formats, ok := mlxFloats[mode]; ok {
		return inRuns(p.Name, scheme, p, formats.codes, shape, scales, formats.scales, mode.group), nil
	}
	biases, err := m.need(scheme, module+"biases")
	if err != nil {
		return nil, err
	}
	if !isWideFloat(biases[0].Format) || !biases[0].Shape.Equal(scales.Shape) {
		return nil, errInconsistent(scheme, p, biases[0])
	}
	return packed(p.Name, scheme, p, shape, &data.Packing{
		Bits: mode.bits, Rows: shape[:last].Elements(), Columns: shape[last], RowBytes: p.Shape[last] * 4,
		BlockRows: 1, BlockColumns: mode.group, GridColumns: groups,
		Scales: data.GridOf(&scales.Stored, data.ByRows), Biases: data.GridOf(&biases[0].Stored, data.ByRows),
	}), nil
}

// mlxModeOf returns the one mode that fits. The shapes give only bits times group.
func (m *Model) mlxModeOf(p, scales *Part) (mlxMode, error) {
	module, _ := split(p.Name)
	stated, last := m.described.mlx.modesOf(module), len(p.Shape)-1
	for _, mode := range stated {
		if !slices.Contains(mlxModes, mode) {
			return mode, fmt.Errorf("%s names MLX's mode %q with %d bits in groups of %d, which is not supported: %w",
				m.described.source, mode.name, mode.bits, mode.group, errUseProducer)
		}
	}
	fitting := slices.DeleteFunc(slices.Clone(mlxModes), func(mode mlxMode) bool {
		hasType := mode.name == affine && isWideFloat(scales.Format) || mode.name != affine && scales.Format == codec.U8
		return !hasType || scales.Shape[last]*mode.group*mode.bits != p.Shape[last]*32 || stated != nil && !slices.Contains(stated, mode)
	})
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case stated != nil:
		return mlxMode{}, fault.Damaged("MLX's bits and group size in %s do not fit %s %v with scales of %s %v in one way: %w",
			m.described.source, p.Type(), p.Shape, scales.Type(), scales.Shape, errOtherConfig)
	case len(fitting) == 0:
		return mlxMode{}, errMisfit("MLX", p, scales)
	}
	return mlxMode{}, fmt.Errorf("it is ambiguous, since MLX gives these shapes to %d bits in groups of %d, and to %d in groups of %d: %w",
		fitting[0].bits, fitting[0].group, fitting[1].bits, fitting[1].group, errNeedsConfig)
}
