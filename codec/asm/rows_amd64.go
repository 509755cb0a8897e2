//go:build !purego

package asm

import "github.com/bufcast/bufcast/internal/kernel"

type streamRowsParams kernel.StreamRowsParams //nolint:unused // the assembly takes its offsets from go_asm.h

func init() {
	kernel.StreamRows.Install(int(AVX2), streamRowsAVX2, nil)
	kernel.StreamRows.Install(int(AVX512), streamRowsAVX2, nil)
}

func streamRowsAVX2(c *kernel.Call, p kernel.Params) uint32
