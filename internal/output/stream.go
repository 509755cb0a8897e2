package output

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// isStream also holds for /dev/stdout when the shell has sent it to a file.
func isStream(name string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return !info.IsDir()
	}
	return name == "/dev/stdout" || name == "/dev/stderr" || filepath.Dir(name) == "/dev/fd" || filepath.Dir(name) == "/proc/self/fd"
}

func checkStream(name string, info fs.FileInfo, o Options) error {
	for _, input := range o.Inputs {
		if info.Mode()&fs.ModeCharDevice == 0 && same(name, input) {
			return fmt.Errorf("%s: the output is the input %s: choose another place", name, input)
		}
	}
	// A disk holds data that a write destroys, which a pipe or a terminal does not.
	if isDisk := info.Mode().Type() == fs.ModeDevice; isDisk && !o.Force {
		return destination{name: name}.errExists()
	}
	return nil
}

func openStream(ctx context.Context, name string, info fs.FileInfo, o Options) (*File, error) {
	if err := checkStream(name, info, o); err != nil {
		return nil, err
	}
	flags := os.O_WRONLY
	if info.Mode().IsRegular() {
		flags |= os.O_APPEND
	}
	file, err := OpenExisting(ctx, name, flags)
	if err != nil {
		return nil, Blame(name, err)
	}
	return &File{destination: destination{name: name}, file: file}, nil
}

// OpenExisting opens a file, but gives up when ctx ends, since opening a pipe
// waits for its other end.
func OpenExisting(ctx context.Context, name string, flags int) (*os.File, error) {
	var file *os.File
	opened := make(chan error)
	go func() {
		var err error
		file, err = os.OpenFile(name, flags, 0)
		select {
		case opened <- err:
		case <-ctx.Done():
			_ = file.Close()
		}
	}()
	select {
	case err := <-opened:
		return file, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
