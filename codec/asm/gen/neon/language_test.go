package neon_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm/gen/neon"
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/codec/asm/gen/x86"
)

// params is as in testdata/main.go.
type params struct{ Shift uint64 }

var k params

type samples []v.Kernel

// add makes a kernel for each lane type that stores f of two inputs.
func (s *samples) add(name string, lanes []v.Lane, f func(a, b v.Vec) v.Vec) {
	for _, lane := range lanes {
		s.body(fmt.Sprintf("%s%c%d", name, "UIF"[lane.Kind], lane.Bits), 8, func(p *v.Program) {
			p.Store(0, f(p.Load(1, lane), p.Load(2, lane)))
		})
	}
}

func (s *samples) body(name string, laneBits int, body func(*v.Program)) {
	*s = append(*s, v.Kernel{Name: name, LaneBits: laneBits, Params: reflect.ValueOf(&k).Elem(), Body: body})
}

var (
	small    = []v.Lane{v.U8, v.I8, v.U16, v.I16}
	middle   = []v.Lane{v.U16, v.I16, v.U32, v.I32}
	integers = []v.Lane{v.U8, v.I8, v.U16, v.I16, v.U32, v.I32, v.U64, v.I64}
	floats   = []v.Lane{v.F32, v.F64}
	every    = slices.Concat(integers, floats)
)

// settled hides the bits of a new NaN, which the language leaves open.
func settled(x v.Vec) v.Vec {
	if x.Lane().Kind == v.Floating {
		return x.IsNaN().Drop(x)
	}
	return x
}

func (s *samples) operations() {
	ordered := slices.DeleteFunc(slices.Clone(every), func(l v.Lane) bool { return l == v.U64 })
	for _, op := range []struct {
		name  string
		lanes []v.Lane
		apply func(v.Vec, v.Arg) v.Vec
	}{
		{"add", every, v.Vec.Add}, {"sub", every, v.Vec.Sub}, {"addSat", small, v.Vec.AddSat}, {"subSat", small, v.Vec.SubSat},
		{"average", []v.Lane{v.U8, v.U16}, v.Vec.Average}, {"mul", slices.Concat(middle, floats), v.Vec.Mul},
		{"mulHigh", middle[:2], v.Vec.MulHigh}, {"mulAddPairs", middle[1:2], v.Vec.MulAddPairs}, {"div", floats, v.Vec.Div},
	} {
		s.add(op.name, op.lanes, func(a, b v.Vec) v.Vec { return settled(op.apply(a, b)) })
	}
	s.add("min", ordered, func(a, b v.Vec) v.Vec { return a.Min(b) })
	s.add("max", ordered, func(a, b v.Vec) v.Vec { return a.Max(b) })
	s.add("zip", every, func(a, b v.Vec) v.Vec { return a.ZipLow(b).Xor(b.ZipHigh(a)) })
	s.add("equal", every, func(a, b v.Vec) v.Vec { return a.Equal(b).Ones() })
	s.add("greater", []v.Lane{v.I8, v.I16, v.I32, v.I64, v.F32, v.F64}, func(a, b v.Vec) v.Vec { return a.Greater(b).Keep(a) })
	s.add("atLeast", floats, func(a, b v.Vec) v.Vec { return a.AtLeast(b).Select(a, b).Xor(a.AtLeast(b).Drop(b)) })
	s.add("isNaN", floats, func(a, b v.Vec) v.Vec { return a.IsNaN().Ones().Xor(b.IsNaN().Keep(a)) })
	s.add("round", floats, func(a, _ v.Vec) v.Vec { return settled(a.Round()) })
	s.add("truncate", floats, func(a, _ v.Vec) v.Vec { return settled(a.Truncate()) })
	s.add("mulRound", middle[1:2], func(a, b v.Vec) v.Vec { return a.MulRound(b.Or(v.Lit(1))) })
	s.add("mulAddBytes", small[:1], func(a, b v.Vec) v.Vec { return a.MulAddBytes(b.And(v.Lit(63))) })
	s.add("shift", append(middle[:4:4], v.U64), func(a, b v.Vec) v.Vec {
		return a.Shl(1).Xor(a.Shl(7)).Xor(a.Shr(9)).Xor(b.ShlBy(&k.Shift)).Xor(b.ShrBy(&k.Shift))
	})
}

