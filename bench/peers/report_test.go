package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClaimsNameTheirWorstFigures(t *testing.T) {
	var r report
	floor, ceiling := r.atLeast("fast", 1), r.atMost("small", 2)
	for name, value := range map[string]float64{"a": 0.9, "b": 1, "c": 0.5, "d": 2} {
		assert.Equal(t, value >= 1, floor.add(name, value))
		ceiling.add(name, value)
	}
	assert.Equal(t, []string{"fast", "≥ 1", "**missed** in 2 of 4", "0.5 c; 0.9 a"}, floor.cells())
	assert.Equal(t, []string{"small", "≤ 2", "met", "2 d"}, ceiling.cells())
}

func TestWritingChangesOnlyWhatLiesBetweenMarkers(t *testing.T) {
	root := t.TempDir()
	name := filepath.Join(root, "docs", "performance.md")
	require.NoError(t, os.Mkdir(filepath.Dir(name), 0o777))
	page := "a\n<!-- begin machine -->old<!-- end machine -->\nb\n<!-- begin kept --><!-- end kept -->\nc\n"
	require.NoError(t, os.WriteFile(name, []byte(page), 0o666))
	r := report{machine: "new"}
	r.table("kept", "header").row("figure")
	r.printedTable("detail").row("figure")
	r.atLeast("fast", 1).add("row", 2)
	require.NoError(t, r.write(root))
	written, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)^a\n<!-- begin machine -->\s+new\.\s+<!-- end machine -->\nb\n.*\| header \|.*-->\nc\n$`, string(written))
	assert.NotRegexp(t, "detail|fast", string(written))

	r.table("lost", "header")
	assert.ErrorContains(t, r.write(root), "<!-- begin lost -->")
}
