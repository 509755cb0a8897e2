//go:build !purego

package asm

import "github.com/bufcast/bufcast/internal/kernel"

type copyRowsParams kernel.CopyRowsParams //nolint:unused // the assembly takes its offsets from go_asm.h

func init() {
	kernel.CopyRows.Install(int(AVX2), copyRowsAVX2, nil)
	kernel.CopyRows.Install(int(AVX512), copyRowsAVX2, nil)
}

func copyRowsAVX2(c *kernel.Call, p kernel.Params) uint32
