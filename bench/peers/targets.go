package main

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
)

// sameSpeed is the least ratio of two rates that counts as no slower. Two runs
// of the same code differ by about this much.
const sameSpeed = 0.97

func reportTargets(r *report, results []*result, traffics [2]int) {
	tiers, header := []asm.Tier{asm.Best()}, []string{"row"}
	if asm.Best() > asm.AVX2 {
		tiers = append(tiers, asm.AVX2)
	}
	for _, setting := range settingNames {
		header = append(header, setting+": copy", "target")
		for _, tier := range tiers {
			header = append(header, tier.String())
		}
	}
	t := r.table("targets", header...)
	var onTarget [2]*claim
	for i, tier := range tiers {
		onTarget[i] = r.atLeast(fmt.Sprintf("Every row meets its target on %v (share of the target)", tier), 1)
	}
	wider := r.atLeast("AVX-512 is no slower than AVX2", sameSpeed)
	checkpoints := r.atLeast("The two rows that checkpoints need, e4m3fn↔bf16, meet their targets (share of the target)", 1)
	for _, x := range results {
		if !hasTarget(x.Row) {
			continue
		}
		cells := []string{x.Name}
		for setting, traffic := range traffics {
			plain, name := x.plain.rate[setting], x.Name+" in "+settingNames[setting]
			target := x.Target(asm.AVX512, traffic, plain)
			if cells = append(cells, rate(plain), ""); target > 0 {
				cells[len(cells)-1] = fmt.Sprintf("%.2f", target)
			}
			for i, e := range []*entry{x.ours, x.avx2}[:len(tiers)] {
				ratio := e.rate[setting] / plain
				cells = append(cells, boldIf(ratio < target, fmt.Sprintf("%s (%.2f)", rate(e.rate[setting]), ratio)))
				if target > 0 {
					onTarget[i].add(name, ratio/target)
				}
				if x.Name == "e4m3fn>bf16" || x.Name == "bf16>e4m3fn" {
					checkpoints.add(fmt.Sprint(name, " on ", tiers[i]), ratio/target)
				}
			}
			if x.avx2 != nil {
				wider.add(name, x.ours.rate[setting]/x.avx2.rate[setting])
			}
		}
		t.row(cells...)
	}
}
