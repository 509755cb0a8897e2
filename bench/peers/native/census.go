package native

import (
	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/libyuv"
	"github.com/bufcast/bufcast/bench/peers/peer"
)

// besideLibyuv is the share of libyuv's speed that a conversion of frames should reach.
const besideLibyuv = 0.95

// FrameCensus returns a 1080p row for each YUV conversion that libyuv also has, and libyuv's calls for them.
func FrameCensus() (bench.Group, peer.Library) {
	group, library := bench.Group{Name: "YUV conversions"}, libyuvLibrary()
	for _, pair := range libyuv.Pairs() {
		to, from := bench.FullHD(pair.To), bench.FullHD(pair.From)
		row := bench.Converting(to, from)
		group.Rows = append(group.Rows, row)
		library.Peers = append(library.Peers, peer.Peer{
			Row: row.Name, Lead: [2]float64{peer.Memory: besideLibyuv}, Distance: peer.ColourDistance(to), Tolerance: coarseColours(to),
			Bind: func(j peer.Job) (bench.Timer, error) {
				switch {
				case !to.IsFrame():
					return j.Doing(libyuv.Decode(to.Image(j.Dst), from.Frame(j.Src))), nil
				case !from.IsFrame():
					return j.Doing(libyuv.Encode(to.Frame(j.Dst), from.Image(j.Src))), nil
				}
				return j.Doing(libyuv.Convert(to.Frame(j.Dst), from.Frame(j.Src))), nil
			},
		})
	}
	return group, library
}

// coarseColours returns the codes by which libyuv's colours may differ. Its weights are
// coarser than ours, and it truncates, which can cost a step of a packed format.
func coarseColours(to bench.Surface) float64 {
	if to.IsFrame() || to.Bytes() > 2*to.Width*to.Height {
		return 6
	}
	return 255 / 15
}
