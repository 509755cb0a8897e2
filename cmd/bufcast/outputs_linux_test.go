package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withTinyModel moves to a new folder that holds the tiny model under name.
func withTinyModel(t *testing.T, name string, mode fs.FileMode) {
	model, err := os.ReadFile(tinyModel)
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	umask := syscall.Umask(0o022)
	t.Cleanup(func() { syscall.Umask(umask) })
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
	require.NoError(t, os.WriteFile(name, model, mode))
}

func mustSucceed(t *testing.T, line string) {
	t.Helper()
	r := bufcast(t, "", strings.Fields(line)...)
	require.Zero(t, r.status, "%q: %s", line, r.messages)
}

func assertMode(t *testing.T, want fs.FileMode, name string) {
	t.Helper()
	info, err := os.Stat(name)
	require.NoError(t, err)
	assert.Equal(t, want.String(), info.Mode().Perm().String(), name)
}

func TestNamesAreTakenByteForByte(t *testing.T) {
	withTinyModel(t, "in\xe9/model\xff.safetensors", 0o644)
	require.NoError(t, os.WriteFile("in\xe9/numbers\xfe", []byte{1, 2}, 0o644))
	for name, line := range map[string]string{
		"file\xe9":                      "convert in\xe9/model\xff.safetensors --to f16 -o file\xe9",
		"out\xe9/model\xff.safetensors": "convert in\xe9 --to f16 --output=out\xe9",
		"raw\xe9":                       "raw in\xe9/numbers\xfe --from u8 --to f32 -oraw\xe9",
		"equals":                        "raw in\xe9/numbers\xfe --from u8 --to f32 -o=equals",
		"=name":                         "raw in\xe9/numbers\xfe --from u8 --to f32 -o =name",
	} {
		mustSucceed(t, line)
		assert.FileExists(t, name)
	}
	mustSucceed(t, "info file\xe9")
	mustSucceed(t, "diff out\xe9 out\xe9")
}

func TestPrivateFilesStayPrivate(t *testing.T) {
	withTinyModel(t, "public.safetensors", 0o644)
	require.NoError(t, os.WriteFile("private", []byte{1, 2}, 0o600))
	mustSucceed(t, "raw private --from u8 --to f32 -o out")
	assertMode(t, 0o600, "out")
	mustSucceed(t, "convert public.safetensors --to f16 -o out --force")
	assertMode(t, 0o600, "out")
}
