package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/bench/peers/gopeers"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

// leadingRows are the swaps, swizzles and widenings that should be far ahead from memory.
var leadingRows = []string{"swap16", "swap32", "swap64", "bgra>rgba", "f16>f32", "bf16>f32", "e4m3fn>f32", "e5m2>f32"}

func reportPeers(r *report, results []*result, libraries []peer.Library) (err error) {
	var versions []string
	for _, library := range libraries {
		versions = append(versions, library.Name+" "+library.Version)
	}
	r.versions = strings.Join(versions, ", ")
	results = slices.DeleteFunc(slices.Clone(results), func(x *result) bool { return len(x.peers) == 0 })
	t := r.table("peers", "row", "bufcast", "peers, fastest from memory first")
	level := r.atMost("No exact peer is more than 5% ahead (its rate over ours)", 1.05)
	lead := r.atLeast("From memory, swaps, the four-channel swizzle and widening of floats to f32 lead the best peer", 1.4)
	float8 := r.atLeast("From memory, e4m3fn decoding leads PyTorch", 15)
	for _, x := range results {
		slices.SortStableFunc(x.peers, func(a, b *entry) int { return cmp.Compare(b.rate[memory], a.rate[memory]) })
		var cells []string
		for _, e := range x.peers {
			cells = append(cells, e.name+" "+ratesBeside(e, x.ours)+e.remark())
			for setting, name := range settingNames {
				if e.exact() {
					level.add(fmt.Sprintf("%s on %s in %s", e.name, x.Name, name), e.rate[setting]/x.ours.rate[setting])
				}
			}
			if e.name == "PyTorch" && slices.Contains([]string{"e4m3fn>f32", "e4m3fn>f16", "e4m3fn>bf16"}, strings.TrimSuffix(x.Name, ",scaled")) {
				float8.add(x.Name, x.ours.rate[memory]/e.rate[memory])
			}
		}
		if best := x.peers[0]; slices.Contains(leadingRows, x.Name) {
			lead.add(x.Name+" over "+best.name, x.ours.rate[memory]/best.rate[memory])
		}
		t.row(x.Name, ratesBeside(x.ours, x.ours), strings.Join(cells, "; "))
	}
	reportPortable(r, results)
	if len(results) > 0 {
		r.charts[peersChartFile], err = peersChart(results, r.machine)
	}
	return err
}

func reportPortable(r *report, results []*result) {
	t := r.table("portable", "row", "portable tier", "Go peer")
	c := r.atLeast("The portable tier is no slower than x448/float16, encoding/binary and image/draw", sameSpeed)
	for _, x := range results {
		for _, e := range x.peers {
			if !slices.ContainsFunc(gopeers.Plain(), func(l peer.Library) bool { return l.Name == e.name }) {
				continue
			}
			t.row(x.Name, ratesBeside(x.portable, x.portable), e.name+" "+ratesBeside(e, x.portable)+e.remark())
			for setting, name := range settingNames {
				c.add(x.Name+" in "+name, x.portable.rate[setting]/e.rate[setting])
			}
		}
	}
}

// ratesBeside returns e's two rates, in bold where they beat ours.
func ratesBeside(e, ours *entry) string {
	var cells [2]string
	for setting, figure := range e.rate {
		cells[setting] = boldIf(figure > ours.rate[setting], rate(figure))
	}
	return cells[cache] + " / " + cells[memory]
}

// remark says how a peer's result falls short of bufcast's.
func (e *entry) remark() string {
	var parts []string
	if e.Shortcut != "" {
		parts = append(parts, e.Shortcut)
	}
	if e.difference > 0 {
		parts = append(parts, fmt.Sprintf("±%.2g", e.difference))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
