package main

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/codec"
)

type benchCommand struct {
	Match     *regexp.Regexp `placeholder:"REGEXP" help:"Time only the rows whose name matches."`
	Census    bool           `help:"Time every pair of ten element formats and of ten pixel formats, instead of the listed rows."`
	CacheOnly bool           `help:"Leave out the runs from memory, which need 1 GiB."`
	JSON      bool           `help:"Print the report as JSON."`
}

func (benchCommand) Help() string {
	return `A rate is bytes read plus bytes written, in GB/s, on one core: "cache" moves
256 KiB a call and "memory" 512 MiB. Each is the best of several rounds, taken in
turn with Go's copy of as many bytes, and targets are ratios to that copy. Run it
on an idle machine. AVX2 has targets only from memory, and NEON has none.

Examples:

	bufcast bench
	bufcast bench --census
	BUFCAST_TIER=avx2 bufcast bench --match e4m3fn`
}

type benchReport struct {
	CPU    string        `json:"cpu"`
	Tier   string        `json:"tier"`
	Go     string        `json:"go"`
	Rows   []benchRow    `json:"rows"`
	Census []benchCensus `json:"census,omitempty"`
}

// benchRow lacks the settings that were not timed.
type benchRow struct {
	Name   string        `json:"name"`
	Cache  *bench.Result `json:"cache,omitempty"`
	Memory *bench.Result `json:"memory,omitempty"`
}

// benchCensus sums up one group of the census in one setting.
type benchCensus struct {
	Group   string  `json:"group"`
	Setting string  `json:"setting"`
	Target  float64 `json:"target,omitempty"`
	bench.Spread
}

// groups returns the rows that were asked for.
func (b *benchCommand) groups() []bench.Group {
	groups := bench.Groups()
	if b.Census {
		groups = bench.Census()
	}
	for i := range groups {
		groups[i].Rows = slices.DeleteFunc(groups[i].Rows, func(r bench.Row) bool {
			return b.Match != nil && !b.Match.MatchString(r.Name) || b.CacheOnly && r.FixedSize
		})
	}
	return slices.DeleteFunc(groups, func(g bench.Group) bool { return len(g.Rows) == 0 })
}

func (b *benchCommand) Run(ctx context.Context, c *console) error {
	groups := b.groups()
	if len(groups) == 0 {
		return fmt.Errorf("no row matches %q: names are like 'f32>bf16' and 'rgb>rgba', which a shell needs in quotes", b.Match)
	}
	report := benchReport{CPU: strings.TrimSpace(cpuid.CPU.BrandName + " " + runtime.GOARCH), Tier: codec.Tier(), Go: runtime.Version()}
	const layout = "%-38s%-34s%s\n"
	if !b.JSON {
		const columns = "  GB/s   copy  ratio target"
		fmt.Fprintf(c.out, "%s, %s, %s\n\n"+layout+layout, escape(report.CPU), report.Tier, report.Go,
			"", "  cache", "  memory", "", columns, columns)
	}
	var arena bench.Arena
	for _, group := range groups {
		first := len(report.Rows)
		for _, row := range group.Rows {
			if err := ctx.Err(); err != nil {
				return err
			}
			measured, err := b.measure(row, &arena)
			if err != nil {
				return fmt.Errorf("%s: %w", row.Name, err)
			}
			report.Rows = append(report.Rows, measured)
			if !b.JSON {
				fmt.Fprintf(c.out, layout, row.Name, benchCells(measured.Cache), benchCells(measured.Memory))
			}
		}
		if b.Census {
			report.Census = append(report.Census, summarizeCensus(group.Name, report.Rows[first:])...)
		}
	}
	if b.JSON {
		return printJSON(c, report)
	}
	for _, s := range report.Census {
		fmt.Fprintf(c.out, "\n%s, %s: median %.2f, nine in ten reach %.2f, slowest %s at %.2f", s.Group, s.Setting, s.Median, s.NineInTen, s.Slowest, s.Least)
		if s.Target > 0 {
			fmt.Fprintf(c.out, "; %d of %d reach the target of %.2f", s.Met, s.Count, s.Target)
		}
	}
	if b.Census {
		fmt.Fprintln(c.out)
	}
	return nil
}

func (b *benchCommand) measure(row bench.Row, arena *bench.Arena) (benchRow, error) {
	measured := benchRow{Name: row.Name}
	if !row.FixedSize {
		cache, err := row.Measure(arena, bench.CacheTraffic)
		measured.Cache = &cache
		if err != nil || b.CacheOnly {
			return measured, err
		}
	}
	memory, err := row.Measure(arena, bench.MemoryTraffic)
	measured.Memory = &memory
	return measured, err
}

func summarizeCensus(group string, rows []benchRow) (summaries []benchCensus) {
	for i, setting := range []string{"cache", "memory"} {
		var figures []bench.Figure
		for _, row := range rows {
			if r := []*bench.Result{row.Cache, row.Memory}[i]; r != nil {
				figures = append(figures, bench.Figure{Name: row.Name, Ratio: r.Ratio, Target: r.Target})
			}
		}
		if len(figures) > 0 {
			summaries = append(summaries, benchCensus{group, setting, figures[0].Target, bench.Summarize(figures)})
		}
	}
	return summaries
}

func benchCells(r *bench.Result) string {
	if r == nil {
		return ""
	}
	cells := fmt.Sprintf("%6.1f %6.1f %6.2f", r.Rate, r.Copy, r.Ratio)
	if r.Target > 0 {
		cells += fmt.Sprintf(" %6.2f %3.0f%%", r.Target, 100*r.Ratio/r.Target)
	}
	return cells
}
