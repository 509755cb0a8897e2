package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/bench"
)

// claim is a bound that each of its figures must keep.
type claim struct {
	text    string
	bound   float64
	isFloor bool
	figures []figure
}

type figure struct {
	name  string
	value float64
}

// listedMisses is how many misses a claim names. The tables have them all.
const listedMisses = 5

// add records a figure, and reports whether it keeps the bound.
func (c *claim) add(name string, value float64) bool {
	c.figures = append(c.figures, figure{name, value})
	return c.margin(value) >= 0
}

func (c *claim) margin(value float64) float64 {
	if c.isFloor {
		return value - c.bound
	}
	return c.bound - value
}

// summarize adds the claim's median and its worst figure to the page's table of costs.
func (c *claim) summarize(r *report, text string) {
	var figures []bench.Figure
	for _, f := range c.figures {
		figures = append(figures, bench.Figure{Name: f.name, Ratio: f.value})
	}
	if len(figures) > 0 {
		s := bench.Summarize(figures)
		r.table("costs", "case", "rows", "median", "least").row(text, fmt.Sprint(s.Count), ratio(s.Median), ratio(s.Least)+" "+s.Slowest)
	}
}

// cells returns the claim's row in the table. It needs a figure.
func (c *claim) cells() []string {
	slices.SortStableFunc(c.figures, func(a, b figure) int { return cmp.Compare(c.margin(a.value), c.margin(b.value)) })
	misses := 0
	for _, f := range c.figures {
		if kept := c.margin(f.value) >= 0; !kept {
			misses++
		}
	}
	verdict, sign := "met", "≤"
	if misses > 0 {
		verdict = fmt.Sprintf("**missed** in %d of %d", misses, len(c.figures))
	}
	if c.isFloor {
		sign = "≥"
	}
	var worst []string
	for _, f := range c.figures[:min(max(misses, 1), listedMisses)] {
		worst = append(worst, strings.TrimSpace(fmt.Sprintf("%.3g %s", f.value, f.name)))
	}
	return []string{c.text, fmt.Sprintf("%s %.3g", sign, c.bound), verdict, strings.Join(worst, "; ")}
}
