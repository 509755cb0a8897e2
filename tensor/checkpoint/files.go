package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/bufcast/bufcast/internal/input"
	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// maxIdleFiles keeps a model of many shards far below the usual limit of 256
// descriptors.
const maxIdleFiles = 32

// filePool opens a checkpoint's files as they are read, and closes those that have
// lain idle the longest.
type filePool struct {
	fsys  fs.FS
	cache blockCache

	mutex  sync.Mutex
	idle   []*inputFile // open and not in use, the oldest first
	closed bool
	// failure is the first time that the storage did not answer.
	failure error
}

// note remembers a failure that may pass, and returns it. Opening tries files that need
// not be there or be sound, and must not take such a failure for an answer.
func (p *filePool) note(display string, err error) error {
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.failure = cmp.Or(p.failure, output.Blame(display, err))
	return err
}

// inputFile is a file of the checkpoint as it was when it was first seen.
type inputFile struct {
	pool    *filePool
	name    string // in the pool's file system
	display string // for messages
	size    int64
	version input.Version
	pace    data.Pace // of a file of tensors
	opening sync.Mutex

	// The pool's mutex guards these.
	handle fs.File // nil while the file is closed
	users  int
}

// newFile takes the description of a regular file.
func (c *Checkpoint) newFile(name string, info fs.FileInfo) *inputFile {
	f := &inputFile{pool: &c.pool, name: name, display: c.display(name), size: info.Size(), version: input.VersionOf(info)}
	c.files = append(c.files, f)
	return f
}

// statFile comes before opening a file, because opening a pipe would wait.
func (c *Checkpoint) statFile(name string) (*inputFile, error) {
	info, err := fs.Stat(c.pool.fsys, name)
	if c.pool.note(c.display(name), err) != nil {
		return nil, output.Blame(c.display(name), err)
	}
	if !input.IsFile(info) {
		return nil, fmt.Errorf("%s: is not a regular file, and tensors are read out of order: save it to a file first", c.display(name))
	}
	if !c.isFolder {
		c.read = append(c.read, c.display(name))
	}
	return c.newFile(name, info), nil
}

// use calls do with the open file.
func (f *inputFile) use(do func(fs.File) error) error {
	handle, err := f.acquire()
	if err != nil {
		return err
	}
	defer f.release()
	return do(handle)
}

func (f *inputFile) acquire() (fs.File, error) {
	// Opening may take a request, which must not hold up the other files.
	f.opening.Lock()
	defer f.opening.Unlock()
	if handle, err := f.acquireIfOpen(); handle != nil || err != nil {
		return handle, err
	}
	handle, err := f.pool.fsys.Open(f.name)
	if f.pool.note(f.display, err) != nil {
		return nil, err
	}
	f.pool.mutex.Lock()
	defer f.pool.mutex.Unlock()
	f.handle, f.users = handle, 1
	return handle, nil
}

func (f *inputFile) acquireIfOpen() (fs.File, error) {
	p := f.pool
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case p.closed:
		return nil, fs.ErrClosed
	case f.handle == nil:
		return nil, nil
	case f.users == 0:
		p.idle = slices.DeleteFunc(p.idle, func(other *inputFile) bool { return other == f })
	}
	f.users++
	return f.handle, nil
}

func (f *inputFile) release() {
	p := f.pool
	p.mutex.Lock()
	defer p.mutex.Unlock()
	f.users--
	if f.users == 0 {
		p.idle = append(p.idle, f)
	}
	if len(p.idle) > maxIdleFiles || p.closed && len(p.idle) > 0 {
		_ = p.closeOldest() // nothing was written to it
	}
}

func (p *filePool) closeOldest() error {
	oldest := p.idle[0]
	handle := oldest.handle
	oldest.handle, p.idle = nil, slices.Delete(p.idle, 0, 1)
	return handle.Close()
}

func (p *filePool) Close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.closed = true
	var errs []error
	for len(p.idle) > 0 {
		errs = append(errs, p.closeOldest())
	}
	return errors.Join(errs...)
}

// ReadAt is safe for concurrent use.
func (f *inputFile) ReadAt(p []byte, offset int64) (n int, err error) {
	if f.pace == data.ForeignPace || f.pace == data.DistantPace {
		n, err = f.pool.cache.readAt(f, p, offset)
	} else {
		n, err = f.readDirectly(p, offset)
	}
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, fault.OfStorage(err)
}

func (f *inputFile) readDirectly(p []byte, offset int64) (n int, err error) {
	err = f.use(func(handle fs.File) error {
		r, ok := handle.(io.ReaderAt)
		if !ok {
			return errors.New("the file system cannot read at an offset")
		}
		n, err = r.ReadAt(p, offset)
		return f.pool.note(f.display, err)
	})
	return n, err
}

// distantLatency is far above a read from memory, and far below one over a network.
const distantLatency = 2 * time.Millisecond

// readHead returns a reader of the file that has its first bytes at hand, since
// each format's reader starts by looking at them. How long they took sets the pace.
func (f *inputFile) readHead() (io.ReaderAt, error) {
	head := make([]byte, min(f.size, 512))
	err := f.use(func(handle fs.File) error {
		start := time.Now()
		if _, err := io.ReadFull(io.NewSectionReader(f, 0, f.size), head); err != nil {
			return err
		}
		switch _, isLocal := handle.(*os.File); {
		case isLocal:
			f.pace = data.LocalPace
		case time.Since(start) < distantLatency:
			f.pace = data.ForeignPace
		default:
			f.pace = data.DistantPace
		}
		return nil
	})
	return readerAtFunc(func(p []byte, offset int64) (int, error) {
		if offset+int64(len(p)) <= int64(len(head)) {
			return copy(p, head[offset:]), nil
		}
		return f.ReadAt(p, offset)
	}), fault.OfStorage(err)
}

// copyTo writes the whole file to w. It needs no reading at an offset.
func (f *inputFile) copyTo(w io.Writer) error {
	r, err := f.pool.fsys.Open(f.name)
	if err != nil {
		return output.Blame(f.display, err)
	}
	defer r.Close()
	// On object storage each read may be a request. The wrappers keep the buffer in use.
	buffer := make([]byte, min(max(f.size, 1), blockBytes))
	n, err := io.CopyBuffer(struct{ io.Writer }{w}, io.LimitReader(r, f.size), buffer)
	if err == nil && n < f.size {
		return fault.Incomplete("%s: %w", f.display, input.ErrChanged)
	}
	return err
}

// check returns an error if the file has changed since it was first seen.
func (f *inputFile) check() error {
	info, err := fs.Stat(f.pool.fsys, f.name)
	if errors.Is(err, fs.ErrNotExist) {
		// A file that has lost its name can still be read while it is open.
		err = f.use(func(handle fs.File) (err error) { info, err = handle.Stat(); return err })
	}
	if err == nil {
		err = fault.Default(fault.ErrIncomplete, f.version.Check(info))
	}
	return output.Blame(f.display, err)
}

// checkUnchanged follows all reading of the files. An output is then made from one
// version of each, or is not made at all.
func checkUnchanged(files []*inputFile) error {
	for _, f := range files {
		if err := f.check(); err != nil {
			return err
		}
	}
	return nil
}
