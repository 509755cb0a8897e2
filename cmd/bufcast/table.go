package main

import (
	"bufio"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// table is a report in aligned columns on standard output.
type table struct {
	columns *tabwriter.Writer
	out     *bufio.Writer
}

func (c *console) table() table {
	out := bufio.NewWriter(c.out)
	return table{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), out}
}

// row escapes its cells and leaves out the empty ones at its end.
func (t table) row(cells ...string) {
	for i := range cells {
		cells[i] = escape(cells[i])
	}
	fmt.Fprintln(t.columns, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

func (t table) flush() error {
	_ = t.columns.Flush() // out keeps the error
	return t.out.Flush()
}

func byteCount(n int64) string { return humanize.IBytes(uint64(n)) }
