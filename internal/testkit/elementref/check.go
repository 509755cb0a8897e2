package elementref

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
)

// Options lists the default and the three options.
var Options = []codec.Option{0, codec.Saturate, codec.NoSaturate, codec.Strict}

// OptionsFor returns [Options], and each with Round too if the pair takes that.
func OptionsFor(to, from codec.Format) []codec.Option {
	all := slices.Clone(Options)
	if _, isFloat := floats[name(from)]; (isFloat || from == codec.E8M0) && strings.ContainsAny(name(to)[:1], "iu") {
		for _, option := range Options {
			all = append(all, option|codec.Round)
		}
	}
	return all
}

// Allowed reports whether the rules have a conversion between two formats.
func Allowed(to, from codec.Format) bool {
	return Parts(to) == Parts(from) && (to != codec.E8M0 || from == codec.E8M0)
}

// Same reports whether two codes are equal, or are NaNs of one sign.
func Same(f codec.Format, a, b uint64) bool {
	if a == b {
		return true
	}
	x, y := Read(f, a), Read(f, b)
	return x.Value == nil && y.Value == nil && x.Negative == y.Negative
}

// Check converts src on every tier. It requires the reference's result of the
// portable tier, and the very same bytes of the others.
func Check(tb testing.TB, to, from codec.Format, option codec.Option, src []byte) {
	tb.Helper()
	c, err := codec.NewConverter(to, from, option)
	require.NoError(tb, err)
	n, parts := 8*len(src)/from.Bits(), Parts(from)
	want := make([]uint64, 0, n*parts)
	stop, value := n, 0.0
	for i := range n * parts {
		code := Code(from, src, i)
		if to.LittleEndian() != from.LittleEndian() || to == codec.Bool {
			number, fits := Read(from, code), false
			if code, fits = Write(to, number, option); !fits && option&codec.Strict != 0 {
				stop, value = i/parts, number.Float()
				break
			}
		}
		want = append(want, code)
	}

	var portable []byte
	for _, tier := range asm.Tiers() {
		got := make([]byte, (n*to.Bits()+7)/8)
		done, err := OnTier(c, tier).Convert(got, src)
		require.Equal(tb, stop, done, "%v, %v", c, option)
		if rangeErr, ok := errors.AsType[*codec.RangeError](err); stop < n {
			require.True(tb, ok, "%v: %v", c, err)
			require.Equal(tb, codec.RangeError{Index: stop, To: to}, codec.RangeError{Index: rangeErr.Index, To: rangeErr.To})
			require.True(tb, value == rangeErr.Value || math.IsNaN(value) && math.IsNaN(rangeErr.Value), "%v: %v, want %v", c, err, value)
		} else {
			require.NoError(tb, err)
		}
		if tier != asm.Portable {
			require.True(tb, bytes.Equal(portable, got), "%v, %v: %v differs from portable", c, option, tier)
			continue
		}
		portable = got
		checkSpareBits(tb, to, got, stop)
		moved := to.LittleEndian() == from.LittleEndian()
		for i, code := range want[:stop*parts] {
			if result := Code(to, got, i); result != code && (moved || !Same(to, result, code)) {
				tb.Fatalf("%v, %v: %#x gives %#x, want %#x", c, option, Code(from, src, i), result, code)
			}
		}
	}
}

// checkSpareBits requires zeros after n elements, in a byte that they fill in part.
func checkSpareBits(tb testing.TB, f codec.Format, b []byte, n int) {
	tb.Helper()
	for i := n; i*f.Bits()%8 != 0; i++ {
		require.Zero(tb, Code(f, b, i), "the rest of the last byte of %v", f)
	}
}

// OnTier returns c on one of [asm.Tiers].
func OnTier(c *codec.Converter, tier asm.Tier) *codec.Converter {
	return codec.Checks(engine.Internal{}).OnTier(c, tier)
}
