package opencl

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device/internal/devicetest"
)

// With a driver's handlers in place, either half of this test ends the process.
func TestGoKeepsItsSignalHandlers(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1)
	defer signal.Stop(signals)
	devicetest.CompareElements(t, open(t), devicetest.Converter(t, codec.BF16, codec.F16), make([]byte, 2))

	for _, sent := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		require.NoError(t, syscall.Kill(os.Getpid(), sent))
		assert.Equal(t, sent, <-signals)
	}
	var missing *int
	assert.Panics(t, func() { t.Log(*missing) })
}

func TestNoDriverIsAnError(t *testing.T) {
	const child = "BUFCAST_TEST_WITHOUT_DRIVER"
	if os.Getenv(child) != "" {
		_, err := OpenGPU()
		assert.ErrorIs(t, err, ErrNoDriver)
		return
	}
	open(t)
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), child+"=1", "OCL_ICD_VENDORS="+t.TempDir(), "OCL_ICD_FILENAMES=")
	output, err := command.CombinedOutput()
	assert.NoError(t, err, string(output))
}
