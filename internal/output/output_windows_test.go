package output

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesThatAreNeitherAbsoluteNorRelative(t *testing.T) {
	inFolder(t, "dir/in")
	here, err := os.Getwd()
	require.NoError(t, err)
	drive := filepath.VolumeName(here)
	dir := here[len(drive):] + `\dir\`
	require.NoError(t, writeFile(t.Context(), dir+"file", Options{}))
	require.NoError(t, writeFolder(t.Context(), dir+"folder", Options{}))
	require.NoError(t, writeIn(t.Context(), dir+"shared", Options{}))
	require.NoError(t, writeFile(t.Context(), drive+"file", Options{}))
	assert.ErrorContains(t, writeFile(t.Context(), "dir/in", Options{Force: true, Inputs: []string{dir + "in"}}), "is the input")
	assert.Equal(t, map[string]string{
		"dir/in": "old", "dir/file": "new", "dir/folder/sub/a": "new", "dir/shared/sub/a": "new", "file": "new",
	}, contents(t))
}
