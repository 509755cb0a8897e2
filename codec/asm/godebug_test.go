//go:build amd64 && !purego

package asm_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
)

// People turn a feature off with GODEBUG where it is faulty. The tier is chosen
// as a program starts, so this test runs itself again for each setting.
func TestGODEBUGTurnsTiersOff(t *testing.T) {
	const childVariable = "BUFCAST_TEST_PRINT_TIER"
	if os.Getenv(childVariable) != "" {
		fmt.Printf("tier %v.\n", asm.Best())
		return
	}
	if testing.Short() {
		t.Skip("an emulator may not start programs")
	}
	for most, features := range map[asm.Tier][]string{
		asm.AVX2:     {"avx512", "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi"},
		asm.Portable: {"avx", "avx2", "fma", "f16c", "all"},
	} {
		for _, feature := range features {
			child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), childVariable+"=1", "GODEBUG=cpu."+feature+"=off")
			out, err := child.Output()
			require.NoError(t, err)
			assert.Contains(t, string(out), fmt.Sprintf("tier %v.", min(most, asm.Best())), feature)
		}
	}
}