func (s *samples) shortcuts() {
	for _, n := range []int{0, 3, 8, 9, 15} {
		s.add(fmt.Sprint("packUnsigned", n), middle, func(a, b v.Vec) v.Vec { return a.Shr(n).PackUnsigned(b.Shr(n)) })
		s.add(fmt.Sprint("packSigned", n), middle, func(a, b v.Vec) v.Vec { return a.Shr(n).PackSigned(b.Shr(n)) })
		s.add(fmt.Sprint("addShifted", n), middle, func(a, b v.Vec) v.Vec { return a.Add(b.Shr(n)) })
		s.add(fmt.Sprint("mulRound", n), middle[1:2], func(a, _ v.Vec) v.Vec { return a.MulRound(v.Lit(1 << min(n, 14))) })
	}
	s.add("packHalves", middle[2:], func(a, b v.Vec) v.Vec {
		return a.Shr(16).PackSigned(b.Shr(16)).Xor(b.Shr(16).PackUnsigned(a.Shr(16)))
	})
	for _, mask := range []v.Lit{0x7f, 0xff, 0x1ff, 0x7fff, 0xffff} {
		s.add(fmt.Sprint("packMasked", mask), middle, func(a, b v.Vec) v.Vec {
			return a.And(mask).PackSigned(b.And(mask)).Xor(b.Min(mask).PackUnsigned(a.And(mask)))
		})
	}
	s.add("addProduct", middle, func(a, b v.Vec) v.Vec { return a.Add(b.Mul(b)) })
	s.add("test", integers, func(a, b v.Vec) v.Vec { return a.And(b).Equal(v.Lit(0)).Select(a, b) })
	s.add("clamp", floats, func(a, _ v.Vec) v.Vec { return a.Max(v.Float(0)).Min(v.Float(1)) })
	s.add("clampNaN", floats, func(a, _ v.Vec) v.Vec { return a.Like(v.Float(1)).Min(a) })
}

func (s *samples) registers() {
	s.add("manyConstants", middle[2:3], func(a, b v.Vec) v.Vec {
		for i := range 40 {
			a = a.Mul(v.Lit(2*i + 3)).Xor(b.ShrBy(&k.Shift))
		}
		return a
	})
	s.body("reorder", 32, func(p *v.Program) {
		c := p.LoadInterleaved(1, v.U8, 3)
		p.StoreInterleaved(0, []v.Vec{c[2], c[0], c[0], c[0].Like(v.Lit(7))})
	})
	s.body("overwriteRun", 48, func(p *v.Program) {
		c := p.LoadInterleaved(1, v.U16, 3)
		p.StoreInterleaved(0, []v.Vec{c[1].Add(c[0].Shr(2)), c[2].Equal(c[0]).Select(c[2], v.Lit(5)), c[0]})
	})
}

// The kernels of package asm use only some operations on some lanes. This runs
// the rest, and each shortcut, and takes AVX2 for the reference.
func TestNEONAgreesWithAVX2(t *testing.T) {
	if _, err := exec.LookPath("qemu-aarch64"); err != nil || runtime.GOARCH != "amd64" {
		t.Skip("needs an x86-64 with qemu-aarch64")
	}
	var all samples
	all.operations()
	all.shortcuts()
	all.registers()

	run := func(arch, tier string, compile func([]v.Kernel) ([]byte, error), emulator string) []string {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
		assembly, err := compile(all)
		require.NoError(t, err)
		var list, declarations strings.Builder
		for _, sample := range all {
			fmt.Fprintf(&list, "{%q, %[1]s%s},\n", sample.Name, tier)
			fmt.Fprintf(&declarations, "func %s%s(c *call, p *params) uint32\n", sample.Name, tier)
		}
		for name, text := range map[string][]byte{
			"go.mod": []byte("module samples\ngo 1.25\n"), "kernels.s": assembly, neon.HeaderName: neon.Header(),
			"kernels.go": fmt.Appendf(nil, "package main\nvar kernels = []kernel{\n%s}\n%s", &list, &declarations),
		} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o666))
		}
		cmd := exec.Command("go", "run", "-exec="+emulator, ".")
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOARCH="+arch)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return slices.Collect(strings.Lines(string(out)))
	}
	want := run("amd64", x86.AVX2.Name, x86.AVX2.Compile, "")
	require.Len(t, want, len(all))
	assert.Equal(t, want, run("arm64", neon.Name, neon.Compile, "qemu-aarch64 -cpu cortex-a53"))
}
