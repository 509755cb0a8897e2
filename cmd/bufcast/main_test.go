package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type result struct {
	status        int
	out, messages string
}

// bufcast runs a command line in this process.
func bufcast(t *testing.T, stdin string, args ...string) result {
	t.Helper()
	var out, messages bytes.Buffer
	status := run(t.Context(), args, &console{strings.NewReader(stdin), &out, &messages})
	return result{status, out.String(), messages.String()}
}

func TestHelpShowsExamples(t *testing.T) {
	for _, args := range [][]string{nil, {"--help"}} {
		r := bufcast(t, "", args...)
		assert.Zero(t, r.status)
		assert.Contains(t, r.out, "bufcast convert model.safetensors")
	}
}

func TestUnknownFlagIsAUsageError(t *testing.T) {
	r := bufcast(t, "", "--nonsense")
	assert.Equal(t, exitUsage, r.status)
	assert.Contains(t, r.messages, "--nonsense")
	assert.Empty(t, r.out)
}

func TestEscape(t *testing.T) {
	assert.Equal(t, `größe \x1b[2J\n\u202e\xff\u009b "x"`, escape("größe \x1b[2J\n\u202e\xff\u009b \"x\""))
}
