package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ffmpeg skips the test where the program is missing.
func ffmpeg(t *testing.T, stdin, args string) string {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil || testing.Short() {
		t.Skip("runs ffmpeg")
	}
	var messages strings.Builder
	command := exec.CommandContext(t.Context(), "ffmpeg", strings.Fields("-v error "+args)...)
	command.Stdin, command.Stderr = strings.NewReader(stdin), &messages
	out, err := command.Output()
	require.NoError(t, err, messages.String())
	return string(out)
}

func TestY4MGoesToAndFromFFmpeg(t *testing.T) {
	for _, format := range []string{"yuv420p", "yuv420p10le"} {
		theirs := ffmpeg(t, "", "-f lavfi -i testsrc=size=34x18 -frames:v 3 -pix_fmt "+format+" -strict -1 -f yuv4mpegpipe -")
		ours := runPixels(t, theirs, "--to y4m --crop 20x12+4+2 --rotate 90")
		require.Zero(t, ours.status, ours.messages)
		want := ffmpeg(t, theirs, "-i - -vf crop=20:12:4:2,transpose=clock -f rawvideo -")
		assert.Equal(t, want, ffmpeg(t, ours.out, "-i - -f rawvideo -"), format)
	}
}
