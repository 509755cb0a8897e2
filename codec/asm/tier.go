package asm

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Tier is an instruction set that kernels are written for.
type Tier uint8

// The tiers, in the order in which BUFCAST_TIER caps them.
const (
	Portable Tier = iota // Go
	NEON                 // ARMv8.0
	AVX2                 // with F16C and FMA
	AVX512               // with BW, DQ, VL and VBMI
	tierCount
)

// abilities holds what planners and the runner may ask of each tier.
var abilities = [tierCount]struct {
	streams, looksUpRegular, looksUpAny bool
	halfWidth                           Tier // where a vector fills a cache line, the tier with half of that
}{
	Portable: {looksUpRegular: true, looksUpAny: true},
	NEON:     {},
	AVX2:     {streams: true, looksUpRegular: true},
	AVX512:   {streams: true, looksUpRegular: true, looksUpAny: true, halfWidth: AVX2},
}

var tierNames = [tierCount]string{"portable", "neon", "avx2", "avx512"}

func (t Tier) String() string { return tierNames[t] }

// Streams reports whether the tier has stores that pass the cache by.
func (t Tier) Streams() bool { return abilities[t].streams }

// WithinHalfLines returns the tier to use where stores of a whole cache line would
// straddle two. That is t, unless its vectors are so wide.
func (t Tier) WithinHalfLines() Tier { return cmp.Or(abilities[t].halfWidth, t) }

// LooksUpQuickly reports whether looking float8 up in tables, regular or not,
// beats scaling it on the tier.
func (t Tier) LooksUpQuickly(regular bool) bool {
	return abilities[t].looksUpAny || regular && abilities[t].looksUpRegular
}

var (
	available, errSetting = capped(detect(), os.Getenv("BUFCAST_TIER"))
	best                  = available[len(available)-1]
)

// capped takes a setting that it does not know for the lowest tier, because
// whoever set it wanted less than the best.
func capped(tiers []Tier, setting string) ([]Tier, error) {
	if setting == "" {
		return tiers, nil
	}
	limit := slices.Index(tierNames[:], strings.ToLower(setting))
	if limit < 0 {
		return tiers[:1], fmt.Errorf("BUFCAST_TIER is %q: set it to one of %s", setting, strings.Join(tierNames[:], ", "))
	}
	return slices.DeleteFunc(tiers, func(t Tier) bool { return t > Tier(limit) }), nil
}

// Tiers returns the tiers that this processor runs and BUFCAST_TIER allows,
// from Portable to the best.
func Tiers() []Tier { return slices.Clone(available) }

// Best returns the last of [Tiers].
func Best() Tier { return best }

// SettingError returns an error if BUFCAST_TIER names no tier.
func SettingError() error { return errSetting }
