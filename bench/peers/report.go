package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// report collects what the sections found.
type report struct {
	machine  string
	versions []string // of the peers
	tables   []*table
	claims   []*claim
	charts   map[string][]byte // PNG files by name
	// contested holds every row that a peer ran too.
	contested []*result
}

// table is Markdown that goes between the page's markers of its name. One
// without a name is only printed.
type table struct {
	name string
	rows [][]string
}

// table returns the page's table of that name, which it starts if there is none.
func (r *report) table(name string, header ...string) *table {
	if i := slices.IndexFunc(r.tables, func(t *table) bool { return t.name == name }); i >= 0 {
		return r.tables[i]
	}
	t := r.printedTable(header...)
	t.name = name
	return t
}

func (r *report) printedTable(header ...string) *table {
	r.tables = append(r.tables, &table{rows: [][]string{header}})
	return r.tables[len(r.tables)-1]
}

func (t *table) row(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) String() string {
	var b strings.Builder
	for i, cells := range t.rows {
		fmt.Fprintf(&b, "| %s |\n", arrows(strings.Join(cells, " | ")))
		if i == 0 {
			fmt.Fprintf(&b, "%s|\n", strings.Repeat("|---", len(cells)))
		}
	}
	return b.String()
}

// arrows spells the names of rows for a reader.
func arrows(s string) string { return strings.ReplaceAll(s, ">", "→") }

// atLeast and atMost return the claim with that text, which they start if there is none.
func (r *report) atLeast(text string, bound float64) *claim {
	c := r.atMost(text, bound)
	c.isFloor = true
	return c
}

func (r *report) atMost(text string, bound float64) *claim {
	if i := slices.IndexFunc(r.claims, func(c *claim) bool { return c.text == text }); i >= 0 {
		return r.claims[i]
	}
	r.claims = append(r.claims, &claim{text: text, bound: bound})
	return r.claims[len(r.claims)-1]
}

// rate prints GB/s with at least two digits.
func rate(figure float64) string {
	if figure < 9.95 {
		return fmt.Sprintf("%#.2g", figure)
	}
	return fmt.Sprintf("%.0f", figure)
}

// ratio prints a share of another rate with at least two digits.
func ratio(figure float64) string {
	if figure < 1.995 {
		return fmt.Sprintf("%.2f", figure)
	}
	return rate(figure)
}

func boldIf(bold bool, s string) string {
	if bold {
		return "**" + s + "**"
	}
	return s
}

type block struct{ name, text string }

// blocks returns all the text of the report. The page takes the blocks that have names.
func (r *report) blocks() []block {
	machine := r.machine + ".\n"
	if len(r.versions) > 0 {
		machine += "Peers: " + strings.Join(r.versions, ", ") + ".\n"
	}
	blocks := []block{{"machine", machine}}
	for _, t := range r.tables {
		if len(t.rows) > 1 || t.name != "" {
			blocks = append(blocks, block{t.name, t.String()})
		}
	}
	claims := table{rows: [][]string{{"target", "bound", "result", "worst"}}}
	for _, c := range r.claims {
		if len(c.figures) > 0 {
			claims.row(c.cells()...)
		}
	}
	return append(blocks, block{"", claims.String()})
}

// print prints the tables, and puts the charts in folder if there is one.
func (r *report) print(folder string) error {
	for _, b := range r.blocks() {
		fmt.Println(b.text)
	}
	if folder == "" {
		return nil
	}
	return r.writeCharts(folder)
}

func (r *report) writeCharts(folder string) (err error) {
	for name, png := range r.charts {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), png, 0o666))
	}
	return err
}

// write updates the page and the charts in the checkout at root.
func (r *report) write(root string) error {
	name := filepath.Join(root, "docs", "performance.md")
	old, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	page := string(old)
	for _, b := range r.blocks() {
		if b.name == "" {
			continue
		}
		if page, err = b.placeIn(page); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return errors.Join(os.WriteFile(name, []byte(page), 0o666), r.writeCharts(filepath.Dir(name)))
}

func (b block) placeIn(page string) (string, error) {
	begin, end := "<!-- begin "+b.name+" -->", "<!-- end "+b.name+" -->"
	before, rest, _ := strings.Cut(page, begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("the page lacks the markers %s and %s", begin, end)
	}
	return before + begin + "\n\n" + b.text + "\n" + end + after, nil
}
