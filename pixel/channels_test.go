package pixel_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

func TestSwizzlesMatchTheReference(t *testing.T) {
	r, checked := seeded(), 0
	for _, from := range formats {
		src := reference(from).Samples(r, 67)
		for n := range 200 / thin(40) {
			to, opt := from, pixel.Option(r.IntN(3))
			if n%2 == 1 {
				to = formats[r.IntN(len(formats))]
			}
			if n%10 == 0 {
				to = to.Premultiplied()
			}
			var s pixel.Swizzle
			for i := range s {
				if s[i] = pixel.X + pixel.Source(r.IntN(len(from.Channels()))); r.IntN(3) == 0 {
					s[i] = pixel.Source(r.IntN(7))
				}
			}
			want, refusal := pixelref.NewSwizzle(reference(to), reference(from), s.String(), curveOf(opt))
			c, err := pixel.NewRearranger(to, from, s, opt)
			require.Equal(t, refusal == nil, err == nil, "%s to %s by %s: %v, %v", from, to, s, refusal, err)
			if err != nil {
				continue
			}
			checkTiers(t, c, want, src)
			if checked++; to.Size() == from.Size() {
				pix := bytes.Clone(src)
				require.NoError(t, pixel.Rearrange(row(to, pix), row(from, pix), s, opt))
				require.NoError(t, want.Check(pix, src), s)
			}
		}
	}
	assert.Greater(t, checked, 9000/thin(60))
}

func TestSwizzleErrorsNameTheChannel(t *testing.T) {
	for s, want := range map[pixel.Swizzle]string{
		{pixel.X, pixel.Y}:          "no source for channel 3 of rgb_unorm8",
		{pixel.X, pixel.Y, 99}:      "no source for channel 3",
		{pixel.X, pixel.Y, pixel.W}: "reads W, where rgbx_unorm8 stores no channel",
	} {
		assert.ErrorContains(t, pixel.Rearrange(pixel.Image{Format: pixel.RGBUnorm8}, pixel.Image{Format: pixel.RGBXUnorm8}, s), want)
	}
}

// planesFor returns a plane for each channel of whole, and the position of that
// channel. With exact, a plane has the channel's own type where there is one.
func planesFor(t *testing.T, whole pixel.Image, exact bool) (planes []pixel.Image, channels []int) {
	for i, c := range whole.Format.Channels() {
		if c.Name == "X" || c.Name == "E" {
			continue
		}
		f := pixel.RFloat32
		for _, candidate := range formats {
			only := candidate.Channels()
			if exact && len(only) == 1 && only[0].Name == "R" && only[0].Kind == c.Kind && only[0].Bits == c.Bits {
				f = candidate
			}
		}
		planes, channels = append(planes, blank(t, f, whole)), append(channels, i)
	}
	return planes, channels
}

func TestSplitAndMergeEveryFormat(t *testing.T) {
	r := seeded()
	for _, f := range formats {
		for _, opt := range []pixel.Option{pixel.KeepEncoding, 0} {
			layout := reference(f)
			src := row(f, layout.Samples(r, 333/thin(4)))
			planes, channels := planesFor(t, src, opt == pixel.KeepEncoding)
			require.NoError(t, pixel.Split(planes, src, opt))
			merged := blank(t, f, src)
			require.NoError(t, pixel.Merge(merged, planes, opt))

			for n, plane := range planes {
				split, err := pixelref.NewSwizzle(reference(plane.Format), layout, "XYZW"[channels[n]:][:1], curveOf(opt))
				require.NoError(t, err)
				require.NoError(t, split.Check(plane.Pix, src.Pix), "plane %d", n)
			}
			want := make([]byte, len(merged.Pix))
			for x := range src.Width {
				var values [4]float64
				for n, plane := range planes {
					values[channels[n]] = reference(plane.Format).Value(plane.Pix[x*plane.Format.Size():], 0, false)
				}
				layout.Store(want[x*f.Size():], values, opt != pixel.KeepEncoding)
				for n, i := range channels {
					// Kept bits and the payloads of NaNs do not pass through a value.
					field, plane := layout.Fields[i], reference(planes[n].Format)
					if field.Kind == plane.Kind && field.Bits == plane.Fields[0].Bits {
						layout.SetCode(want[x*f.Size():], i, plane.Code(planes[n].Pix[x*plane.Size:], 0))
					} else if got := layout.Code(merged.Pix[x*f.Size():], i); math.IsNaN(values[i]) && math.IsNaN(field.Decode(got)) {
						layout.SetCode(want[x*f.Size():], i, got)
					}
				}
			}
			require.Equal(t, want, merged.Pix, f)
		}
	}
}

