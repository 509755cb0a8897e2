package checkpoint

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// twinNames lists, for each name under which loaders look for safetensors, the
// names under which they look for the same weights in other formats. Any other
// file of weights may be the only one of its kind, such as a speech tokenizer.
var twinNames = map[string][]string{
	"model": {
		"pytorch_model.bin", "tf_model.h5", "flax_model.msgpack", "rust_model.ot",
		"consolidated.safetensors", "consolidated.pth", // Mistral's and Meta's layouts
		"original/consolidated.safetensors", "original/consolidated.pth", "original/model.safetensors", "metal/model.bin",
		"model.onnx", "model.onnx_data", "model.onnx.data", "onnx/model.onnx", "onnx/model.onnx_data", "onnx/model.onnx.data",
		"openvino/openvino_model.bin", "openvino/openvino_model.xml",
	},
	"diffusion_pytorch_model": {"diffusion_pytorch_model.bin", "diffusion_flax_model.msgpack"},
	"adapter_model":           {"adapter_model.bin"},
	"open_clip_model":         {"open_clip_pytorch_model.bin"},
}

// weightsName is a file's name without what tells its shards and its index apart.
type weightsName struct {
	path    string // such as "unet/diffusion_pytorch_model.bin"
	variant string // such as "fp16"
}

var (
	shardMark      = regexp.MustCompile(`-+\d+-of-\d+|\.\d\d\b`)
	weightsEndings = []string{"safetensors", "bin", "h5", "msgpack", "ot", "pth", "onnx", "onnx_data", "data", "xml"}
)

func parseWeightsName(name string) weightsName {
	folder, base := path.Split(name)
	pieces := strings.Split(shardMark.ReplaceAllString(base, ""), ".")
	if slices.Contains(pieces, "index") && path.Ext(base) == ".json" {
		pieces = slices.DeleteFunc(pieces[:len(pieces)-1], func(piece string) bool { return piece == "index" })
	}
	var parsed weightsName
	for i, piece := range slices.Compact(pieces) {
		switch {
		case i == 0:
			parsed.path = folder + piece
		case slices.Contains(weightsEndings, piece):
			parsed.path += "." + piece
		default:
			parsed.variant += "." + piece
		}
	}
	return parsed
}

// findTwinsOfPickles follows the opening of the weights, since a PyTorch file that
// cannot be read stands in for nothing.
func (c *Checkpoint) findTwinsOfPickles() {
	isWeights, isOpen := map[string]bool{}, map[weightsName]bool{}
	for _, s := range c.sources {
		isWeights[s.name], isOpen[parseWeightsName(s.name)] = true, true
	}
	isTwin := twinTest(isWeights)
	c.others = slices.DeleteFunc(c.others, func(file *inputFile) bool {
		repeats := isTwin(file.name) && !isOpen[parseWeightsName(file.name)]
		if repeats {
			c.twins = append(c.twins, file)
		}
		return repeats
	})
}

// twinTest returns the test for files that repeat those which hold the weights.
func twinTest(isWeights map[string]bool) func(name string) bool {
	twins := map[weightsName]bool{}
	for name, ok := range isWeights {
		if !ok {
			continue
		}
		shard := parseWeightsName(safetensorsName(name))
		folder, stem := path.Split(strings.TrimSuffix(shard.path, ".safetensors"))
		for _, twin := range twinNames[stem] {
			twins[weightsName{folder + twin, shard.variant}] = true
		}
	}
	return func(name string) bool { return twins[parseWeightsName(name)] }
}
