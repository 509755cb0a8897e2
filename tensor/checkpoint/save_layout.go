package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/npy"
)

// savedTensor is one tensor of a Writer.
type savedTensor struct {
	result
	given codec.Format // of the arrays that it is written from
	file  *savedFile
	sink  *data.Sink // nil until it is first written to
}

func (t *savedTensor) isWhole() bool { return t.sink != nil && t.sink.Count == t.shape.Elements() }

// savedFile is one file of a Writer.
type savedFile struct {
	name    string // in the folder, if there is one
	header  []byte
	size    int64
	tensors []*savedTensor // in the order of their data
	left    int            // tensors that are not whole yet

	to      io.WriterAt  // nil until it is first written to
	output  *output.File // nil for a stream
	archive *npy.ArchiveWriter
}

func (o *SaveOptions) check(kind tensor.Kind) error {
	switch {
	case kind != tensor.Safetensors && kind != tensor.NPY && kind != tensor.NPZ:
		return fmt.Errorf("cannot save as %q: choose safetensors, npy or npz", kind)
	case kind != tensor.Safetensors && len(o.Metadata) > 0:
		return fmt.Errorf("%s has no place for Metadata: leave it out, or save safetensors", kind)
	case o.MaxShardSize < 0:
		return errors.New("MaxShardSize is negative")
	case o.To == 0:
		return nil
	}
	return (&Options{To: o.To, Overflow: codec.Strict}).check(kind)
}

// savedFormat returns the format in which an array is saved.
func (o *SaveOptions) savedFormat(f codec.Format, kind tensor.Kind) codec.Format {
	isCast := f.IsFloat() && (f.Bits() >= 16 || scheme.IsFloat8(f))
	switch {
	case o.To != 0 && isCast:
		return o.To
	case kind == tensor.Safetensors || f.LittleEndian() == codec.BF16: // which have no other order there
		return f.LittleEndian()
	}
	return f
}

// layOutSaved deals the tensors out to files, by name, and places them there.
func layOutSaved(kind tensor.Kind, specs map[string]Spec, o *SaveOptions) ([]*savedFile, error) {
	if err := o.check(kind); err != nil {
		return nil, err
	}
	layouts, filled := []*layout{{}}, int64(0)
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		spec := specs[name]
		if err := spec.check(); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		r := result{name: name, format: o.savedFormat(spec.Format, kind), shape: slices.Clone(spec.Shape)}
		if o.MaxShardSize > 0 && filled > 0 && filled+r.size() > o.MaxShardSize {
			layouts, filled = append(layouts, &layout{}), 0
		}
		last := layouts[len(layouts)-1]
		last.results, filled = append(last.results, r), filled+r.size()
	}
	files := make([]*savedFile, len(layouts))
	for i, l := range layouts {
		if err := l.place(kind, o.Metadata, nil); err != nil {
			return nil, err
		}
		f := &savedFile{name: numberedName("model", i, len(layouts)), header: l.header, size: l.size, left: len(l.results)}
		for _, r := range l.results {
			f.tensors = append(f.tensors, &savedTensor{result: r, given: specs[r.name].Format, file: f})
		}
		files[i] = f
	}
	return files, nil
}

var savedShardName = regexp.MustCompile(`^model-\d+-of-\d+\.safetensors$`)

const savedIndexName = "model.safetensors.index.json"

func writeSavedIndex(w io.Writer, files []*savedFile) error {
	var index struct {
		Metadata struct {
			TotalSize int64 `json:"total_size"`
		} `json:"metadata"`
		WeightMap map[string]string `json:"weight_map"`
	}
	index.WeightMap = map[string]string{}
	for _, f := range files {
		for _, t := range f.tensors {
			index.WeightMap[t.name] = f.name
			index.Metadata.TotalSize += t.size()
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(index)
}
