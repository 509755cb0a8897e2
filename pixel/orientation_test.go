package pixel_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/race"
	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

// letters is a picture of 3×2.
func letters() pixel.Image {
	return pixel.Image{Pix: []byte("abcdef"), Format: pixel.RUnorm8, Width: 3, Height: 2}
}

func turned(t *testing.T, src pixel.Image, turn pixel.Option) pixel.Image {
	width, height := turn.Size(src.Width, src.Height)
	dst := blank(t, src.Format, pixel.Image{Width: width, Height: height})
	require.NoError(t, pixel.Convert(dst, src, turn))
	return dst
}

func TestUprightUndoesEachEXIFOrientation(t *testing.T) {
	// These are the results of Pillow's ImageOps.exif_transpose.
	for exif, want := range []string{"abcdef", "abcdef", "cbafed", "fedcba", "defabc", "adbecf", "daebfc", "fcebda", "cfbead", "abcdef"} {
		assert.Equal(t, want, string(turned(t, letters(), pixel.Upright(exif)).Pix), exif)
	}
	assert.Zero(t, pixel.Upright(-1))
}

func TestThenTurnsTwice(t *testing.T) {
	for i := range 64 {
		first, second := pixel.Upright(1+i/8), pixel.Upright(1+i%8)
		assert.Equal(t, turned(t, turned(t, letters(), first), second), turned(t, letters(), first.Then(second)), "%v, then %v", first, second)
	}
	assert.Equal(t, pixel.KeepEncoding|pixel.Rotate180, (pixel.KeepEncoding | pixel.Rotate90).Then(pixel.Rotate90))
}

// turnedPlainly returns what src would be if it had been stored turned.
func turnedPlainly(src pixel.Image, turn pixelref.Turn) pixel.Image {
	if turn.Transpose {
		src.Width, src.Height = src.Height, src.Width
	}
	rows := rowsOf(src).Turned(turn, src.Format.Size(), [3]int{src.Width, src.Height, src.Depth})
	src.Pix, src.RowPitch, src.SlicePitch = rows.Pix, rows.RowPitch, rows.SlicePitch
	return src
}

// everySize has a format of each size.
var everySize = []pixel.Format{
	pixel.RUnorm8, pixel.RGUnorm8, pixel.RGBUnorm8, pixel.BGRAUnorm8, pixel.RGBAUnorm8,
	pixel.RGBUnorm16, pixel.RGBAFloat16, pixel.RGBFloat32, pixel.RGBAFloat32,
}

func TestTurningBesideGuardPages(t *testing.T) {
	const room = 1 << 20
	r, srcRegion, dstRegion := seeded(), guard.New(t, room), guard.New(t, room)
	for range 200 / thin(10) {
		turn, from := pixelref.Turns()[r.IntN(8)], everySize[r.IntN(len(everySize))]
		to := []pixel.Format{from, everySize[r.IntN(len(everySize))]}[r.IntN(2)]
		most := [][2]int{{9, 9}, {70, 70}, {220, 24}, {24, 220}, {3300, 2}, {2, 1500}}[r.IntN(6)]
		src := place(r, srcRegion, pixel.Image{Format: from, Width: 1 + r.IntN(most[0]), Height: 1 + r.IntN(most[1]), Depth: 1 + r.IntN(2)})
		plain := turnedPlainly(src, turn)
		dst := src
		if dst.Format = to; turn.Transpose || to.Size() != from.Size() || r.IntN(2) == 0 {
			dst = place(r, dstRegion, pixel.Image{Format: to, Width: plain.Width, Height: plain.Height, Depth: src.Depth})
		}
		want := dst
		want.Pix = bytes.Clone(dst.Pix)
		require.NoError(t, pixel.Convert(want, plain))
		require.NoError(t, pixel.Convert(dst, src, frametest.Option(turn)))
		require.True(t, bytes.Equal(want.Pix, dst.Pix), "%d×%d of %v to %v, %+v", src.Width, src.Height, from, to, turn)
	}
}

