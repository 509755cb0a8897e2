package checkpoint

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

const safetensorsEnding = ".safetensors"

func isShard(name string) bool { return strings.EqualFold(path.Ext(name), safetensorsEnding) }

var (
	// Diffusers puts a variant's name before ".json".
	indexName       = regexp.MustCompile(`(?i)\.safetensors\.index(\.\w+)?\.json$`)
	pickleIndexName = regexp.MustCompile(`(?i)\.(?:bin|pt|pth|ckpt)\.index(\.\w+)?\.json$`)

	pickleName = regexp.MustCompile(`(?i)\.(bin|pt|pth|ckpt)$`)
	// loadedPickle matches the names under which loaders look for weights, with a
	// variant and a shard's number.
	loadedPickle = regexp.MustCompile(`^(pytorch_model|diffusion_pytorch_model|adapter_model|open_clip_pytorch_model)([.-].*)?\.bin$`)
	// trainerState matches what trainers save beside a model.
	trainerState = regexp.MustCompile(`^(training_args|optimizer|scheduler|scaler|rng_state|random_states)`)
)

func isIndex(name string) bool {
	return indexName.MatchString(name) || pickleIndexName.MatchString(name)
}

// safetensorsName returns the name under which loaders look for a PyTorch file or its
// index once it is converted. A safetensors file or index keeps its name.
func safetensorsName(name string) string {
	folder, base := path.Split(name)
	switch {
	case isShard(base), indexName.MatchString(base):
		return name
	case pickleIndexName.MatchString(base):
		base = pickleIndexName.ReplaceAllString(base, safetensorsEnding+".index$1.json")
	default:
		base = pickleName.ReplaceAllString(base, "") + safetensorsEnding
	}
	for _, prefix := range []string{"", "open_clip_"} {
		if rest, ok := strings.CutPrefix(base, prefix+"pytorch_model"); ok {
			base = prefix + "model" + rest
		}
	}
	return folder + base
}

// findWeights sorts a folder's files. It returns those of the tensors, and leaves the
// indexes, the twins and the others in c.
func (c *Checkpoint) findWeights(files []*inputFile) (weights []*inputFile, err error) {
	isWeights := map[string]bool{} // has all files
	for _, file := range files {
		isWeights[file.name] = isShard(file.name)
	}
	hasSafetensors := anyIsSet(isWeights)
	repeatsSafetensors := twinTest(isWeights)
	for _, file := range files {
		if repeatsSafetensors(file.name) {
			isWeights[file.name] = false
		} else if loadedPickle.MatchString(path.Base(file.name)) {
			isWeights[file.name] = true
		}
	}
	isUsed := map[string]bool{} // of the indexes
	for _, file := range files {
		if !isIndex(file.name) || repeatsSafetensors(file.name) {
			continue
		}
		x, err := c.readIndex(file.name)
		hasShard := false
		for shard := range x.shards {
			if _, exists := isWeights[shard]; exists && !repeatsSafetensors(shard) {
				isWeights[shard], hasShard = true, true
			}
		}
		switch {
		case hasSafetensors && !hasShard && !indexName.MatchString(file.name): // left over from the model's PyTorch files
		case err != nil:
			return nil, err
		default:
			c.indexes, isUsed[file.name] = append(c.indexes, x), true
		}
	}
	if !anyIsSet(isWeights) {
		for _, file := range lonePickles(files) {
			isWeights[file.name] = true
		}
	}
	for _, file := range files {
		switch {
		case isWeights[file.name]:
			weights = append(weights, file)
		case isUsed[file.name]:
		case repeatsSafetensors(file.name):
			c.twins = append(c.twins, file)
		default:
			c.others = append(c.others, file)
			if c.checksums[file.name], err = readChecksums(file); err != nil {
				return nil, err
			}
		}
	}
	return weights, nil
}

func anyIsSet(flags map[string]bool) bool {
	return slices.Contains(slices.Collect(maps.Values(flags)), true)
}

// sideFileTest returns the test for the weights that are copied if they cannot be read:
// those beside safetensors that only their name made us take for PyTorch's.
func (c *Checkpoint) sideFileTest(weights []*inputFile) func(*inputFile) bool {
	hasSafetensors := slices.ContainsFunc(weights, func(f *inputFile) bool { return isShard(f.name) })
	return func(f *inputFile) bool {
		return hasSafetensors && !isShard(f.name) && !slices.ContainsFunc(c.indexes, func(x *index) bool { return x.shards[f.name] != "" })
	}
}

// lonePickles returns the one PyTorch file, or the one series of them, at the top of a
// folder. Of several, none is known to be the model.
func lonePickles(files []*inputFile) (pickles []*inputFile) {
	patterns := map[string]bool{}
	for _, file := range files {
		if path.Dir(file.name) == "." && isPickle(file) && !trainerState.MatchString(file.name) {
			pattern, _ := series(file.name)
			patterns[pattern], pickles = true, append(pickles, file)
		}
	}
	if len(patterns) > 1 {
		return nil
	}
	return pickles
}

// isPickle looks into a file only if it is named like one.
func isPickle(file *inputFile) bool {
	if !pickleName.MatchString(file.name) {
		return false
	}
	_, err := tensor.Identify(file, file.size)
	return errors.Is(err, tensor.ErrPickle)
}

// otherFormats names the formats of weights that a folder is not read for, by their endings.
var otherFormats = map[string]string{
	".onnx": "ONNX", ".h5": "HDF5 (Keras or TensorFlow)", ".hdf5": "HDF5 (Keras or TensorFlow)", ".keras": "Keras", ".pb": "TensorFlow",
	".tflite": "TensorFlow Lite", ".msgpack": "msgpack (Flax)", ".ot": "libtorch", ".mlmodel": "Core ML", ".nemo": "NeMo",
	".pdparams": "PaddlePaddle", ".engine": "TensorRT", ".distcp": "PyTorch's distributed checkpoint", ".pkl": "Python pickle",
	".bin": "unknown .bin", ".pt": "unknown .pt", ".pth": "unknown .pth", ".ckpt": "unknown .ckpt",
	".gguf": "GGUF", ".npy": "npy", ".npz": "npz",
}

// errNoWeights says what a folder holds in place of weights that we read.
func (c *Checkpoint) errNoWeights() error {
	found, advice := map[string][]string{}, "get the model as safetensors or PyTorch files"
	for _, file := range c.others {
		format := otherFormats[strings.ToLower(path.Ext(file.name))]
		if isPickle(file) {
			format = "PyTorch"
		}
		if slices.Contains([]string{"PyTorch", "GGUF", "npy", "npz"}, format) {
			advice = "name one file as the input"
		}
		if format != "" {
			found[format] = append(found[format], file.name)
		}
	}
	what := "no .safetensors file, and no PyTorch file that is known to be the model"
	for i, format := range slices.Sorted(maps.Keys(found)) {
		separator, names := ", ", found[format]
		if i == 0 {
			separator = ", but "
		}
		what += separator + words.Count(len(names), format+" file") + " (" + someOf(names) + ")"
	}
	return fault.Unsupported("%s: the folder holds %s: %s", c.display("."), what, advice)
}

// someOf joins the first few names.
func someOf(names []string) string {
	const most = 8
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + words.Count(len(names)-most, "other")
	}
	return strings.Join(names, ", ")
}
