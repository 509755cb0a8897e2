package main

import (
	"fmt"
	"slices"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// comparison times a variant of a row beside the plain one. Each has an arena,
// because one's source is not realistic data for the other.
type comparison struct {
	*settings
	plain, variant bench.Arena
	table          *table
}

// costs measures what byte order, Strict, misalignment and padding take of the plain rate.
func (s *settings) costs(r *report) error {
	c := comparison{settings: s, table: r.printedTable("row", "variant", "share of the plain rate")}
	for _, measure := range []func(*report) error{c.options, c.misaligned, c.padded} {
		if err := measure(r); err != nil {
			return err
		}
	}
	return nil
}

// share returns the variant's rate over the plain one, as a cell, and adds it to the claim.
func (c *comparison) share(claim *claim, name string, plain, variant bench.Work) (string, error) {
	seconds, err := c.race(plain, variant)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	share := seconds[0] / seconds[1]
	return boldIf(!claim.add(name, share), fmt.Sprintf("%.2f", share)), nil
}

func (c *comparison) options(r *report) error {
	claim := r.atLeast("From memory, big-endian or Strict costs at most 30% (share of the plain rate)", 0.7)
	defer claim.summarize(r, "big-endian or `Strict`, from memory, over the plain row")
	const f32, f16, bf16, e4m3fn = codec.F32, codec.F16, codec.BF16, codec.E4M3FN
	for _, v := range []struct {
		to, from codec.Format
		option   codec.Option
	}{
		{f32, f16.BigEndian(), 0}, {f32, bf16.BigEndian(), 0}, {bf16, f32.BigEndian(), 0},
		{f32.BigEndian(), f16, 0}, {f16.BigEndian(), f32, 0}, {bf16.BigEndian(), f32, 0},
		{f16, f32, codec.Strict}, {bf16, f32, codec.Strict}, {f16, bf16, codec.Strict}, {e4m3fn, bf16, codec.Strict},
	} {
		plain, variant := bench.Elements(v.to.LittleEndian(), v.from.LittleEndian(), 0), bench.Elements(v.to, v.from, v.option)
		if !c.matches(variant.Name) {
			continue
		}
		traffic := c.traffics()[memory]
		cell, err := c.share(claim, variant.Name, plain.Prepare(&c.plain, traffic), variant.Prepare(&c.variant, traffic))
		if err != nil {
			return err
		}
		c.table.row(plain.Name, variant.Name+", from memory", cell)
	}
	return nil
}

var misalignedRows = []string{"swap32", "f16>f32", "f32>bf16", "e4m3fn>bf16", "bgra>rgba", "rgb>rgba", "nv12>rgba"}

func (c *comparison) misaligned(r *report) error {
	claim := r.atLeast("Unaligned buffers keep 85% of the rate", 0.85)
	defer claim.summarize(r, "unaligned buffers, over aligned ones")
	defer func() { c.variant.Misalign = 0 }()
	for _, c.variant.Misalign = range []int{1, 8} {
		off := words.Count(c.variant.Misalign, "byte") + " off"
		for _, row := range bench.Rows() {
			if !slices.Contains(misalignedRows, row.Name) || !c.matches(row.Name) {
				continue
			}
			var cells [2]string
			for setting, traffic := range c.traffics() {
				var err error
				name := row.Name + " in " + settingNames[setting] + ", " + off
				if cells[setting], err = c.share(claim, name, row.Prepare(&c.plain, traffic), row.Prepare(&c.variant, traffic)); err != nil {
					return err
				}
			}
			c.table.row(row.Name, "both buffers "+off+", cache / memory", cells[cache]+" / "+cells[memory])
		}
	}
	return nil
}

const frameWidth, frameHeight = 1920, 1080

// padding is the pixels added to each row, which makes a 1080p frame 2,048 wide.
const padding = 128

func (c *comparison) padded(r *report) error {
	claim := r.atLeast("1080p frames with padded rows keep 85% of the rate", 0.85)
	defer claim.summarize(r, "1080p with rows padded to 2,048 pixels, over tight rows")
	for _, pair := range [][2]string{
		{"bgra", "rgba"}, {"rgb", "rgba"}, {"rgba", "rgb"}, {"rgba", "rgba_float32"}, {"nv12", "rgba"}, {"rgba", "nv12"},
	} {
		name := pair[0] + ">" + pair[1]
		if !c.matches(name) {
			continue
		}
		plain, err := frameWork(&c.plain, pair[1], pair[0], frameWidth)
		if err != nil {
			return err
		}
		// Two pairs of frames would compete for the last-level cache.
		variant, err := frameWork(&c.plain, pair[1], pair[0], frameWidth+padding)
		if err != nil {
			return err
		}
		cell, err := c.share(claim, name, plain, variant)
		if err != nil {
			return err
		}
		c.table.row(name, "1080p, rows padded to 2,048 pixels", cell)
	}
	return nil
}

// frameWork converts a 1080p frame whose rows are stride pixels apart. A format
// is nv12 or a pixel format.
func frameWork(a *bench.Arena, to, from string, stride int) (work bench.Work, err error) {
	const largestPixel = 16
	work.Dst, work.Src = a.Buffers(stride*frameHeight*largestPixel, stride*frameHeight*largestPixel)
	bench.Picture(work.Src, pixel.RGBAUnorm8)
	var images [2]pixel.Image
	var frame yuv.Frame
	for i, name := range []string{to, from} {
		pix := [][]byte{work.Dst, work.Src}[i]
		if name == "nv12" {
			frame, err = yuv.WrapPitched(yuv.NV12, frameWidth, frameHeight, stride, pix)
			frame.Matrix, frame.Range = yuv.BT709, yuv.Limited
		} else {
			var f pixel.Format
			f, err = pixel.ParseFormat(name)
			images[i] = pixel.Image{Pix: pix, Format: f, Width: frameWidth, Height: frameHeight, RowPitch: stride * f.Size()}
		}
		if err != nil {
			return work, err
		}
	}
	switch "nv12" {
	case to:
		work.Run = func() error { return yuv.Encode(frame, images[1]) }
	case from:
		work.Run = func() error { return yuv.Decode(images[0], frame) }
	default:
		work.Run = func() error { return pixel.Convert(images[0], images[1]) }
	}
	return work, nil
}
