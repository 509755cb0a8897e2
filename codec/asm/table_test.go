package asm

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/kernel"
)

var architectures = map[Tier]string{NEON: "arm64", AVX2: "amd64", AVX512: "amd64"}

// A kernel without assembly would run its portable form and pass every other
// test. Other architectures are not compiled in, so this reads their source.
func TestSourceHasEveryKernelOnEveryTier(t *testing.T) {
	if _, err := os.Stat("tier.go"); err != nil {
		t.Skip("the source is not here")
	}
	for tier := Portable + 1; tier < tierCount; tier++ {
		source, err := os.ReadFile("assembly_" + architectures[tier] + ".go")
		require.NoError(t, err)
		for _, k := range kernel.All() {
			install := fmt.Sprintf("kernel.Named(%q).Install(int(%s), %[1]s%[2]s,", k, strings.ToUpper(tier.String()))
			if !strings.Contains(string(source), install) {
				t.Errorf("%v has no %v form: run make generate", k, tier)
			}
		}
	}
}
