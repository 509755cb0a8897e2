package asm

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/kernel"
)

var architectures = map[Tier]string{NEON: "arm64", AVX2: "amd64", AVX512: "amd64"}

// The tables of other architectures are not compiled in, so this reads them.
func TestSourceHasEveryKernelOnEveryTier(t *testing.T) {
	if _, err := os.Stat("forms.go"); err != nil {
		t.Skip("the source is not here")
	}
	read := func(name string) string {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		return string(text)
	}
	for tier := Portable + 1; tier < tierCount; tier++ {
		arch, suffix := architectures[tier], strings.ToUpper(tier.String())
		table, code := read("assembly_"+arch+".go"), read(tier.String()+"_"+arch+".s")
		for k := range kernel.Kernels() {
			found := strings.Contains(table, fmt.Sprintf("%s, %v%[1]s", suffix, k)) && strings.Contains(code, fmt.Sprintf("TEXT ·%v%s(", k, suffix))
			assert.True(t, found, "%v has no %v form: run make generate", k, tier)
		}
	}
}