// Outputs of 2 MiB whose pages exist are streamed, in larger tiles.
func TestTurningLargeImages(t *testing.T) {
	r, region := seeded(), guard.New(t, 3<<20)
	src := place(r, region, pixel.Image{Format: pixel.RGBUnorm8, Width: 901, Height: 603, Depth: 1})
	for _, turn := range []pixelref.Turn{{Transpose: true, FlipX: true}, {FlipX: true, FlipY: true}} {
		want := converted(t, pixel.BGRAUnorm8, turnedPlainly(src, turn))
		got := want
		got.Pix = bytes.Repeat([]byte{1}, 1+len(want.Pix))[1:]
		require.NoError(t, pixel.Convert(got, src, frametest.Option(turn)))
		assert.True(t, bytes.Equal(want.Pix, got.Pix), turn)
	}
}

func TestPlanesAndStencilsTurn(t *testing.T) {
	r, region := seeded(), guard.New(t, 1<<16)
	for _, turn := range pixelref.Turns() {
		src, option := place(r, region, pixel.Image{Format: pixel.RGUnorm8, Width: 70, Height: 67, Depth: 1}), frametest.Option(turn)
		plain := turnedPlainly(src, turn)
		planesLike := func(m pixel.Image) []pixel.Image {
			return []pixel.Image{blank(t, pixel.RUnorm8, m), blank(t, pixel.RUnorm16, m)}
		}
		want, got, unturned := planesLike(plain), planesLike(plain), planesLike(src)
		require.NoError(t, pixel.Split(want, plain))
		require.NoError(t, pixel.Split(got, src, option))
		assert.Equal(t, want, got, option)

		merged := blank(t, src.Format, plain)
		require.NoError(t, pixel.Split(unturned, src))
		require.NoError(t, pixel.Merge(merged, unturned, option))
		assert.Equal(t, plain.Pix, merged.Pix, option)

		want[0].Format, unturned[0].Format = pixel.RUint8, pixel.RUint8
		wantDepth, gotDepth := converted(t, pixel.RGBAUnorm8, plain), converted(t, pixel.RGBAUnorm8, plain)
		wantDepth.Format, gotDepth.Format = pixel.D24S8Unorm, pixel.D24S8Unorm
		require.NoError(t, pixel.WriteStencil(wantDepth, want[0]))
		require.NoError(t, pixel.WriteStencil(gotDepth, unturned[0], option))
		assert.Equal(t, wantDepth, gotDepth, option)
	}
}

func TestTurnsThatCannotBeDoneAreRefused(t *testing.T) {
	m := letters()
	assert.ErrorContains(t, pixel.Convert(blank(t, m.Format, m), m, pixel.Rotate90), "needs a destination of 2×3×1")
	tall, square := m, m
	tall.Width, tall.Height, square.Width = 2, 3, 2
	assert.ErrorIs(t, pixel.Convert(tall, m, pixel.Rotate270), codec.ErrOverlap)
	assert.ErrorIs(t, pixel.Convert(square, square, pixel.Transpose), codec.ErrOverlap)
	assert.Equal(t, letters(), m)
	assert.NoError(t, pixel.Convert(pixel.Image{Format: m.Format, Width: 3}, pixel.Image{Format: m.Format, Height: 3}, pixel.Rotate90))
}

func TestTurningAllocatesNothing(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		var a, b [70 * 70 * 4]byte
		square := func(pix []byte, f pixel.Format) pixel.Image {
			return pixel.Image{Pix: pix, Format: f, Width: 70, Height: 70}
		}
		for exif := range 9 {
			require.NoError(t, pixel.Convert(square(a[:], pixel.RGBUnorm8), square(b[:], pixel.RGBUnorm8), pixel.Upright(exif)))
			require.NoError(t, pixel.Convert(square(a[:], pixel.RGBAUnorm8), square(b[:], pixel.RGBUnorm8), pixel.Upright(exif)))
		}
		require.NoError(t, pixel.Convert(square(a[:], pixel.RGBAUnorm8), square(a[:], pixel.BGRAUnorm8), pixel.Rotate180))
	}))
}
