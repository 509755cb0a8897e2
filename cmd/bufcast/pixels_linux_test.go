package main

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPixelsUnderACapOnMemory(t *testing.T) {
	if testing.Short() || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("builds the command, and needs 64-bit addresses")
	}
	binary := filepath.Join(t.TempDir(), "bufcast")
	messages, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput()
	require.NoError(t, err, "%s", messages)

	huge := func(dataBytes int) string {
		return "\x89PNG\r\n\x1a\n" + chunk("IHDR", long(32768)+long(32768)+"\x10\x06\x00\x00\x00") +
			chunk("IDAT", "\x78\x9c"+strings.Repeat("\x00", dataBytes-2)) + chunk("IEND", "")
	}
	require.Len(t, huge(12), 69)
	for _, c := range []struct{ flags, in, want string }{
		{"--to rgba", huge(12), "claims 32768x32768 pixels"},
		{"--to rgba", huge(9 << 20), "needs 8192 MiB more memory"},
		{"--from rgb --to bgr --size 1x4 --out-pitch 2000000000", "123456789abc", "more memory"},
		{"--from rgb --to bgr --size 1x4 --in-pitch 2000000000", "123456789abc", "ends after 12"},
		{"--from rgba --to bgra --size 46000x46000", "1234", "ends after 4"},
	} {
		command := exec.Command("sh", "-c", `ulimit -v 6291456; exec "$0" pixels `+c.flags, binary)
		command.Stdin = strings.NewReader(c.in)
		messages, _ := command.CombinedOutput()
		assert.Regexp(t, "^bufcast: .*"+c.want+".*\n$", string(messages[:min(len(messages), 300)]), c.flags)
	}
}
