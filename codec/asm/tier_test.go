package asm

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSettingCapsTheTier(t *testing.T) {
	for setting, want := range map[string][]Tier{
		"": {Portable, AVX2, AVX512}, "AVX2": {Portable, AVX2}, "neon": {Portable}, "portable": {Portable}, "sse": {Portable},
	} {
		got, err := capped([]Tier{Portable, AVX2, AVX512}, setting)
		assert.Equal(t, want, got, setting)
		assert.Equal(t, setting == "sse", err != nil, setting)
	}
}
