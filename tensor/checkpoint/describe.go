package checkpoint

import (
	"errors"
	"maps"
	"slices"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/torch"
)

// File describes a file of tensors.
type File struct {
	Name     string            `json:"name"` // within the folder, with slashes
	Kind     tensor.Kind       `json:"format"`
	Size     int64             `json:"bytes"`
	Metadata map[string]string `json:"metadata,omitempty"`
	Tensors  []Tensor          `json:"tensors"`
	// NonTensors are the other entries of a PyTorch file, and Callables are the classes and
	// functions that Python would import for them. None of those is run.
	NonTensors []torch.Other `json:"non_tensors,omitempty"`
	Callables  []string      `json:"callables,omitempty"`
	// Version and ByteOrder are those of a GGUF file.
	Version   int    `json:"version,omitempty"`
	ByteOrder string `json:"byte_order,omitempty"`
}

// Tensor describes a tensor as it is stored.
type Tensor struct {
	Name  string       `json:"name"`
	Type  string       `json:"type"`
	Shape tensor.Shape `json:"shape"`
	Size  int64        `json:"bytes"` // or [UnknownSize]
	// Scheme names the quantization of a weight that has scales.
	Scheme string `json:"scheme,omitempty"`
	// Refusal says why the tensor cannot be converted.
	Refusal string `json:"refusal,omitempty"`
	// Err is that refusal as an error, which may wrap an [*Advice].
	Err error `json:"-"`
}

// Files describes the files and their tensors, both by name.
func (c *Checkpoint) Files() []File {
	files := make([]File, len(c.sources))
	for i, s := range c.sources {
		tensors := make([]Tensor, len(s.parts))
		for j, p := range s.parts {
			tensors[j] = describe(p)
		}
		files[i] = File{s.name, s.kind, s.size, maps.Clone(s.metadata), tensors, slices.Clone(s.nonTensors), slices.Clone(s.callables), 0, ""}
		if s.gguf != nil {
			files[i].Version, files[i].ByteOrder = s.gguf.Version, s.gguf.Order.String()
		}
	}
	return files
}

func describe(p *scheme.Part) Tensor {
	t := Tensor{Name: p.Name, Type: p.Type(), Shape: slices.Clone(p.Shape), Size: p.Size}
	if p.Role == scheme.Quantized {
		t.Scheme = p.Weight.Scheme
	}
	if p.Refusal != nil {
		t.Err = errors.Unwrap(p.Refusal)
		t.Refusal = t.Err.Error()
	}
	return t
}