func TestPlanesWithPitchesAndFlip(t *testing.T) {
	src := pixel.Image{Pix: []byte("ab.cd"), Format: pixel.RGUnorm8, Width: 1, Height: 2, RowPitch: 3}
	planes := []pixel.Image{
		{Pix: []byte("...."), Format: pixel.RUnorm8, Width: 1, Height: 2, RowPitch: 3},
		{Pix: []byte("...."), Format: pixel.LuminanceUnorm16BE, Width: 1, Height: 2},
	}
	require.NoError(t, pixel.Split(planes, src, pixel.FlipY))
	assert.Equal(t, "c..a ddbb", string(planes[0].Pix)+" "+string(planes[1].Pix))
	require.NoError(t, pixel.Merge(src, planes))
	assert.Equal(t, "cd.ab", string(src.Pix))

	for want, bad := range map[string][]pixel.Image{
		"got 0 planes":      nil,
		"got 5 planes":      make([]pixel.Image, 5),
		"needs 2 planes":    planes[:1],
		"plane 1: no pixel": {planes[0], {}},
		"has one channel":   {planes[0], blank(t, pixel.RGUnorm8, src)},
		"relabel":           {planes[0], blank(t, pixel.RUint8, src)},
		"overlaps the":      {planes[0], {Pix: src.Pix, Format: pixel.RUnorm16, Width: 1, Height: 2, RowPitch: 3}},
	} {
		assert.ErrorContains(t, pixel.Split(bad, src), want)
		assert.ErrorContains(t, pixel.Merge(src, bad), want)
	}
	assert.ErrorContains(t, pixel.Split([]pixel.Image{planes[0], planes[0]}, src), "planes 0 and 1 overlap")
	assert.NoError(t, pixel.Merge(src, []pixel.Image{planes[0], planes[0]}))
}

func TestStencilOnItsOwn(t *testing.T) {
	for _, f := range []pixel.Format{pixel.D24S8Unorm, pixel.S8D24Unorm, pixel.D32S8X24Float} {
		layout := reference(f)
		m := pixel.Image{Pix: layout.Samples(seeded(), 200), Format: f, Width: 100, Height: 2}
		depth := converted(t, pixel.DepthFloat32, m).Pix
		stencil := pixel.Image{Pix: counting(200), Format: pixel.RUint8, Width: 100, Height: 2}
		require.NoError(t, pixel.WriteStencil(m, stencil, pixel.FlipY))
		assert.EqualValues(t, 101, layout.Code(m.Pix[f.Size():], layout.Index("s")))
		assert.Equal(t, depth, converted(t, pixel.DepthFloat32, m).Pix)

		back := blank(t, pixel.RUint8, m)
		require.NoError(t, pixel.ReadStencil(back, m, pixel.FlipY))
		assert.Equal(t, stencil.Pix, back.Pix)

		assert.ErrorContains(t, pixel.ReadStencil(blank(t, pixel.RUnorm8, m), m), "relabel")
		assert.ErrorContains(t, pixel.WriteStencil(m, blank(t, pixel.RGUint8, m)), "one channel")
		assert.ErrorContains(t, pixel.WriteStencil(blank(t, pixel.D24X8Unorm, m), stencil), "no stencil")
	}
}
