package main

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/bufcast/bufcast/internal/engine"
)

const (
	peersChartFile = "performance-peers.png"
	sizesChartFile = "performance-sizes.png"
)

// These colours stay apart for colour-blind readers.
var (
	blue   = color.RGBA{0, 114, 178, 255}
	orange = color.RGBA{230, 159, 0, 255}
	green  = color.RGBA{0, 158, 115, 255}
	grey   = color.Gray{130}
	pale   = color.Gray{225}
)

func newPlot(title string) *plot.Plot {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	plotter.DefaultFont = plot.DefaultFont
	p := plot.New()
	p.Title.Text, p.Title.Padding, p.Title.TextStyle.Font.Size = title, 6, 13
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.TickerFunc(roundTicks), plot.TickerFunc(roundTicks)
	p.Legend.Top, p.Legend.Padding, p.Legend.TextStyle.Font.Size = true, 2, 10
	return p
}

// roundTicks labels an axis from zero in steps of 1, 2 or 5 times a power of ten.
func roundTicks(_, end float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10(end))-1)
	for i := 0; end/step > 8; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	for value := 0.0; value <= end; value += step {
		ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprintf("%.4g", value)})
	}
	return ticks
}

func sizeLabel(size int) string { return strings.Replace(humanize.IBytes(uint64(size)), ".0", "", 1) }

// render returns a PNG file of plots side by side, over a caption.
func render(height vg.Length, caption string, plots ...*plot.Plot) ([]byte, error) {
	picture := vgimg.NewWith(vgimg.UseWH(11*vg.Inch, height), vgimg.UseDPI(120))
	whole := draw.New(picture)
	tiles := draw.Tiles{Rows: 1, Cols: len(plots), PadX: 16, PadTop: 8, PadBottom: 26, PadLeft: 8, PadRight: 14}
	for i, canvas := range plot.Align([][]*plot.Plot{plots}, tiles, whole)[0] {
		plots[i].Draw(canvas)
	}
	style := plots[0].Title.TextStyle
	style.Font.Size, style.Color = 9, color.Gray{90}
	whole.FillText(style, vg.Point{X: whole.Center().X, Y: 17}, caption)
	var file bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: picture}.WriteTo(&file)
	return file.Bytes(), err
}

// leadsChart shows every contested row as a dot, at its rate over the fastest peer's.
func leadsChart(groups []leadGroup, machine string) ([]byte, error) {
	p := newPlot("bufcast beside the fastest other library, on one core")
	p.X.Label.Text, p.X.Scale = "times as fast", plot.LogScale{}
	var ticks plot.ConstantTicks
	for _, times := range []float64{0.25, 0.5, 1, 2, 5, 10, 20, 50, 100, 200} {
		ticks = append(ticks, plot.Tick{Value: times, Label: fmt.Sprint(times, "×")})
	}
	p.X.Tick.Marker = ticks
	p.Add(&plotter.Grid{Vertical: draw.LineStyle{Color: pale, Width: 0.5}})
	names := make([]string, len(groups))
	var ahead, behind plotter.XYs
	for i, g := range groups {
		line := len(groups) - 1 - i // the axis runs upward
		names[line] = fmt.Sprintf("%s (%d)", g.name, len(g.leads))
		for j, lead := range g.leads {
			// Multiples of the golden ratio spread the dots evenly over the line's height.
			dot := plotter.XY{X: lead, Y: float64(line) + 0.56*(math.Mod(float64(j)*math.Phi+0.5, 1)-0.5)}
			if lead < 1 {
				behind = append(behind, dot)
			} else {
				ahead = append(ahead, dot)
			}
		}
	}
	top := float64(len(groups)) - 0.5
	p.Add(&plotter.Line{XYs: plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: top}}, LineStyle: draw.LineStyle{Color: color.Black, Width: 0.8}})
	for colour, dots := range []plotter.XYs{ahead, behind} {
		p.Add(&plotter.Scatter{XYs: dots, GlyphStyle: draw.GlyphStyle{Color: []color.Color{blue, orange}[colour], Radius: 2.2, Shape: draw.CircleGlyph{}}})
	}
	p.NominalY(names...)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = min(p.X.Min*0.9, 0.5), p.X.Max*1.1, -0.5, top
	return render(vg.Length(100+25*len(groups)), "A dot is a conversion, and an orange one is slower than its peer. "+machine, p)
}

// sizesChart shows rates against the size of the output.
func sizesChart(curves []*curve, sizes []int, machine string) ([]byte, error) {
	var ticks plot.ConstantTicks
	for exponent := 6; 1<<exponent <= slices.Max(sizes); exponent += 4 {
		ticks = append(ticks, plot.Tick{Value: float64(exponent), Label: sizeLabel(1 << exponent)})
	}
	var plots [2]*plot.Plot
	for kind, name := range pageNames {
		p := newPlot(fmt.Sprintf("Into %s pages", name))
		p.X.Label.Text, p.Y.Label.Text, p.X.Tick.Marker = "size of the output", "GB/s, read plus written", ticks
		gridLine := draw.LineStyle{Color: pale, Width: 0.5}
		p.Add(&plotter.Grid{Vertical: gridLine, Horizontal: gridLine})
		p.Legend.Left, p.Legend.XOffs = kind == fresh, vg.Length(8*kind)
		for i, c := range curves {
			var points plotter.XYs
			for _, size := range sizes {
				points = append(points, plotter.XY{X: math.Log2(float64(size)), Y: c.rates[kind][size]})
			}
			line, err := plotter.NewLine(points)
			if err != nil {
				return nil, err
			}
			line.Color, line.Width = []color.Color{grey, blue, orange, green}[i], 1.8
			p.Add(line)
			p.Legend.Add(arrows(c.Name), line)
		}
		start := math.Log2(engine.StreamBytes)
		streaming := &plotter.Line{
			XYs:       plotter.XYs{{X: start}, {X: start, Y: p.Y.Max}},
			LineStyle: draw.LineStyle{Color: color.Black, Width: 0.7, Dashes: []vg.Length{3, 3}},
		}
		p.Add(streaming)
		p.Legend.Add("streaming begins", streaming)
		// The legend has the top to itself.
		p.Y.Max *= 1.35
		plots[kind] = p
	}
	return render(4.8*vg.Inch, machine, plots[:]...)
}
