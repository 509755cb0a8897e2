package main

import (
	"bytes"
	"cmp"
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

// render returns a PNG file of two plots side by side, over a caption.
func render(plots [2]*plot.Plot, height vg.Length, caption string) ([]byte, error) {
	picture := vgimg.NewWith(vgimg.UseWH(11*vg.Inch, height), vgimg.UseDPI(120))
	whole := draw.New(picture)
	tiles := draw.Tiles{Rows: 1, Cols: 2, PadX: 16, PadTop: 8, PadBottom: 26, PadLeft: 8, PadRight: 14}
	for i, canvas := range plot.Align([][]*plot.Plot{plots[:]}, tiles, whole)[0] {
		plots[i].Draw(canvas)
	}
	style := plots[0].Title.TextStyle
	style.Font.Size, style.Color = 9, color.Gray{90}
	whole.FillText(style, vg.Point{X: whole.Center().X, Y: 17}, caption)
	var file bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: picture}.WriteTo(&file)
	return file.Bytes(), err
}

// peersChart shows each row beside its fastest peer.
func peersChart(results []*result, machine string) ([]byte, error) {
	results = slices.Clone(results)
	slices.Reverse(results) // the axis runs upward
	var plots [2]*plot.Plot
	for setting, title := range []string{"In cache", "From memory"} {
		p := newPlot(title)
		p.X.Label.Text = "GB/s, read plus written, on one core"
		p.Add(&plotter.Grid{Vertical: draw.LineStyle{Color: pale, Width: 0.5}})
		if err := addBars(p, results, setting); err != nil {
			return nil, err
		}
		names := make([]string, len(results))
		for i, x := range results {
			if setting == cache {
				names[i] = arrows(x.Name)
			}
		}
		p.NominalY(names...)
		p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, p.X.Max*1.25, -0.6, float64(len(results))+0.4
		plots[setting] = p
	}
	return render(plots, vg.Length(120+19*len(results)), "The upper bar of each pair is bufcast. A star marks a peer whose result is not exact. "+machine)
}

func addBars(p *plot.Plot, results []*result, setting int) error {
	const thickness = 7
	for side, colour := range []color.Color{blue, orange} {
		var values plotter.Values
		var labels plotter.XYLabels
		for i, x := range results {
			e := x.ours
			if side == 1 {
				e = slices.MaxFunc(x.peers, func(a, b *entry) int { return cmp.Compare(a.rate[setting], b.rate[setting]) })
			}
			label := rate(e.rate[setting]) + " " + e.name
			if !e.exact() {
				label += "*"
			}
			values, labels.Labels = append(values, e.rate[setting]), append(labels.Labels, label)
			labels.XYs = append(labels.XYs, plotter.XY{X: e.rate[setting], Y: float64(i)})
		}
		bars, err := plotter.NewBarChart(values, thickness)
		if err != nil {
			return err
		}
		bars.Horizontal, bars.Color, bars.LineStyle.Width, bars.Offset = true, colour, 0, vg.Length(0.5-float64(side))*(thickness+0.5)
		texts, err := plotter.NewLabels(labels)
		if err != nil {
			return err
		}
		texts.Offset = vg.Point{X: 3, Y: bars.Offset}
		for i := range texts.TextStyle {
			texts.TextStyle[i].Font.Size, texts.TextStyle[i].YAlign = 7.5, draw.YCenter
		}
		p.Add(bars, texts)
		if setting == memory {
			p.Legend.Add([]string{"bufcast", "fastest peer"}[side], bars)
		}
	}
	p.Legend.YOffs = 18
	return nil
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
	return render(plots, 4.8*vg.Inch, machine)
}
