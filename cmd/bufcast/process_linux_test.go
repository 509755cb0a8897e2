package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

// TestProcess runs the real command, for what only a process shows.
func TestProcess(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the command")
	}
	binary := filepath.Join(t.TempDir(), "bufcast")
	messages, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput()
	require.NoError(t, err, "%s", messages)

	t.Run("a signal leaves nothing", func(t *testing.T) {
		for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			folder := t.TempDir()
			command := exec.Command(binary, "raw", "--from", "f16", "--to", "f32", "-o", filepath.Join(folder, "out"))
			stdin, err := command.StdinPipe()
			require.NoError(t, err)
			require.NoError(t, command.Start())
			// This is more than a pipe holds, so the command is at work afterwards.
			_, err = stdin.Write(make([]byte, 4<<20))
			require.NoError(t, err)
			require.NoError(t, command.Process.Signal(signal))
			assert.Error(t, command.Wait())
			assert.Equal(t, exitInterrupted, command.ProcessState.ExitCode())
			assertEmptyFolder(t, folder)
		}
	})

	t.Run("a full disk leaves nothing", func(t *testing.T) {
		for _, args := range [][]string{
			{"out", "convert", tinyModel, "--to", "f64"}, {"out.npz", "convert", tinyModel, "--to", "f64"},
			{"out", "convert", checkpoints, "--to", "f32", "--scheme", "modelopt"}, {"out", "raw", tinyModel, "--headerless", "--from", "u8", "--to", "f32"},
		} {
			folder := t.TempDir()
			limited := []string{"-c", `ulimit -f 8; exec "$@"`, "sh", binary}
			out := filepath.Join(folder, args[0])
			messages, err := exec.Command("sh", append(append(limited, args[1:]...), "-o", out)...).CombinedOutput()
			assert.Error(t, err)
			assert.Regexp(t, "^bufcast: "+out+".*free some space", string(messages))
			assertEmptyFolder(t, folder)
		}
	})

	t.Run("a pipe gets the file", func(t *testing.T) {
		got, err := exec.Command(binary, "convert", tinyModel, "-o", "/dev/stdout", "--to", "bf16").Output()
		require.NoError(t, err)
		want, err := os.ReadFile(checkpoints + "tiny.bf16.safetensors")
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got))

		got, err = exec.Command(binary, "convert", tinyModel, "-o", "/dev/stdout", "--to", "bf16", "--json").Output()
		assert.Error(t, err)
		assert.Empty(t, got)
	})

	t.Run("a large tensor needs little memory", func(t *testing.T) {
		h := safetensors.Header{Tensors: []safetensors.Tensor{{Name: "a.weight", DType: "BF16", Shape: tensor.Shape{8192, 16384}}}}
		header, err := h.Layout()
		require.NoError(t, err)
		in := filepath.Join(t.TempDir(), "in")
		require.NoError(t, os.WriteFile(in, header, 0o600))
		require.NoError(t, os.Truncate(in, int64(len(header))+h.Tensors[0].Size))
		for _, args := range [][]string{{"convert", in, "-o", os.DevNull, "--to", "e4m3fn", "--scale", "tensor"}, {"diff", in, in}} {
			command := exec.Command(binary, args...)
			require.NoError(t, command.Run())
			assert.Less(t, int(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss), 128<<10)
		}
	})
}
