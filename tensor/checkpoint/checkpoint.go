// Package checkpoint converts and compares whole models: safetensors, npy and
// npz files, and folders of shards with their index and config.json.
//
// [Open] reads the headers and recognises quantized weights. [Checkpoint.Plan]
// decides what happens to each tensor, and [Plan.Write] does it, in memory that
// does not grow with the tensors.
//
// Errors name an option as the command's flag: --keep stands for Options.Keep,
// and --from for OpenOptions.From.
package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// Limits on a folder.
const (
	MaxFiles    = 100_000   // files and folders in all
	MaxDepth    = 16        // folders inside folders
	MaxJSONSize = 256 << 20 // bytes in a config.json or an index
)

// OpenOptions is what a file may not say of itself.
type OpenOptions struct {
	// From names the types of npy arrays that have none, as ml_dtypes saves them:
	// at most one for elements of one byte, and one for those of two.
	From []codec.Format
}

// Checkpoint is an open file or folder. It is safe for concurrent use.
type Checkpoint struct {
	fsys     fs.FS
	root     string // what messages put before a name in fsys
	onDisk   bool
	isFolder bool
	from     []codec.Format

	sources []*source // the files to convert, by name
	models  []*model
	indexes []*index
	others  []otherFile
	skipped []Skipped
	read    []string // everything that an output must leave alone
	closers []io.Closer
}

// model is the shards in which a weight's scale may lie.
type model struct {
	scheme.Model
	folder  string // of its config.json
	sources []*source
}

// Open opens a file, whose format it tells by content, or a folder. If the file
// is one shard of a model, the other shards are searched for its scales.
func Open(ctx context.Context, name string, o OpenOptions) (*Checkpoint, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, output.Blame(name, err)
	}
	root, base := filepath.Split(name)
	if info.IsDir() {
		if base != "" {
			root = name + string(filepath.Separator)
		}
		base = "."
	}
	c := &Checkpoint{fsys: disk(root), root: root, onDisk: true}
	return c.open(ctx, base, o)
}

// OpenFS is like [Open] for another file system, whose files implement [io.ReaderAt].
func OpenFS(ctx context.Context, fsys fs.FS, name string, o OpenOptions) (*Checkpoint, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, output.Blame(name, err)
	}
	root, base := path.Dir(name), path.Base(name)
	if info.IsDir() {
		root, base = name, "."
	}
	c := &Checkpoint{}
	if root != "." {
		c.root = root + "/"
	}
	if c.fsys, err = fs.Sub(fsys, root); err != nil {
		return nil, output.Blame(name, err)
	}
	return c.open(ctx, base, o)
}

func (c *Checkpoint) open(ctx context.Context, name string, o OpenOptions) (_ *Checkpoint, err error) {
	defer func() {
		if err != nil {
			_ = c.Close()
		}
	}()
	c.from, c.isFolder = slices.Clone(o.From), name == "."
	if err := checkDistinctSizes(c.from); err != nil {
		return nil, err
	}
	if c.isFolder {
		err = c.openFolder(ctx)
	} else {
		err = c.openFile(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	configs := map[string]*scheme.Config{}
	for _, m := range c.models {
		if configs[m.folder] == nil {
			configs[m.folder] = c.readConfig(m.folder)
		}
		m.Config = configs[m.folder]
		if err := m.Recognise(ctx); err != nil {
			return nil, err
		}
	}
	return c, nil
}

const configName = "config.json"

func (c *Checkpoint) readConfig(folder string) *scheme.Config {
	name := path.Join(folder, configName)
	text, err := c.readJSON(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &scheme.Config{}
	case err != nil:
		return &scheme.Config{Name: c.display(name), Unreadable: err}
	}
	return scheme.ParseConfig(c.display(name), text)
}

func (c *Checkpoint) readJSON(name string) ([]byte, error) {
	size, err := c.sizeOf(name)
	if err != nil {
		return nil, err
	}
	if size > MaxJSONSize {
		return nil, fmt.Errorf("%s: is past the limit of %d MiB for JSON", c.display(name), MaxJSONSize>>20)
	}
	c.read = append(c.read, c.display(name))
	text, err := fs.ReadFile(c.fsys, name)
	return text, output.Blame(c.display(name), err)
}

// sizeOf comes before opening a file, because opening a pipe would wait.
func (c *Checkpoint) sizeOf(name string) (int64, error) {
	info, err := fs.Stat(c.fsys, name)
	if err != nil {
		return 0, output.Blame(c.display(name), err)
	}
	if !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s: is not a regular file, and tensors are read out of order: save it to a file first", c.display(name))
	}
	return info.Size(), nil
}

// Close closes the files.
func (c *Checkpoint) Close() error {
	var errs []error
	for _, closer := range c.closers {
		errs = append(errs, closer.Close())
	}
	c.closers = nil
	return errors.Join(errs...)
}

// display returns the path by which the user knows a name in fsys.
func (c *Checkpoint) display(name string) string {
	switch {
	case name == "." && len(c.root) > 1:
		return c.root[:len(c.root)-1]
	case c.onDisk:
		name = filepath.FromSlash(name)
	}
	return c.root + name
}

// name is what messages call the whole checkpoint.
func (c *Checkpoint) name() string {
	if c.isFolder {
		return c.display(".")
	}
	return c.display(c.sources[0].name)
}

// disk is a folder that ends in a separator. Unlike os.DirFS it takes names that
// are not UTF-8.
type disk string

func (d disk) Open(name string) (fs.File, error)     { return os.Open(string(d) + name) }
func (d disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(string(d) + name) }
