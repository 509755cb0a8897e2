package main

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/engine"
)

// Indexes of the two kinds of output.
const (
	touched = iota
	fresh
)

var pageNames = [2]string{"touched", "fresh"}

// belowStreaming is an output that is still stored through the cache.
const belowStreaming = engine.StreamBytes - 64<<10

// curve is a row's rate at each size of output.
type curve struct {
	bench.Row
	// halves is the traffic for two bytes of output.
	halves int
	rates  [2]map[int]float64
}

func (s *settings) sweep(r *report) (err error) {
	largest := 1 << 30
	if s.Quick {
		largest = 2 * engine.StreamBytes
	}
	sizes := []int{belowStreaming, engine.StreamBytes}
	for size := 64; size <= largest; size *= 2 {
		sizes = append(sizes, size)
	}
	slices.Sort(sizes)
	sizes = slices.Compact(sizes)
	// Mapped outside Go's heap, so that its pages can be given back.
	pages, err := unix.Mmap(-1, 0, 2*largest, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_POPULATE)
	if err != nil {
		return err
	}
	defer unix.Munmap(pages) //nolint:errcheck // nothing depends on it
	a := bench.ArenaOver(pages[:largest], pages[largest:])

	swap := bench.Elements(codec.U32.BigEndian(), codec.U32, 0)
	swap.Name = "swap32"
	curves := slices.DeleteFunc([]*curve{
		{Row: bench.Row{Name: "copy", Prepare: (*bench.Arena).Copy}, halves: 4},
		{Row: swap, halves: 4},
		{Row: bench.Elements(codec.F32, codec.F16, 0), halves: 3},
		{Row: bench.Elements(codec.BF16, codec.E4M3FN, 0), halves: 3},
	}, func(c *curve) bool { return c.Name != "copy" && !s.matches(c.Name) })
	for _, c := range curves {
		c.rates = [2]map[int]float64{{}, {}}
	}
	for _, size := range sizes {
		together := []int{size}
		switch size {
		case belowStreaming:
			continue
		case engine.StreamBytes:
			together = append(together, belowStreaming)
		}
		for _, c := range curves {
			if err := s.extend(c, a, together); err != nil {
				return fmt.Errorf("%s, %d bytes: %w", c.Name, size, err)
			}
		}
	}
	reportSweep(r, curves, sizes)
	r.charts[sizesChartFile], err = sizesChart(curves, sizes, r.machine)
	return err
}

// extend adds points to the curve, timed in turn.
func (s *settings) extend(c *curve, a *bench.Arena, sizes []int) error {
	var works [2][]bench.Timer
	for _, size := range sizes {
		work := c.Prepare(a, size/2*c.halves)
		works[touched], works[fresh] = append(works[touched], work), append(works[fresh], freshWork{work})
	}
	for kind := range works {
		rates, err := s.rates(works[kind]...)
		if err != nil {
			return err
		}
		for i, size := range sizes {
			c.rates[kind][size] = rates[i]
		}
	}
	return nil
}

// freshWork gives the output's pages back before each run, so that the run
// faults them in, as it does with a buffer that was just allocated.
type freshWork struct{ bench.Work }

func (w freshWork) Time(runs int) (float64, error) {
	made, total := min(runs, 16), 0.0
	for range made {
		if err := unix.Madvise(w.Dst, unix.MADV_DONTNEED); err != nil {
			return 0, err
		}
		seconds, err := w.Work.Time(1)
		if err != nil {
			return 0, err
		}
		total += seconds
	}
	return total * float64(runs) / float64(made), nil
}

func reportSweep(r *report, curves []*curve, sizes []int) {
	header := []string{"output"}
	for _, c := range curves {
		header = append(header, c.Name)
	}
	t := r.printedTable(header...)
	for _, size := range sizes {
		label := sizeLabel(size)
		switch size {
		case belowStreaming:
			label = "just under " + sizeLabel(engine.StreamBytes)
		case engine.StreamBytes:
			label += ", streamed"
		case 64, 4 << 10, 256 << 10, 4 << 20, 32 << 20, 1 << 30:
		default:
			continue
		}
		cells := []string{label}
		for _, c := range curves {
			cells = append(cells, rate(c.rates[touched][size])+" / "+rate(c.rates[fresh][size]))
		}
		t.row(cells...)
	}
	cliff := r.atLeast("There is no cliff where streaming stores begin (rate there over the rate just below)", 0.85)
	defer cliff.summarize(r, "the smallest streamed output, over one just below it")
	for _, c := range curves[1:] {
		for kind, name := range pageNames {
			cliff.add(fmt.Sprintf("%s into %s pages", c.Name, name), c.rates[kind][engine.StreamBytes]/c.rates[kind][belowStreaming])
		}
	}
}
