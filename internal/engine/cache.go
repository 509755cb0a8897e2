package engine

import "sync/atomic"

// Cache keeps the first plans that a program uses, for calls that take formats
// and must not allocate. Declared as a global, it costs memory only for the
// entries in use. It is safe for concurrent use.
type Cache struct {
	// A key is stored plus one, so that zero is free, and times two, with the
	// low bit set once its plan is whole.
	keys  [cacheSize]atomic.Uint64
	plans [cacheSize]Plan
}

const (
	cacheBits   = 8
	cacheSize   = 1 << cacheBits
	cacheProbes = 8
)

func cacheSlot(key uint64, probe int) int {
	return (int(key*0x9e3779b97f4a7c15>>(64-cacheBits)) + probe) % cacheSize
}

// Find returns the plan that was added under key, or nil. Keys are below 2^62.
func (c *Cache) Find(key uint64) *Plan {
	for probe := range cacheProbes {
		if slot := cacheSlot(key, probe); c.keys[slot].Load() == 2*(key+1)+1 {
			return &c.plans[slot]
		}
	}
	return nil
}

// Add keeps a copy of p, if there is room.
func (c *Cache) Add(key uint64, p *Plan) {
	for probe := range cacheProbes {
		slot := cacheSlot(key, probe)
		if c.keys[slot].CompareAndSwap(0, 2*(key+1)) {
			c.plans[slot] = *p
			c.keys[slot].Add(1)
		}
		if c.keys[slot].Load()/2 == key+1 {
			return
		}
	}
}
