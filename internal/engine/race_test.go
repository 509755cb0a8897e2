//go:build race

package engine_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// intruders write to a conversion's memory while it runs.
var intruders = map[string]func(dst, src rows){
	"first of dst": func(dst, _ rows) { dst.row(0)[0] = 0 },
	"last of dst":  func(dst, _ rows) { dst.row(dst.height - 1)[dst.size-1] = 0 },
	"first of src": func(_, src rows) { src.row(0)[0] = 0 },
	"last of src":  func(_, src rows) { src.row(src.height - 1)[src.size-1] = 0 },
	harmless: func(dst, src rows) {
		dst.writePadding()
		src.writePadding()
		_ = slices.Max(src.row(0)) // readers do not race with each other
	},
}

const harmless = "padding"

func (r rows) writePadding() {
	for y := range r.height + 1 {
		copy(r.memory[y*r.pitch():], strings.Repeat("p", padding))
	}
}

// raceCases has rows of whole blocks, rows with a tail, and work that devices cut.
func raceCases() map[string]entry {
	cases := map[string]entry{}
	for _, size := range [][2]int{{128, 2}, {70, 2}, {1030, 1030}} {
		for _, e := range entries(size[0], size[1]) {
			if size[1] == 2 || strings.HasPrefix(e.name, "CPU") {
				cases[fmt.Sprint(e.name, size)] = e
			}
		}
	}
	return cases
}

func TestRaceDetectorSeesExactlyTheBytesInUse(t *testing.T) {
	const test = "TestRaceDetectorSeesExactlyTheBytesInUse"
	if name, intruder, isChild := strings.Cut(os.Getenv(childSetting), "/"); isChild {
		e := raceCases()[name]
		dst, src := e.dst(), e.src()
		var group sync.WaitGroup
		group.Go(func() { intruders[intruder](dst, src) })
		require.NoError(t, e.run(dst, src))
		group.Wait()
		return
	}
	for name := range raceCases() {
		for intruder := range intruders {
			t.Run(name+"/"+intruder, func(t *testing.T) {
				output, err := runChild(t, test, name+"/"+intruder)
				if intruder == harmless {
					require.NoError(t, err, output)
				} else {
					require.Contains(t, output, "DATA RACE")
				}
			})
		}
	}
}
