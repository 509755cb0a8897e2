package output

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inFolder moves to a new folder that holds the given files.
func inFolder(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	for _, name := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
	}
}

func contents(t *testing.T) map[string]string {
	found := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Type().IsRegular() || IsTemporary(entry.Name())) {
			text, _ := os.ReadFile(name)
			found[name] = string(text)
		}
		return err
	}))
	return found
}

func writeNew(ctx context.Context, f *File, err error) error {
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := io.WriteString(f, "new"); err != nil {
		return err
	}
	return f.Commit(ctx)
}

func writeFile(ctx context.Context, name string, o Options) error {
	f, err := Create(ctx, name, o)
	return writeNew(ctx, f, err)
}

func writeFolder(ctx context.Context, name string, o Options) error {
	folder, err := CreateFolder(name, []string{"sub/a"}, o)
	if err != nil {
		return err
	}
	defer folder.Discard()
	f, err := folder.Create("sub/a")
	if err := writeNew(context.WithoutCancel(ctx), f, err); err != nil {
		return err
	}
	return folder.Commit(ctx)
}

func writeIn(ctx context.Context, folder string, o Options) error {
	f, err := CreateIn(ctx, folder, "sub/a", o)
	return writeNew(ctx, f, err)
}

func TestReplacesOnlyWithForce(t *testing.T) {
	inFolder(t, "file", "folder/sub/a")
	assert.ErrorIs(t, writeFile(t.Context(), "file", Options{}), fs.ErrExist)
	assert.ErrorIs(t, writeFolder(t.Context(), "folder", Options{}), fs.ErrExist)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, writeFile(ended, "file", Options{Force: true}), context.Canceled)
	assert.ErrorIs(t, writeFolder(ended, "folder", Options{Force: true}), context.Canceled)
	assert.Equal(t, map[string]string{"file": "old", "folder/sub/a": "old"}, contents(t))

	require.NoError(t, os.Mkdir("empty", 0o777))
	assert.NoError(t, writeFolder(t.Context(), "empty/", Options{}))
	assert.NoError(t, writeFile(t.Context(), "file", Options{Force: true}))
	assert.NoError(t, writeFolder(t.Context(), "folder", Options{Force: true}))
	assert.Equal(t, map[string]string{"file": "new", "folder/sub/a": "new", "empty/sub/a": "new"}, contents(t))
}

func TestNameTakenMeanwhile(t *testing.T) {
	inFolder(t)
	f, err := Create(t.Context(), "out", Options{})
	require.NoError(t, os.WriteFile("out", []byte("theirs"), 0o600))
	assert.ErrorIs(t, writeNew(t.Context(), f, err), fs.ErrExist)
	assert.Equal(t, map[string]string{"out": "theirs"}, contents(t))
}

func TestForceHasLimits(t *testing.T) {
	inFolder(t, "in/sub/a", "file", "notes/sub/a", "notes/sub/mine")
	before := contents(t)
	o := Options{Force: true, Inputs: []string{"in", "file"}}
	assert.ErrorContains(t, writeFile(t.Context(), "in/../file", o), "is the input")
	assert.ErrorContains(t, writeFile(t.Context(), "in/sub/b", o), "lies inside")
	assert.ErrorContains(t, writeIn(t.Context(), "in/x/y", o), "lies inside")
	assert.ErrorContains(t, writeFolder(t.Context(), "in", o), "is the input")
	assert.ErrorContains(t, writeFolder(t.Context(), ".", o), "holds the input")
	assert.ErrorContains(t, writeFolder(t.Context(), "notes", o), "holds sub/mine")
	assert.ErrorContains(t, writeFolder(t.Context(), "notes/sub/a", o), "not a folder")
	assert.ErrorContains(t, writeFile(t.Context(), "notes", o), "is a folder")
	assert.ErrorContains(t, writeFile(t.Context(), "nowhere/out", o), "does not exist")
	assert.Equal(t, before, contents(t))
}
