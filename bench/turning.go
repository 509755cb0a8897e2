package bench

import "github.com/bufcast/bufcast/pixel"

// turnNames are the names of orientations in rows.
var turnNames = map[pixel.Option]string{
	pixel.Rotate90: "rotate90", pixel.Rotate180: "rotate180", pixel.Rotate270: "rotate270", pixel.FlipX: "mirror",
}

// Turning returns the row that turns a surface as it converts it to the named format.
func Turning(format string, from Surface, turn pixel.Option) Row {
	to := Surface{Format: format}
	to.Width, to.Height = turn.Size(from.Width, from.Height)
	row := Converting(to, from, turn)
	row.Name += "," + turnNames[turn]
	return row
}

func turningRows() []Row {
	return []Row{
		Turning("bgra", FullHD("bgra"), pixel.Rotate90).aiming(0, 0.6),
		Turning("bgra", FullHD("bgra"), pixel.FlipX).aiming(0, 0.9),
		Turning("rgb", FullHD("rgb"), pixel.Rotate90),
		Turning("i420", FullHD("i420"), pixel.Rotate90),
		Turning("nv12", FullHD("nv12"), pixel.Rotate90),
		Turning("rgba", FullHD("nv12"), pixel.Rotate90),
	}
}
