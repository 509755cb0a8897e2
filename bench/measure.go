package bench

import (
	"math"
	"time"
)

// The traffic of one call, in the two settings.
const (
	CacheTraffic  = 256 << 10
	MemoryTraffic = 512 << 20
)

// Work is a conversion that is ready to run.
type Work struct {
	Dst, Src []byte
	Run      func() error
}

// Traffic returns the bytes that one run reads and writes.
func (w Work) Traffic() int { return len(w.Dst) + len(w.Src) }

// Time returns the seconds that the given number of runs take.
func (w Work) Time(runs int) (float64, error) {
	start := time.Now()
	for range runs {
		if err := w.Run(); err != nil {
			return 0, err
		}
	}
	return time.Since(start).Seconds(), nil
}

// Timer is work that times itself, as [Work] does, perhaps in another process.
type Timer interface {
	Traffic() int
	Time(runs int) (seconds float64, err error)
}

// Arena holds two buffers whose pages are touched. Rows use them one at a time.
type Arena struct {
	dst, src []byte
	// Misalign moves the buffers that many bytes off their pages' start.
	Misalign int
}

// ArenaOver returns an arena that hands out the start of dst and of src, for as
// long as they are large enough. The caller touches their pages.
func ArenaOver(dst, src []byte) *Arena { return &Arena{dst: dst, src: src} }

// Buffers returns a destination and a source of the given sizes.
func (a *Arena) Buffers(dstSize, srcSize int) (dst, src []byte) {
	take := func(b *[]byte, size int) []byte {
		if size += a.Misalign; len(*b) < size {
			// Large allocations start on a page.
			*b = make([]byte, max(size, 64<<10))
			Repeat(*b, []byte{1})
		}
		return (*b)[a.Misalign:size:size]
	}
	return take(&a.dst, dstSize), take(&a.src, srcSize)
}

// Copy returns the work of copying with the given traffic.
func (a *Arena) Copy(traffic int) Work {
	dst, src := a.Buffers(traffic/2, traffic/2)
	return Work{dst, src, func() error {
		copy(dst, src)
		return nil
	}}
}

// Repeat fills b with copies of pattern.
func Repeat(b, pattern []byte) {
	for n := copy(b, pattern); n < len(b); {
		n += copy(b[n:], b[:n])
	}
}

// Race times each work in turn, for the given number of rounds, and returns the
// least time that one run of each took, in seconds.
func Race[T Timer](rounds int, works ...T) ([]float64, error) {
	// Short rounds are likelier to be left alone, but must span many ticks.
	roundTraffic := max(4<<20, int(min(clockTick().Seconds()*1e13, 1<<30)))
	best := make([]float64, len(works))
	for i := range best {
		best[i] = math.Inf(1)
	}
	for range rounds {
		for i, w := range works {
			runs := max(roundTraffic/max(w.Traffic(), 1<<10), 1)
			seconds, err := w.Time(runs)
			if err != nil {
				return nil, err
			}
			best[i] = min(best[i], seconds/float64(runs))
		}
	}
	return best, nil
}

// clockTick returns the least time that the clock was seen to advance by.
func clockTick() time.Duration {
	least := time.Hour
	for range 4 {
		var tick time.Duration
		for start := time.Now(); tick == 0; {
			tick = time.Since(start)
		}
		least = min(least, tick)
	}
	return least
}
