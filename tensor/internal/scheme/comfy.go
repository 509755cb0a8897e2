package scheme

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
)

const (
	comfyFP8      = "ComfyUI FP8"
	comfyMetadata = "_quantization_metadata"
	comfyTensor   = "comfy_quant"
	comfyOlder    = "scaled_fp8"
)

// comfyMarkers is what ComfyUI notes of each layer, as JSON in the metadata or
// in a tensor of bytes.
type comfyMarkers struct {
	present bool
	older   bool                  // there is only a marker for the whole model
	layers  map[string]comfyLayer // by the name of the weight
	blank   []*Part               // markers of nothing but zeros, which say nothing
	damaged error
}

type comfyLayer struct {
	format  string
	rotated bool
	shape   tensor.Shape // before padding, or nil
}

var comfyFormats = map[string]codec.Format{
	"float8_e4m3fn": codec.E4M3FN, "float8_e5m2": codec.E5M2, "float8_e4m3fn_rowwise": codec.E4M3FN, "float8_e4m3fn_block3d": codec.E4M3FN,
}

func (m *Model) readComfyMarkers(ctx context.Context) error {
	c := &m.comfy
	c.layers = map[string]comfyLayer{}
	for _, shard := range m.Shards {
		if text, ok := shard.Metadata[comfyMetadata]; ok {
			c.present = true
			d := c.parse(comfyMetadata, []byte(text))
			for name, layer := range d.Get("layers").ForEach {
				c.add(name.Str+".weight", layer)
			}
		}
	}
	for _, p := range m.Parts {
		module, leaf := split(p.Name)
		switch {
		case strings.HasSuffix(leaf, comfyOlder):
			p.Role, c.older = Marker, true
		case leaf == comfyTensor:
			text := make([]byte, min(p.Size, maxSmallBytes))
			if err := p.Read(ctx, text, 0); err != nil {
				return err
			}
			text = bytes.TrimRight(text, "\x00")
			if len(text) == 0 {
				c.blank = append(c.blank, p)
				continue
			}
			p.Role, c.present = Marker, true
			d := c.parse(p.Name, text)
			c.add(module+"weight", d.Get())
		}
	}
	return nil
}

func (c *comfyMarkers) parse(name string, text []byte) jsonedit.Document {
	d, err := jsonedit.Parse(text)
	if err != nil {
		c.damaged = fault.Damaged("ComfyUI's marker %q is damaged, since %w: download the file again", name, err)
	}
	return d
}

func (c *comfyMarkers) add(weight string, layer gjson.Result) {
	if layer.Type == gjson.String {
		c.layers[weight] = comfyLayer{format: layer.Str}
		return
	}
	marked := comfyLayer{format: layer.Get("format").String(), rotated: layer.Get("convrot").Bool() || layer.Get("params.convrot").Bool()}
	for _, extent := range layer.Get("orig_shape").Array() {
		marked.shape = append(marked.shape, extent.Int())
	}
	c.layers[weight] = marked
}

// layerOf allows for metadata that leaves out a prefix such as "model.diffusion_model.".
func (c *comfyMarkers) layerOf(weight string) (name string, ok bool) {
	for more := c.present; more; _, weight, more = strings.Cut(weight, ".") {
		if _, ok := c.layers[weight]; ok {
			return weight, true
		}
	}
	return "", false
}

// float8Of returns the format that a weight is marked with, or zero.
func (c *comfyMarkers) float8Of(weight string) codec.Format {
	name, _ := c.layerOf(weight)
	return comfyFormats[c.layers[name].format]
}

// comfyOwnLayout takes whatever ComfyUI marks as other than plain float8.
func comfyOwnLayout(_ context.Context, m *Model, p *Part) (*Weight, error) {
	name, marked := m.comfy.layerOf(p.Name)
	switch layer := m.comfy.layers[name]; {
	case m.comfy.damaged != nil && isCodes(p):
		return nil, m.comfy.damaged
	case !marked:
		return nil, nil
	case layer.rotated:
		return nil, errors.New("ComfyUI's convrot rotates the weights, which is not supported: start from the unquantized model")
	case layer.format == "nvfp4":
		return comfyNVFP4(m, p, layer.shape)
	case comfyFormats[layer.format] == 0:
		return nil, errComfyLayout(layer.format)
	}
	return nil, nil
}

func errComfyLayout(format string) error {
	return fmt.Errorf("ComfyUI's format %q is not supported: %w", format, errUseProducer)
}

// HasComfyLayers reports whether the model names the format of each layer, in
// words that exist for e4m3fn and e5m2 only.
func (m *Model) HasComfyLayers() bool { return m.comfy.present }

// Unmark returns a shard's metadata with ComfyUI's notes on the kept weights only.
func (m *Model) Unmark(metadata map[string]string, kept []string) map[string]string {
	text, ok := metadata[comfyMetadata]
	if !ok {
		return metadata
	}
	metadata = maps.Clone(metadata)
	delete(metadata, comfyMetadata)
	d, err := jsonedit.Parse([]byte(text))
	if err != nil || len(kept) == 0 {
		return metadata
	}
	keep := map[string]bool{}
	for _, weight := range kept {
		name, _ := m.comfy.layerOf(weight)
		keep[name] = true
	}
	var members []string
	for name, layer := range d.Get("layers").ForEach {
		if keep[name.Str+".weight"] {
			members = append(members, name.Raw+":"+layer.Raw)
		}
	}
	d.Set("layers", []byte("{"+strings.Join(members, ",")+"}"))
	metadata[comfyMetadata] = string(d.Bytes())
	return metadata
}
