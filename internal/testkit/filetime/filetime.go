// Package filetime lets tests of changed files pass where the clock of files ticks
// slowly. Under some emulators it counts whole seconds.
package filetime

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Age makes a file an hour old, so that the next write changes its time.
func Age(tb testing.TB, name string) {
	tb.Helper()
	old := time.Now().Add(-time.Hour)
	require.NoError(tb, os.Chtimes(name, old, old))
}
