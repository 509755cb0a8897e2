package output

import (
	"context"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLinksToTheInputAreTheInput(t *testing.T) {
	inFolder(t, "in/file", "elsewhere")
	require.NoError(t, os.Symlink("in/file", "soft"))
	require.NoError(t, os.Link("in/file", "hard"))
	require.NoError(t, os.Symlink("in", "folder"))
	for _, name := range []string{"soft", "hard", "folder/file"} {
		assert.ErrorContains(t, writeFile(t.Context(), name, Options{Force: true, Inputs: []string{"in/file"}}), "is the input")
	}
	require.NoError(t, os.Symlink("elsewhere", "out"))
	require.NoError(t, writeFile(t.Context(), "out", Options{Force: true}))
	assert.Equal(t, map[string]string{"in/file": "old", "hard": "old", "elsewhere": "new"}, contents(t))
}

func TestPermissionsFollowTheUmask(t *testing.T) {
	inFolder(t, "file")
	defer syscall.Umask(syscall.Umask(0o027))
	require.NoError(t, writeFile(t.Context(), "file", Options{Force: true}))
	require.NoError(t, writeFolder(t.Context(), "folder", Options{}))
	for name, want := range map[string]fs.FileMode{"file": 0o640, "folder": 0o750, "folder/sub/a": 0o640} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm(), name)
	}
}

func TestPipeIsWrittenTo(t *testing.T) {
	inFolder(t)
	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, syscall.Mkfifo("unread", 0o600))
	assert.ErrorIs(t, writeFile(ended, "unread", Options{}), context.Canceled)

	r, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	defer r.Close()
	require.NoError(t, writeFile(t.Context(), "pipe", Options{}))
	text, err := io.ReadAll(r)
	require.NoError(t, err)
	assert.Equal(t, "new", string(text))
	assert.Empty(t, contents(t))
}

func TestFullDiskNamesTheOutputAndTheWayOut(t *testing.T) {
	err := Blame("out", &fs.PathError{Op: "write", Path: ".bufcast-X.partial", Err: syscall.ENOSPC})
	assert.EqualError(t, err, "out: no space left on device: free some space or write to another disk")
}
