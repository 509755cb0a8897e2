package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/output"
)

// Skipped is a file or folder that the output leaves out.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// otherFile is a file that holds no tensors of ours.
type otherFile struct {
	name string
	size int64
}

func isShard(name string) bool { return strings.EqualFold(path.Ext(name), ".safetensors") }

// Diffusers puts a variant's name before ".json".
var indexName = regexp.MustCompile(`(?i)\.safetensors\.index(\.\w+)?\.json$`)

func (c *Checkpoint) openFolder(ctx context.Context) error {
	c.read = append(c.read, c.display("."))
	var w walker
	if err := w.walk(ctx, c, ".", 0); err != nil {
		return err
	}
	var shardNames []string
	isCopy := copyTest(w.files)
	for _, file := range w.files {
		switch {
		case isCopy(file.name):
			c.skipped = append(c.skipped, Skipped{file.name, "the same weights in another format"})
		case isShard(file.name):
			shardNames = append(shardNames, file.name)
		case indexName.MatchString(file.name):
			x, err := c.readIndex(file.name)
			if err != nil {
				return err
			}
			c.indexes = append(c.indexes, x)
		default:
			c.others = append(c.others, file)
		}
	}
	return c.openShards(ctx, shardNames)
}

func (c *Checkpoint) openShards(ctx context.Context, names []string) error {
	shards := map[string]*source{}
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		s, err := c.openSource(name)
		if err != nil {
			return err
		}
		shards[name], c.sources = s, append(c.sources, s)
	}
	for _, x := range c.indexes {
		if err := c.addIndexed(x, shards); err != nil {
			return err
		}
	}
	if len(c.sources) == 0 {
		return fmt.Errorf("%s: the folder holds no .safetensors file: get the model in that format, or name a single npy or npz file", c.display("."))
	}
	return c.addUnindexed()
}

type walker struct {
	files   []otherFile
	visited int
}

// walk follows symbolic links, which the Hugging Face cache is made of.
func (w *walker) walk(ctx context.Context, c *Checkpoint, folder string, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("%s: folders are nested past the limit of %d: remove the link that leads in a circle", c.display(folder), MaxDepth)
	}
	entries, err := fs.ReadDir(c.fsys, folder)
	if err != nil {
		return output.Blame(c.display(folder), err)
	}
	if isCacheEntry(entries) {
		return fmt.Errorf("%s: is a repository in the Hugging Face cache: name one of the folders in %s", c.display(folder), c.display(path.Join(folder, "snapshots")))
	}
	if w.visited += len(entries); w.visited > MaxFiles {
		return fmt.Errorf("%s: holds more than the limit of %d files: name the model's own folder", c.display("."), MaxFiles)
	}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		name := path.Join(folder, entry.Name())
		if isHousekeeping(entry.Name()) {
			c.skipped = append(c.skipped, Skipped{name, "not part of the model"})
			continue
		}
		info, err := fs.Stat(c.fsys, name)
		if entry.Type()&fs.ModeSymlink != 0 {
			c.read = append(c.read, c.display(name))
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("%s: the link leads nowhere: download the file again, or remove the link", c.display(name))
		case err != nil:
			return output.Blame(c.display(name), err)
		case info.IsDir():
			if err := w.walk(ctx, c, name, depth+1); err != nil {
				return err
			}
		case info.Mode().IsRegular():
			w.files = append(w.files, otherFile{name, info.Size()})
		default:
			c.skipped = append(c.skipped, Skipped{name, "not a regular file"})
		}
	}
	return nil
}

// isCacheEntry finds a folder whose blobs repeat the weights under other names.
func isCacheEntry(entries []fs.DirEntry) bool {
	holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name && entry.IsDir() })
	}
	return holds("blobs") && holds("snapshots")
}

// isHousekeeping also knows the "._" twins that macOS leaves on foreign disks.
func isHousekeeping(base string) bool {
	return base == ".git" || base == ".cache" || strings.HasPrefix(base, "._") || output.IsTemporary(base)
}

var (
	foreignWeights = regexp.MustCompile(`(?i)\.(bin|pt|pth|ckpt|h5|msgpack|ot|tflite|gguf|onnx|onnx_data|onnx\.data|mlmodel)(\.index(\.\w+)?\.json)?$`)
	// These hold a whole model under any name.
	exportedModel = regexp.MustCompile(`(?i)\.(gguf|tflite|onnx|onnx_data|onnx\.data)$`)
	usualStem     = regexp.MustCompile(`^((diffusion_)?(pytorch|tf|flax|rust|openvino)_)?model\b|^consolidated\b`)
	exportFolders = []string{"original", "metal", "onnx", "openvino", "coreml"}
)

// copyTest returns the test for files that repeat the safetensors weights. Other
// weights, such as a voice or a head that exists only as a pickle, fail it.
func copyTest(files []otherFile) func(name string) bool {
	hasShards, stems := map[string]bool{}, map[string]bool{}
	// Mistral ships its own layout as consolidated.safetensors.
	isConsolidated := func(name string) bool { return strings.HasPrefix(path.Base(name), "consolidated") }
	for _, file := range files {
		if isShard(file.name) && !isConsolidated(file.name) {
			hasShards[path.Dir(file.name)] = true
			stems[strings.TrimSuffix(file.name, path.Ext(file.name))] = true
		}
	}
	return func(name string) bool {
		ours, foreign := isShard(name) || indexName.MatchString(name), foreignWeights.MatchString(name)
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			if slices.Contains(exportFolders, path.Base(folder)) && hasShards[path.Dir(folder)] {
				return ours || foreign
			}
		}
		if !hasShards[path.Dir(name)] {
			return false
		}
		return ours && isConsolidated(name) || exportedModel.MatchString(name) ||
			foreign && (usualStem.MatchString(path.Base(name)) || stems[foreignWeights.ReplaceAllString(name, "")])
	}
}
