package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAllAdviceHasTheCommandsWords(t *testing.T) {
	source, err := os.ReadFile("../../internal/advice/advice.go")
	require.NoError(t, err)
	assert.Len(t, flagAdvice, strings.Count(string(source), "&Advice{"))
	for forPrograms, forUsers := range flagAdvice {
		assert.Contains(t, forPrograms.Error(), forPrograms.Option)
		assert.NotContains(t, forPrograms.Error(), "--")
		assert.Contains(t, forUsers, "--")
	}
}
