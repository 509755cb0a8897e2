package main

import (
	"bytes"
	"compress/gzip"
	"image"
	"image/gif"
	"image/jpeg"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	file, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(file)
}

const y4mStream = "YUV4MPEG2 W2 H2 F25:1 C420jpeg\nFRAME\n123456"

func TestHeadersAreNotData(t *testing.T) {
	var photo, drawing, packed bytes.Buffer
	gray := image.NewGray(image.Rect(0, 0, 2, 2))
	require.NoError(t, jpeg.Encode(&photo, gray, nil))
	require.NoError(t, gif.Encode(&drawing, gray, nil))
	require.NoError(t, gzip.NewWriter(&packed).Close())
	for want, file := range map[string]string{
		"an npy file, not raw data: use bufcast convert": readFile(t, checkpoints+"fortran.npy"),
		"a y4m stream, not raw data: .*leave --from out": y4mStream,

		"npz": readFile(t, checkpoints+"stored.npz"), "safetensors": readFile(t, tinyModel), "GGUF": readFile(t, checkpoints+"big.gguf"),
		"PNG": encodePNG(t, gray), "JPEG": photo.String(), "GIF": drawing.String(), "gzip": packed.String(),
		"WAV": "RIFF\x24\x80\xff\x00WAVEfmt ", "FITS": "SIMPLE  =                    T", "PNM": "P6\n# by hand\n2 2\n255\n",
		"TIFF": "II*\x00\x10\x51\x00\x00", "PyTorch": "PK\x03\x04" + strings.Repeat("\x00", 26) + "archive/data.pkl",
		"MP4": "\x00\x00\x00\x20ftypisom", "Matroska": "\x1a\x45\xdf\xa3\xa3\x42\x86\x81\x01\x42\x82\x88matroska",
	} {
		for _, line := range []string{"raw --from u8 --to u16", "pixels --from i420 --to nv12 --size 2x2"} {
			r := runOn(t, strings.NewReader(file), line)
			assert.Equal(t, exitFailure, r.status, want)
			assert.Regexp(t, want, r.messages)
			assert.Empty(t, r.out, want)
		}
		assert.Equal(t, result{out: file}, runRaw(t, file, "--from u8 --to u8 --headerless"), want)
	}
}

func TestAHeaderThatArrivesByteByByteIsNotData(t *testing.T) {
	for line, file := range map[string]string{
		"raw --from u8 --to u16": readFile(t, checkpoints+"fortran.npy"), "raw --from i16 --to f32": "RIFF1234WAVE",
		"pixels --from i420 --to nv12 --size 2x2": y4mStream,
	} {
		r := runOn(t, iotest.OneByteReader(strings.NewReader(file)), line)
		assert.Contains(t, r.messages, "not raw data", line)
		assert.Empty(t, r.out, line)
	}
}

func TestDataThatResemblesAHeaderIsData(t *testing.T) {
	for _, data := range []string{
		"\x93NUM", "RIFF", "P5P5P5P5", "BMBMBMBMBMBMBMBMBMBM", "II*\x00II*\x00II*\x00", "\xff\xd8\xff\xe0\xff\xe2\xff\xd0\xff\xd9",
		"\x1f\x8b\x08\xff\x1f\x8b\x08\xff\x1f\x8b", "\x10\x00\x00\x00\x00\x00\x00\x00{\"\x00\x00\x00\x00\x00\x00", strings.Repeat("\x00", 2000),
	} {
		assert.Equal(t, result{out: data}, runRaw(t, data, "--from u8 --to u8"))
		assert.Equal(t, result{out: data}, runOn(t, iotest.DataErrReader(strings.NewReader(data)), "raw --from u8 --to u8"))
	}
	random := rand.NewChaCha8([32]byte{})
	head := make([]byte, signatureBytes)
	for range 50 {
		_, _ = random.Read(head)
		assert.Nil(t, containerOf(head))
	}
}

func TestSignaturesCompile(t *testing.T) {
	for _, c := range containers {
		_, err := regexp.Compile(c.rest)
		assert.NoError(t, err, c.name)
	}
}

// answersLive checks that a command answers each input before it is sent the next.
func answersLive(t *testing.T, line string, inputsAndAnswers ...string) {
	t.Helper()
	in, feed := io.Pipe()
	answers, out := io.Pipe()
	status := make(chan int)
	go func() { status <- run(t.Context(), strings.Fields(line), &console{in, out, io.Discard}) }()
	for i := 0; i < len(inputsAndAnswers); i += 2 {
		_, err := io.WriteString(feed, inputsAndAnswers[i])
		require.NoError(t, err)
		answer := make([]byte, len(inputsAndAnswers[i+1]))
		_, err = io.ReadFull(answers, answer)
		require.NoError(t, err)
		assert.Equal(t, inputsAndAnswers[i+1], string(answer))
	}
	feed.Close()
	assert.Zero(t, <-status)
}

func TestLookingForAHeaderDoesNotStallAPipe(t *testing.T) {
	answersLive(t, "pixels --from rgb --to bgr --size 1x1", "YUV", "VUY", "123", "321")
	answersLive(t, "pixels --from rgba --to bgra --size 1x1", "RIFF", "FIRF", "1234", "3214")
	answersLive(t, "raw --from f16 --to u8", "\x00\x00", "\x00", "\x00\x40", "\x02")
}
