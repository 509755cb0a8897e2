package scheme

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// qweightConfig is what the configs of AWQ and GPTQ say. Layers may differ in bits and groups.
type qweightConfig struct {
	bits, groupSizes []int64
	formats          []string
	reordersColumns  bool
}

func (c *qweightConfig) join(other qweightConfig) {
	c.bits, c.groupSizes, c.formats = union(c.bits, other.bits...), union(c.groupSizes, other.groupSizes...), union(c.formats, other.formats...)
	c.reordersColumns = c.reordersColumns || other.reordersColumns
}

func (c *qweightConfig) read(method string, description gjson.Result) {
	addSizes := func(layers gjson.Result) {
		for _, bits := range layers.Get("[bits,w_bit,wbits]").Array() {
			c.bits = union(c.bits, bits.Int())
		}
		for _, size := range layers.Get("[group_size,q_group_size]").Array() {
			c.groupSizes = union(c.groupSizes, size.Int())
		}
	}
	addSizes(description)
	for _, override := range description.Get("dynamic").ForEach {
		addSizes(override)
	}
	c.reordersColumns = c.reordersColumns || description.Get("desc_act").Bool()
	keys := "[checkpoint_format,format]"
	if method == "awq" {
		keys = "[version,format]"
	}
	for _, format := range description.Get(keys).Array() {
		if format.Str != "" {
			c.formats = union(c.formats, strings.ToLower(format.Str))
		}
	}
	// Older configs name these two in other ways.
	if description.Get("is_marlin_format").Bool() {
		c.formats = union(c.formats, "marlin")
	}
	if description.Get("backend").Str == "llm-awq" {
		c.formats = union(c.formats, "llm-awq")
	}
}

// checkFormat refuses a layout that is not among the known ones.
func (m *Model) checkFormat(scheme string, known ...string) error {
	formats := m.described.qweight.formats
	for _, format := range formats {
		if !slices.Contains(known, format) {
			return fmt.Errorf("%s names the version %q of %s, which is not supported: %w", m.described.source, format, scheme, errUseProducer)
		}
	}
	if len(formats) > 1 {
		return fault.Damaged("the configs say both %q and %q, which differ in what a zero point means: remove the one that is wrong", formats[0], formats[1])
	}
	return nil
}

// qweight recognises AWQ and GPTQ, which have the same names. Both store a weight [N,K]
// transposed, with scales [groups,N]. AWQ packs along N, and GPTQ along K.
func qweight(_ context.Context, m *Model, p *Part) (*Weight, error) {
	const either = "AWQ or GPTQ"
	module, leaf := split(p.Name)
	if leaf != "qweight" {
		return nil, nil
	}
	err := m.checkMethod(either, "awq", "gptq")
	switch {
	case err != nil:
	case m.described.names("awq"):
		err = m.checkFormat("AWQ", "gemm")
	case m.described.names("gptq"):
		err = m.checkFormat("GPTQ", "gptq", "gptq_v2")
	}
	if err != nil {
		return nil, err
	}
	if p.Format != codec.I32 || len(p.Shape) != 2 || p.Size == 0 {
		return nil, fmt.Errorf("it is named like %s, but a layout of %s %v is not supported: %w", either, p.Type(), p.Shape, errUseProducer)
	}
	sides, err := m.need(either, module+"scales", module+"qzeros")
	if err != nil {
		return nil, err
	}
	scales, zeros := sides[0], sides[1]
	if !isWideFloat(scales.Format) || len(scales.Shape) != 2 || scales.Size == 0 {
		return nil, errMisfit(either, p, scales)
	}
	packing := &data.Packing{
		Rows: scales.Shape[1], BlockRows: 1, GridColumns: scales.Shape[0],
		Scales: data.GridOf(&scales.Stored, data.ByColumns), PackedZeros: data.PackedZeros{Data: &zeros.Stored},
	}
	scheme, fit := "AWQ", m.fitAWQ
	if m.described.names("gptq") || !m.described.names("awq") && p.Shape[1] == packing.Rows {
		scheme, fit = "GPTQ", m.fitGPTQ
	}
	if err := fit(packing, p, scales); err != nil {
		return nil, err
	}
	if zeros.Format != codec.I32 || !zeros.Shape.Equal(tensor.Shape{packing.GridColumns, data.Words(packing.Rows, packing.Bits)}) {
		return nil, errInconsistent(scheme, p, zeros)
	}
	return packed(module+"weight", scheme, p, tensor.Shape{packing.Rows, packing.Columns}, packing), m.checkNotConv1D(module)
}

