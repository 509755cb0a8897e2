package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// leadingRows are the swaps, swizzles and widenings that should be far ahead from memory.
var leadingRows = []string{"swap16", "swap32", "swap64", "bgra>rgba", "f16>f32", "bf16>f32", "e4m3fn>f32", "e5m2>f32"}

// fastestPeer needs a row that has one.
func (x *result) fastestPeer(setting int) *entry {
	return slices.MaxFunc(x.peers, func(a, b *entry) int { return cmp.Compare(a.rate[setting], b.rate[setting]) })
}

// lead returns bufcast's rate over a peer's.
func (x *result) lead(e *entry, setting int) float64 { return x.ours.rate[setting] / e.rate[setting] }

// leadGroup is a line of the chart.
type leadGroup struct {
	name  string
	leads []float64
}

// reportLeads compares bufcast with its peers over all sections: the chart, every loss, and the targets.
func reportLeads(r *report) (err error) {
	if len(r.contested) == 0 {
		return nil
	}
	reportLosses(r)
	var groups []leadGroup
	for _, x := range r.contested {
		claimLeads(r, x)
		for _, setting := range x.settings() {
			name := x.group + strings.TrimPrefix(x.label(setting), x.Name)
			i := slices.IndexFunc(groups, func(g leadGroup) bool { return g.name == name })
			if i < 0 {
				i, groups = len(groups), append(groups, leadGroup{name: name})
			}
			groups[i].leads = append(groups[i].leads, x.lead(x.fastestPeer(setting), setting))
		}
	}
	r.charts[peersChartFile], err = leadsChart(groups, r.machine)
	return err
}

// reportLosses lists, for each peer, every row on which it was faster.
func reportLosses(r *report) {
	losses := map[string][]figure{}
	var names []string
	for _, x := range r.contested {
		for _, e := range x.peers {
			for _, setting := range x.settings() {
				if lead := x.lead(e, setting); lead < 1 {
					names = append(names, e.name)
					losses[e.name] = append(losses[e.name], figure{strings.TrimSuffix(x.label(setting), ",1920x1080"), lead})
				}
			}
		}
	}
	slices.Sort(names)
	t := r.table("losses", "peer", "bufcast's speed, as a share of the peer's")
	for _, name := range slices.Compact(names) {
		var cells []string
		for _, f := range slices.SortedStableFunc(slices.Values(losses[name]), func(a, b figure) int { return cmp.Compare(a.value, b.value) }) {
			cells = append(cells, fmt.Sprintf("%s %.2f", f.name, f.value))
		}
		t.row(name, strings.Join(cells, "; "))
	}
}

func claimLeads(r *report, x *result) {
	for _, e := range x.peers {
		for _, setting := range x.settings() {
			name, lead := x.label(setting)+" beside "+e.name, x.lead(e, setting)
			switch target := e.Lead[setting]; {
			case target > 0:
				r.atLeast("Targets beside peers, as a share of each: "+x.group, 1).add(name, lead/target)
			case e.exact():
				r.atLeast("No other exact peer is more than 5% ahead", 1/1.05).add(name, lead)
			}
		}
		if e.name == "PyTorch" && slices.Contains([]string{"e4m3fn>f32", "e4m3fn>f16", "e4m3fn>bf16"}, strings.TrimSuffix(x.Name, ",scaled")) {
			r.atLeast("From memory, e4m3fn decoding leads PyTorch", 15).add(x.Name, x.lead(e, memory))
		}
	}
	if best := x.fastestPeer(memory); slices.Contains(leadingRows, x.Name) {
		r.atLeast("From memory, swaps, the four-channel swizzle and widening of floats to f32 lead the best peer", 1.4).
			add(x.Name+" over "+best.name, x.lead(best, memory))
	}
}
