package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConstantsAreCurrent(t *testing.T) {
	want, err := constants()
	require.NoError(t, err)
	got, err := os.ReadFile("../../format_constants.go")
	require.NoError(t, err)
	require.Equal(t, string(want), string(got), "run go generate ./pixel")
}
