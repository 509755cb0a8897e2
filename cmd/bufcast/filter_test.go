package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/filetime"
)

// inputChanges are what can happen to a file of a few MiB while it is read.
var inputChanges = map[string]func(name string) error{
	"cut": func(name string) error { return os.Truncate(name, 1<<20) },
	"rewritten": func(name string) error {
		file, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = file.WriteAt([]byte("new!"), 3<<20)
		return err
	},
}

// meddler is an output that calls a function when it is first written to.
type meddler struct {
	once   sync.Once
	meddle func()
}

func (m *meddler) Write(p []byte) (int, error) {
	m.once.Do(m.meddle)
	return len(p), nil
}

func TestAnInputThatChangesIsAnError(t *testing.T) {
	for how, change := range inputChanges {
		for _, line := range []string{"raw --from f32 --to f64", "pixels --from rgba --to bgra --size 256x256"} {
			name := filepath.Join(t.TempDir(), "in")
			require.NoError(t, os.WriteFile(name, make([]byte, 4<<20), 0o600))
			filetime.Age(t, name)
			var messages bytes.Buffer
			out := &meddler{meddle: func() { assert.NoError(t, change(name)) }}
			assert.Equal(t, exitFailure, run(t.Context(), append(strings.Fields(line), name), &console{nil, out, &messages}), how)
			assert.Contains(t, messages.String(), "changed while it was read", how)
		}
	}
}

func TestSwapTakesNoDashForAName(t *testing.T) {
	assert.Contains(t, bufcast(t, "", "swap", "in.gguf", "-o", "-", "--to", "big").messages, "/dev/stdout")
	assert.Contains(t, bufcast(t, "", "swap", "-", "-o", "out.gguf", "--to", "big").messages, "not from standard input")
}
