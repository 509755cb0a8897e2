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
	CacheOnly bool           `help:"Leave out the runs from memory, which need 1 GiB."`
	JSON      bool           `help:"Print the report as JSON."`
}

func (benchCommand) Help() string {
	return `A rate is bytes read plus bytes written, in GB/s, on one core: "cache" moves
256 KiB a call and "memory" 512 MiB. Each is the best of several rounds, taken in
turn with Go's copy of as many bytes, and targets are ratios to that copy. Run it
on an idle machine.

Examples:

	bufcast bench
	BUFCAST_TIER=avx2 bufcast bench --match e4m3fn`
}

type benchReport struct {
	CPU  string     `json:"cpu"`
	Tier string     `json:"tier"`
	Go   string     `json:"go"`
	Rows []benchRow `json:"rows"`
}

type benchRow struct {
	Name   string        `json:"name"`
	Cache  bench.Result  `json:"cache"`
	Memory *bench.Result `json:"memory,omitempty"`
}

func (b *benchCommand) Run(ctx context.Context, c *console) error {
	rows := slices.DeleteFunc(bench.Rows(), func(r bench.Row) bool { return b.Match != nil && !b.Match.MatchString(r.Name) })
	if len(rows) == 0 {
		return fmt.Errorf("no row matches %q: names are like 'f32>bf16' and 'rgb>rgba', which a shell needs in quotes", b.Match)
	}
	report := benchReport{CPU: strings.TrimSpace(cpuid.CPU.BrandName + " " + runtime.GOARCH), Tier: codec.Tier(), Go: runtime.Version()}
	const layout = "%-34s%-34s%s\n"
	if !b.JSON {
		const columns = "  GB/s   copy  ratio target"
		fmt.Fprintf(c.out, "%s, %s, %s\n\n"+layout+layout, escape(report.CPU), report.Tier, report.Go,
			"", "  cache", "  memory", "", columns, columns)
	}
	var arena bench.Arena
	for _, row := range rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		measured, err := b.measure(row, &arena)
		if err != nil {
			return fmt.Errorf("%s: %w", row.Name, err)
		}
		if report.Rows = append(report.Rows, measured); !b.JSON {
			fmt.Fprintf(c.out, layout, row.Name, benchCells(&measured.Cache), benchCells(measured.Memory))
		}
	}
	if b.JSON {
		return printJSON(c, report)
	}
	return nil
}

func (b *benchCommand) measure(row bench.Row, arena *bench.Arena) (benchRow, error) {
	cache, err := row.Measure(arena, bench.CacheTraffic)
	if err != nil || b.CacheOnly {
		return benchRow{Name: row.Name, Cache: cache}, err
	}
	memory, err := row.Measure(arena, bench.MemoryTraffic)
	return benchRow{row.Name, cache, &memory}, err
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
