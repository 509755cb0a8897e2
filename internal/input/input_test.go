package input_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/input"
	"github.com/bufcast/bufcast/internal/testkit/filetime"
)

// checkAfter returns what Check says of a new file that change has had.
func checkAfter(t *testing.T, change func(name string, written time.Time) error) error {
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
	filetime.Age(t, name)
	before, err := os.Stat(name)
	require.NoError(t, err)
	version := input.VersionOf(before)
	require.NoError(t, change(name, before.ModTime()))
	now, err := os.Stat(name)
	require.NoError(t, err)
	return version.Check(now)
}

func TestWritesAreChanges(t *testing.T) {
	assert.ErrorIs(t, checkAfter(t, func(name string, _ time.Time) error { return os.Truncate(name, 1) }), input.ErrChanged)
	assert.ErrorIs(t, checkAfter(t, func(name string, _ time.Time) error { return os.WriteFile(name, []byte("new"), 0o600) }), input.ErrChanged)
}

func TestAWriteThatKeepsTheTimeIsAChange(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only the size and the time are compared on this system")
	}
	assert.ErrorIs(t, checkAfter(t, func(name string, written time.Time) error {
		time.Sleep(1100 * time.Millisecond) // the inode's own time cannot be set, so the slowest clock must tick
		require.NoError(t, os.WriteFile(name, []byte("new"), 0o600))
		return os.Chtimes(name, written, written)
	}), input.ErrChanged)
}

func TestModesAndLinksAreNoChanges(t *testing.T) {
	assert.NoError(t, checkAfter(t, func(name string, _ time.Time) error { return os.Chmod(name, 0o644) }))
	assert.NoError(t, checkAfter(t, func(name string, _ time.Time) error { return os.Link(name, name+"2") }))
}
