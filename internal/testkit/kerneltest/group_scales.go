package kerneltest

import "github.com/bufcast/bufcast/internal/kernel"

// GroupScales returns the cases that look the scales of groups up, or help to choose them.
func GroupScales() []Case { return casesOf(groupScales) }

func groupScales(all *cases) {
	all.op(kernel.ExponentOfScale(8), 32)
	for _, float := range []kernel.FloatLayout{kernel.Float, kernel.BFloat} {
		all.op(kernel.DivideToSteps(float), float.Bits(), kernel.GroupBits).Repair = makeQuotientsPlain
	}
	for _, float := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat} {
		for _, count := range []int{kernel.FewListedGroups, kernel.MaxListedGroups} {
			c := all.op(kernel.DequantizeListed(float, count), 8, 16, kernel.TableBits)
			c.TableBytes, c.Repair = kernel.ListedTableBytes, func(sources [][]byte) {
				for i := range sources[1] {
					sources[1][i] &= byte(count - 1)
				}
				makeModerate(sources[2][2*kernel.MaxListedGroups:])
			}
		}
	}
	c := all.op(kernel.ScaleLevels(0.08), 8, kernel.TableBits, kernel.TableBits)
	c.TableBytes, c.Repair = len(kernel.LevelPlanes{}), func(sources [][]byte) {
		makeModerate(sources[1][3*256:])
		makeModerate(sources[2][3:4])
	}
}

// makeModerate takes the top bytes of floats.
func makeModerate(topBytes []byte) {
	for i, top := range topBytes {
		topBytes[i] = top&0x9f | 0x20
	}
}
