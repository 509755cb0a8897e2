package asm_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Go's disassembler shares no tables with the generator, and runs on any host.
func TestNEONMacrosMeanWhatTheySay(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the Go toolchain")
	}
	header, err := os.ReadFile("macros_arm64.h")
	require.NoError(t, err)
	macros := regexp.MustCompile(`(?m)^#define (\w+)\((.*?)\) WORD .* // (.*)$`).FindAllStringSubmatch(string(header), -1)
	require.Len(t, macros, strings.Count(string(header), "#define"))

	source, want := string(header)+"TEXT all(SB), 4, $0\n", []string{}
	for _, m := range macros {
		// Between them, the two calls set and clear every bit of each register.
		for _, call := range []map[string]int{{"d": 21, "n": 10, "m": 19, "i": 5}, {"d": 10, "n": 21, "m": 12, "i": 8}} {
			arguments, meaning := m[2], strings.ReplaceAll(m[3], ", v{n+1}", fmt.Sprint(", v", call["n"]+1))
			for name, x := range call {
				arguments = strings.ReplaceAll(arguments, name, fmt.Sprint(x))
				meaning = strings.ReplaceAll(meaning, "{"+name+"}", fmt.Sprint(x))
			}
			source, want = source+m[1]+"("+arguments+")\n", append(want, meaning)
		}
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "all.s"), []byte(source+"RET\n"), 0o666))
	tool := func(args ...string) string {
		cmd := exec.Command("go", append([]string{"tool"}, args...)...)
		cmd.Dir, cmd.Env = dir, os.Environ()
		if args[0] == "asm" {
			cmd.Env = append(cmd.Env, "GOOS=linux", "GOARCH=arm64")
		}
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	tool("asm", "-p", "all", "all.s")
	got := regexp.MustCompile(`(?m)// (.*?)\s*$`).FindAllStringSubmatch(tool("objdump", "-gnu", "all.o"), -1)
	require.Greater(t, len(got), len(want))
	for i, meaning := range want {
		assert.Equal(t, meaning, got[i][1], macros[i/2][1])
	}
}
