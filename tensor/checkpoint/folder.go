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

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// Skipped is a file or folder that the output leaves out.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

func isShard(name string) bool { return strings.EqualFold(path.Ext(name), ".safetensors") }

// Diffusers puts a variant's name before ".json".
var indexName = regexp.MustCompile(`(?i)\.safetensors\.index(\.\w+)?\.json$`)

func (c *Checkpoint) openFolder(ctx context.Context) error {
	c.read = []string{c.display(".")}
	var w walker
	if err := w.walk(ctx, c, ".", 0); err != nil {
		return err
	}
	var shards []*inputFile
	isTwin := twinTest(w.files)
	for _, file := range w.files {
		var err error
		switch {
		case isTwin(file.name):
			c.twins = append(c.twins, file)
		case isShard(file.name):
			shards = append(shards, file)
		case indexName.MatchString(file.name):
			var x *index
			x, err = c.readIndex(file.name)
			c.indexes = append(c.indexes, x)
		default:
			c.others = append(c.others, file)
			c.checksums[file.name], err = readChecksums(file)
		}
		if err != nil {
			return err
		}
	}
	return c.openShards(ctx, shards)
}

func (c *Checkpoint) openShards(ctx context.Context, files []*inputFile) error {
	// Another file system may answer late. On a disk, one header at a time saves memory.
	opening := device.CPU{Limit: 1}
	if !c.onDisk {
		opening.Limit = data.DistantPace.Requests
	}
	c.sources = make([]*source, len(files))
	if err := opening.Run(ctx, len(files), func(_ context.Context, _, i int) (err error) {
		c.sources[i], err = c.openSource(files[i])
		return err
	}); err != nil {
		return err
	}
	shards := map[string]*source{}
	for _, s := range c.sources {
		shards[s.name] = s
	}
	g := grouping{}
	for _, x := range c.indexes {
		if err := c.addIndexed(g, x, shards); err != nil {
			return err
		}
	}
	if len(c.sources) == 0 {
		return fault.Unsupported("%s: the folder holds no .safetensors file: get the model in that format, or name a single npy or npz file", c.display("."))
	}
	return c.addUnindexed(g)
}

type walker struct {
	files   []*inputFile
	visited int
}

// walk follows symbolic links, which the Hugging Face cache is made of.
func (w *walker) walk(ctx context.Context, c *Checkpoint, folder string, depth int) error {
	if depth > MaxDepth {
		return fault.Unsupported("%s: folders are nested past the limit of %d: remove the link that leads in a circle", c.display(folder), MaxDepth)
	}
	entries, err := fs.ReadDir(c.pool.fsys, folder)
	if err != nil {
		return output.Blame(c.display(folder), err)
	}
	if isCacheEntry(entries) {
		return fmt.Errorf("%s: is a repository in the Hugging Face cache: name one of the folders in %s", c.display(folder), c.display(path.Join(folder, "snapshots")))
	}
	if w.visited += len(entries); w.visited > MaxFiles {
		return fault.Unsupported("%s: holds more than the limit of %d files: name the model's own folder", c.display("."), MaxFiles)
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
		info, err := fs.Stat(c.pool.fsys, name)
		if entry.Type()&fs.ModeSymlink != 0 {
			c.read = append(c.read, c.display(name))
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return fault.Incomplete("%s: the link leads nowhere: download the file again, or remove the link", c.display(name))
		case err != nil:
			return output.Blame(c.display(name), err)
		case info.IsDir():
			if err := w.walk(ctx, c, name, depth+1); err != nil {
				return err
			}
		case info.Mode().IsRegular():
			w.files = append(w.files, c.newFile(name, info))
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