// fitAWQ needs no config: no other version has these shapes, and groups are never cropped.
func (m *Model) fitAWQ(packing *data.Packing, p, scales *Part) error {
	const bits = 4
	config, columns := &m.described.qweight, p.Shape[0]
	if len(config.bits) > 0 && !slices.Contains(config.bits, bits) {
		return errForeign(fmt.Sprintf("%d-bit AWQ", config.bits[0]))
	}
	size := columns / packing.GridColumns
	switch {
	case p.Shape[1]*32/bits == packing.Rows && columns%packing.GridColumns == 0 && size%2 == 0:
	case m.described.names("awq"):
		return errInconsistent("AWQ", p, scales)
	default:
		return errMisfit("AWQ or GPTQ", p, scales)
	}
	if len(config.groupSizes) > 0 && !slices.Contains(config.sizesThatFit(columns, packing.GridColumns), size) {
		return m.errGroupSize(columns, scales)
	}
	packing.Bits, packing.Columns, packing.RowBytes, packing.BlockColumns = bits, columns, columns/2, size
	packing.Layout, packing.PackedZeros.Layout = data.InterleavedTransposed, data.Interleaved
	return nil
}

func (m *Model) fitGPTQ(packing *data.Packing, p, scales *Part) error {
	const scheme = "GPTQ"
	config := &m.described.qweight
	module, _ := split(p.Name)
	order := m.Find(module + "g_idx")
	switch {
	case !m.described.names("gptq"):
		return fmt.Errorf("it is ambiguous, since GPTQ stores zero points in two ways that its tensors do not tell apart: %w", errNeedsConfig)
	case p.Shape[1] != packing.Rows:
		return errInconsistent(scheme, p, scales)
	case order == nil && config.reordersColumns && packing.GridColumns > 1:
		return m.errMissing(scheme, module+"g_idx")
	}
	bits := slices.DeleteFunc(slices.Clone(config.bits), func(bits int64) bool {
		return bits < 1 || bits > 8 || data.Words(packing.Rows, bits)*packing.GridColumns*4 != packing.PackedZeros.Data.Size ||
			order != nil && data.Words(order.Shape.Elements(), bits) != p.Shape[0]
	})
	switch {
	case len(bits) != 1:
		return fault.Damaged("the bits in %s do not fit %s %v, its zero points and its g_idx in one way: %w", m.described.source, p.Type(), p.Shape, errOtherConfig)
	case !slices.Contains([]int64{2, 4, 8}, bits[0]):
		return errForeign(fmt.Sprintf("%d-bit GPTQ", bits[0]))
	}
	packing.Bits, packing.Columns, packing.RowBytes = bits[0], p.Shape[0]*32/bits[0], p.Shape[0]*4
	packing.Layout, packing.PackedZeros.LessOne = data.WordsDown, !slices.Contains(config.formats, "gptq_v2")
	if order != nil {
		packing.Columns = order.Shape.Elements()
	}
	sizes := config.sizesThatFit(packing.Columns, packing.GridColumns)
	switch {
	case order != nil && (len(sizes) > 0 || len(config.groupSizes) == 0):
		packing.BlockColumns = packing.Columns // g_idx says it all
		return setColumnGroups(packing, scheme, p, order)
	case len(sizes) != 1:
		return m.errGroupSize(packing.Columns, scales)
	}
	packing.BlockColumns = sizes[0]
	return nil
}

// sizesThatFit returns the sizes that cut the columns into so many groups. −1 means all columns.
func (c *qweightConfig) sizesThatFit(columns, groups int64) (sizes []int64) {
	for _, size := range c.groupSizes {
		if size == -1 || size > columns {
			size = columns
		}
		if size > 0 && ceil.Div(columns, size) == groups {
			sizes = union(sizes, size)
		}
	}
	return sizes
}

func (m *Model) errGroupSize(columns int64, scales *Part) error {
	return fault.Damaged("the group size in %s does not fit %d columns with the scales %v in one way: %w", m.described.source, columns, scales.Shape, errOtherConfig)
}
