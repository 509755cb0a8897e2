// Package checkpoint loads, saves, converts and compares tensors and whole models: safetensors, PyTorch,
// GGUF, npy and npz files, and folders of shards with their index and config.json.
//
// [Open] reads the headers and recognises quantized weights. [Load] gives the values
// of a [Weight], and [Save] writes arrays. For a conversion, [Checkpoint.Plan]
// decides what happens to each tensor, and [Plan.Write] does it, in memory that
// does not grow with the tensors.
//
// An error that another option would avoid wraps an [*Advice].
package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// Limits on a folder.
const (
	MaxFiles    = 100_000   // files and folders in all
	MaxDepth    = 16        // folders inside folders
	MaxJSONSize = 256 << 20 // bytes in a config.json or an index
)

// These two and errors.ErrUnsupported tell a service what to do about a checkpoint.
// An error that wraps none of them is one of the options, the storage or the output.
var (
	// ErrDamaged is a file that contradicts its format or itself: reject it.
	ErrDamaged = tensor.ErrDamaged
	// ErrIncomplete is a file that is cut short or still changing, or a model that
	// lacks a shard: fetch it again.
	ErrIncomplete = tensor.ErrIncomplete
)

// Advice ends an error that another option would avoid. Its field Option is the
// name of that option in [Options] or [OpenOptions], such as "Keep".
type Advice = advice.Advice

// Checkpoint is an open file or folder. It is safe for concurrent use.
type Checkpoint struct {
	pool     filePool
	root     string // what messages put before a name in the pool's file system
	onDisk   bool
	isFolder bool
	options  OpenOptions

	files   []*inputFile // all that the output depends on
	fileOf  map[*data.File]*inputFile
	sources []*source // the files to convert, by name
	models  []*model
	indexes []*index
	others  []*inputFile // without tensors of ours
	twins   []*inputFile // the weights once more, in another format
	skipped []Skipped
	// incomplete is set for a GGUF model that lacks some of its files.
	incomplete error
	// By the name of one of others:
	configs   map[string]*scheme.Config
	checksums map[string][]string

	read    []string // everything that an output must leave alone
	naming  sync.Once
	byName  map[string]located
	closing sync.Mutex
	closers []io.Closer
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
	// Files are opened as they are needed, perhaps from another working directory.
	place, err := output.Resolve(root + ".")
	if err != nil {
		return nil, output.Blame(name, err)
	}
	c := &Checkpoint{pool: filePool{fsys: disk(place + string(filepath.Separator))}, root: root, onDisk: true}
	return c.open(ctx, base, o)
}

// OpenFS is like [Open] for another file system, such as object storage. Its files
// implement [io.ReaderAt], and it is used from several goroutines at once.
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
	if c.pool.fsys, err = fs.Sub(fsys, root); err != nil {
		return nil, output.Blame(name, err)
	}
	return c.open(ctx, base, o)
}

func (c *Checkpoint) open(ctx context.Context, name string, o OpenOptions) (*Checkpoint, error) {
	err := c.readAllHeaders(ctx, name, o)
	if err = cmp.Or(c.pool.failure, err); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Checkpoint) readAllHeaders(ctx context.Context, name string, o OpenOptions) (err error) {
	o.From = slices.Clone(o.From)
	c.options, c.isFolder, c.closers = o, name == ".", []io.Closer{&c.pool}
	c.fileOf, c.configs, c.checksums = map[*data.File]*inputFile{}, map[string]*scheme.Config{}, map[string][]string{}
	if err := o.check(); err != nil {
		return err
	}
	if c.isFolder {
		err = c.openFolder(ctx)
	} else {
		err = c.openFile(ctx, name)
	}
	if err != nil {
		return err
	}
	for _, m := range c.models {
		for _, s := range m.sources {
			c.fileOf[s.file] = s.inputFile
			for _, p := range s.parts {
				if p.File != s.file { // a member of an archive
					c.fileOf[p.File] = s.inputFile
				}
			}
		}
		if c.GGUF() != nil {
			m.recogniseGGUF(c.incomplete)
			continue
		}
		c.attachConfigs(m)
		m.Declared = scheme.Declaration(o.Scheme)
		if err := m.Recognise(ctx); err != nil {
			return err
		}
	}
	return nil
}

// closeLater is safe for concurrent use.
func (c *Checkpoint) closeLater(closer io.Closer) {
	c.closing.Lock()
	defer c.closing.Unlock()
	c.closers = append(c.closers, closer)
}

// Close closes the files.
func (c *Checkpoint) Close() error {
	c.closing.Lock()
	defer c.closing.Unlock()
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
