package scheme

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// A recogniser describes the weight whose codes a tensor holds, and package data
// does the rest. It returns nil for a tensor that is not its own, and an error for
// one that is but cannot be read.
type recogniser func(context.Context, *Model, *Part) (*Weight, error)

// recognisers are tried in turn on each tensor.
var recognisers = []recogniser{
	comfyOwnLayout, bitsAndBytes4, bitsAndBytes8, qweight, mlx, compressedPacked, compressedBytes,
	gptOSS, nvfp4, compressedMXFP4, deepSeekFP4, stackedFP8, scaledFP8,
}

// packed returns a weight that the general reader takes.
func packed(name, scheme string, p *Part, shape tensor.Shape, packing *data.Packing) *Weight {
	values := data.Values{Data: &p.Stored, Shape: shape, Packing: packing}
	switch {
	case packing.Coding == data.Signed:
		values.Format = codec.I8
	case packing.Bits == 8:
		values.Format = codec.U8
	case packing.Bits == 4:
		values.Format = codec.U4
	}
	return &Weight{name, scheme, values}
}

// inRuns returns a weight of floats in C order, with a scale for each run of a row.
func inRuns(name, scheme string, p *Part, format codec.Format, shape tensor.Shape, scales *Part, scaleFormat codec.Format, run int64) *Weight {
	return &Weight{name, scheme, data.Values{
		Data: &p.Stored, Format: format, Shape: shape,
		Scales: &data.Scales{Grid: &scales.Stored, Format: scaleFormat, Columns: shape[len(shape)-1], BlockRows: 1, BlockColumns: run},
	}}
}

func setColumnGroups(packing *data.Packing, scheme string, p, groups *Part) error {
	if groups.Format != codec.I32 || !groups.Shape.Equal(tensor.Shape{packing.Columns}) {
		return errInconsistent(scheme, p, groups)
	}
	if packing.GridColumns > data.MaxGroups {
		return fmt.Errorf("%q orders %d groups, which is past the limit of %d: %w", groups.Name, packing.GridColumns, data.MaxGroups, errUseProducer)
	}
	packing.ColumnGroups = &groups.Stored
	return nil
}

// need returns the tensors that a scheme cannot do without.
func (m *Model) need(scheme string, names ...string) ([]*Part, error) {
	parts := make([]*Part, len(names))
	for i, name := range names {
		parts[i] = m.Find(name)
		if parts[i] == nil {
			return nil, m.errMissing(scheme, name)
		}
	}
	return parts, nil
}

// checkMethod refuses a config that names only other methods than these.
func (m *Model) checkMethod(scheme string, methods ...string) error {
	if q := &m.described; q.refusal == nil && len(q.methods) > 0 && !slices.ContainsFunc(methods, q.names) {
		return m.errOtherMethod(scheme)
	}
	return m.described.refusal
}

func (m *Model) errOtherMethod(scheme string) error {
	return fault.Damaged("it is %s, but %s names the method %s: %w", scheme, m.described.source, strings.ToUpper(m.described.methods[0]), errOtherConfig)
}

// checkNotConv1D refuses the layers of GPT-2 and its kin. Quantizers transpose those
// into linear layers, and transformers would not turn them back.
func (m *Model) checkNotConv1D(module string) error {
	model, _ := m.Config.ModelTypes()
	_, layer := split(strings.TrimSuffix(module, "."))
	if slices.Contains([]string{"gpt2", "gpt-sw3", "openai-gpt", "imagegpt", "decision_transformer", "clvp"}, model) &&
		slices.Contains([]string{"c_attn", "q_attn", "c_proj", "c_fc"}, layer) {
		return fmt.Errorf("it is a Conv1D of %s, which was transposed to be quantized and is not supported: %w", model, errUseProducer)
	}
	return nil
}

// smallReader reads the few bytes that a recogniser needs. Those of all layers lie
// together in a file, so it reads ahead.
type smallReader struct {
	file    *data.File
	offset  int64
	bytes   []byte
	failure error // ends the recognition
}

const maxSmallBytes, smallReadAhead = 1 << 20, 16 << 10

// readSmall returns the start of a tensor, or zeros after a failure.
func (m *Model) readSmall(ctx context.Context, p *Part) []byte {
	r, result := &m.small, make([]byte, min(p.Size, maxSmallBytes))
	if r.file != p.File || p.Offset < r.offset || p.Offset+int64(len(result)) > r.offset+int64(len(r.bytes)) {
		r.file, r.offset, r.bytes = p.File, p.Offset, slices.Grow(r.bytes[:0], smallReadAhead)[:smallReadAhead]
		n := 0
		if file, err := p.File.Reader(ctx); err == nil && len(result) <= smallReadAhead {
			n, _ = io.ReadFull(io.NewSectionReader(file, p.Offset, smallReadAhead), r.bytes) // Read words any error below
		}
		r.bytes = r.bytes[:n]
		if n < len(result) {
			r.failure = errors.Join(r.failure, p.Read(ctx, result, 0))
			return result
		}
	}
	copy(result, r.bytes[p.Offset-r.offset:])
	return result
}

var (
	errNeedsConfig   = errors.New("put the model's config.json beside the file")
	errOtherConfig   = errors.New("check that the config belongs to these weights")
	errDownloadAgain = errors.New("download the file again")
)

// errMisfit is for a layout that we do not know.
func errMisfit(scheme string, p, scale *Part) error {
	return fmt.Errorf("it is named like %s, but %s %v does not go with its scale %q of %s %v: %w",
		scheme, p.Type(), p.Shape, scale.Name, scale.Type(), scale.Shape, errUseProducer)
}

// errInconsistent is for a layout that we do know, and one tensor that contradicts it.
func errInconsistent(scheme string, p, side *Part) error {
	return fault.Damaged("it is %s, but %s %v does not go with %q of %s %v: %w", scheme, p.Type(), p.Shape, side.Name, side.Type(), side.Shape, errDownloadAgain)
}

func (m *Model) errMissing(scheme, name string) error {
	return fault.Incomplete("it is %s, but its %q is missing: %s", scheme, name, m.wayToComplete())
}
