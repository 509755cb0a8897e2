package main

import (
	"fmt"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/codec/asm"
)

// sameSpeed is the least ratio of two rates that counts as no slower. Two runs
// of the same code differ by about this much.
const sameSpeed = 0.97

// column is a tier in a setting.
type column struct {
	tier    asm.Tier
	setting int
}

func columns() []column {
	all := []column{{asm.Best(), cache}, {asm.Best(), memory}}
	if asm.Best() == asm.AVX512 {
		all = append(all, column{asm.AVX2, cache}, column{asm.AVX2, memory})
	}
	return all
}

func (c column) String() string { return fmt.Sprint(c.tier, ", ", settingNames[c.setting]) }

// columnHeader returns the names of the columns, after those given.
func columnHeader(header ...string) []string {
	for _, c := range columns() {
		header = append(header, c.String())
	}
	return header
}

// entry returns the row's result in the column, or nil if it did not run there.
func (c column) entry(x *result) *entry {
	switch {
	case x.FixedSize && c.setting == cache:
		return nil
	case c.tier == asm.Best():
		return x.ours
	}
	return x.avx2
}

// reportTargets prints every row's share of copy, and in brackets its target, in bold if it is missed.
func reportTargets(r *report, results []*result, traffics [2]int) {
	t := r.printedTable(columnHeader("row", "copy")...)
	for _, x := range results {
		cells := []string{x.Name, ratesBeside(x.plain, x.plain)}
		for _, c := range columns() {
			e, cell := c.entry(x), ""
			if e != nil {
				share := e.rate[c.setting] / x.plain.rate[c.setting]
				cell = ratio(share)
				if target := x.Target(c.tier, traffics[c.setting], x.plain.rate[c.setting]); target > 0 {
					met := r.atLeast(fmt.Sprintf("Targets beside copy, as a share of each: %s, %v", x.group, c), 1).add(x.Name, share/target)
					cell = boldIf(!met, fmt.Sprintf("%s (%.2f)", cell, target))
				}
			}
			cells = append(cells, cell)
		}
		t.row(cells...)
	}
}

// reportShares sums up, for each group, the shares of copy of the rows that have a target.
func reportShares(r *report, name string, results []*result) {
	t := r.table(name, columnHeader("rows")...)
	for first := 0; first < len(results); {
		var rows []*result
		group := results[first].group
		for ; first < len(results) && results[first].group == group; first++ {
			if x := results[first]; x.Cache > 0 || x.Memory > 0 {
				rows = append(rows, x)
			}
		}
		if len(rows) == 0 {
			continue
		}
		cells := []string{fmt.Sprintf("%s (%d)", group, len(rows))}
		for _, c := range columns() {
			cells = append(cells, spreadCell(rows, c, func(x *result) *entry { return x.plain }))
		}
		t.row(cells...)
	}
}

// spreadCell gives the median, what nine in ten reach, and the least, of the rows' rates over those of their rivals.
func spreadCell(rows []*result, c column, rival func(*result) *entry) string {
	var figures []bench.Figure
	for _, x := range rows {
		if e := c.entry(x); e != nil {
			figures = append(figures, bench.Figure{Name: x.Name, Ratio: e.rate[c.setting] / rival(x).rate[c.setting]})
		}
	}
	if len(figures) == 0 {
		return ""
	}
	s := bench.Summarize(figures)
	return ratio(s.Median) + " / " + ratio(s.NineInTen) + " / " + ratio(s.Least)
}
