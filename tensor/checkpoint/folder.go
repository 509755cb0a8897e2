package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/input"
	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// Skipped is a file or folder that the output leaves out.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

func (c *Checkpoint) openFolder(ctx context.Context) error {
	c.read = []string{c.display(".")}
	var w walker
	if err := w.walk(ctx, c, ".", 0); err != nil {
		return err
	}
	shards, err := c.findWeights(w.files)
	if err != nil {
		return err
	}
	if name := c.loneGGUF(); len(shards) == 0 && len(c.indexes) == 0 && name != "" {
		// Nothing beside a GGUF model describes it, so it opens as if it had been named.
		c.isFolder, c.files, c.others, c.skipped, c.read = false, nil, nil, nil, nil
		return c.openFile(ctx, name)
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
	mayBeSideFile := c.sideFileTest(files)
	if err := opening.Run(ctx, len(files), func(_ context.Context, _, i int) (err error) {
		if c.sources[i], err = c.openSource(files[i]); errors.Is(err, errors.ErrUnsupported) && mayBeSideFile(files[i]) {
			return nil
		}
		return err
	}); err != nil {
		return err
	}
	shards := map[string]*source{}
	for i, s := range c.sources {
		if s == nil {
			c.others = append(c.others, files[i])
		} else {
			shards[s.name] = s
		}
	}
	c.sources = slices.DeleteFunc(c.sources, func(s *source) bool { return s == nil })
	g := grouping{}
	for _, x := range c.indexes {
		if err := c.addIndexed(g, x, shards); err != nil {
			return err
		}
	}
	if len(c.sources) == 0 {
		return c.errNoWeights()
	}
	c.findTwinsOfPickles()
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
	w.visited += len(entries)
	if w.visited > MaxFiles {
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
		case input.IsFile(info):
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
