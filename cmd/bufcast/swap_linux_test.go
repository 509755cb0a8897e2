package main

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/filetime"
)

func TestSwapOfAnInputThatChangesIsAnError(t *testing.T) {
	for how, change := range inputChanges {
		in, out := writeGGUF(t, 0, 1<<20, 4<<20), filepath.Join(t.TempDir(), "pipe")
		filetime.Age(t, in)
		require.NoError(t, syscall.Mkfifo(out, 0o600))
		go func() {
			pipe, err := os.Open(out)
			assert.NoError(t, err)
			defer pipe.Close()
			_, _ = io.Copy(&meddler{meddle: func() { assert.NoError(t, change(in)) }}, pipe)
		}()
		r := bufcast(t, "", "swap", in, "-o", out, "--to", "big")
		assert.Equal(t, exitFailure, r.status, how)
		assert.Contains(t, r.messages, "changed while it was read", how)
	}
}
