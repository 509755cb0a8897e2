//go:build !purego

package asm

import (
	"golang.org/x/sys/cpu"

	"github.com/bufcast/bufcast/internal/kernel"
)

type copyRowsParams kernel.CopyRowsParams //nolint:unused // the assembly takes its offsets from go_asm.h

func init() {
	kernel.CopyRows.Install(int(AVX2), copyRowsAVX2, nil)
	kernel.CopyRows.Install(int(AVX512), copyRowsAVX2, nil)
	if cpu.X86.HasERMS {
		kernel.CopyRun.Install(int(AVX2), copyRunERMS, nil)
		kernel.CopyRun.Install(int(AVX512), copyRunERMS, nil)
	}
}

func copyRunERMS(c *kernel.Call, p kernel.Params) uint32

func copyRowsAVX2(c *kernel.Call, p kernel.Params) uint32
