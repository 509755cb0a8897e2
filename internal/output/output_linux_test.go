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

func TestLinkThatLeadsNowhereIsRefused(t *testing.T) {
	inFolder(t)
	require.NoError(t, os.Symlink("missing", "out"))
	assert.ErrorContains(t, writeFile(t.Context(), "out", Options{Force: true}), "leads nowhere")
	assert.Empty(t, contents(t))
}

func TestParentOfALinkIsThatOfItsTarget(t *testing.T) {
	inFolder(t, "a/b/file")
	require.NoError(t, os.Symlink("a/b", "link"))
	require.NoError(t, writeFile(t.Context(), "link/../file", Options{}))
	require.NoError(t, writeFolder(t.Context(), "link/../whole", Options{}))
	require.NoError(t, writeIn(t.Context(), "link/../new/shared", Options{}))
	assert.Equal(t, map[string]string{"a/b/file": "old", "a/file": "new", "a/whole/sub/a": "new", "a/new/shared/sub/a": "new"}, contents(t))
}

func TestFolderWithNamesThatAreNotUTF8IsReplaced(t *testing.T) {
	const file = "gr\xf6\xdfe/caf\xe9"
	inFolder(t, "out/"+file)
	folder, err := CreateFolder("out", []string{file}, Options{Force: true})
	require.NoError(t, err)
	f, err := folder.Create(file)
	require.NoError(t, writeNew(t.Context(), f, err))
	require.NoError(t, folder.Commit(t.Context()))
	text, err := os.ReadFile("out/" + file)
	require.NoError(t, err)
	assert.Equal(t, "new", string(text))
}

// deviceInfo describes a device that does not exist.
type deviceInfo struct {
	fs.FileInfo
	mode fs.FileMode
}

func (d deviceInfo) Mode() fs.FileMode { return d.mode }

func TestDiskIsOverwrittenOnlyWithForce(t *testing.T) {
	assert.ErrorIs(t, checkStream("disk", deviceInfo{mode: fs.ModeDevice}, Options{}), fs.ErrExist)
	assert.NoError(t, checkStream("disk", deviceInfo{mode: fs.ModeDevice}, Options{Force: true}))
	assert.NoError(t, checkStream("terminal", deviceInfo{mode: fs.ModeDevice | fs.ModeCharDevice}, Options{}))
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
