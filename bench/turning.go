package bench

import (
	"fmt"

	"github.com/bufcast/bufcast/pixel"
)

// turnNames are the names of orientations in rows.
var turnNames = map[pixel.Option]string{
	pixel.Rotate90: "rotate90", pixel.Rotate180: "rotate180", pixel.Rotate270: "rotate270", pixel.FlipX: "mirror",
}

func turningName(to, from string, width, height int, turn pixel.Option) string {
	return fmt.Sprintf("%s>%s,%dx%d,%s", from, to, width, height, turnNames[turn])
}

// TurnedPixels returns the row that turns an image of the given size as it converts it.
func TurnedPixels(toName, fromName string, width, height int, turn pixel.Option) Row {
	to, from := must(pixel.ParseFormat(toName)), must(pixel.ParseFormat(fromName))
	return Row{Name: turningName(toName, fromName, width, height, turn), FixedSize: true, Prepare: func(a *Arena, _ int) Work {
		dst, src := a.Buffers(width*height*to.Size(), width*height*from.Size())
		Picture(src, from)
		w, h := turn.Size(width, height)
		return Work{dst, src, func() error { return pixel.Convert(image(dst, to, w, h), image(src, from, width, height), turn) }}
	}}
}

func turningRows() []Row {
	return []Row{
		TurnedPixels("bgra", "bgra", 1920, 1080, pixel.Rotate90).aiming(0, 0.6),
		TurnedPixels("bgra", "bgra", 1920, 1080, pixel.FlipX).aiming(0, 0.9),
		TurnedPixels("rgb", "rgb", 1920, 1080, pixel.Rotate90),
	}
}
