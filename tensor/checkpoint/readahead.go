package checkpoint

import (
	"io"
	"slices"
	"sync"
)

// Object storage answers each request late, but many at once. So whole files are
// read from it in large blocks, and the next few before they are needed.
const (
	blockBytes  = 4 << 20
	blocksAhead = 4
	keptBlocks  = 10 // also those of the scales, and of workers that lag behind
)

// blockCache is in use while some call reads whole files, and holds nothing otherwise.
type blockCache struct {
	mutex  sync.Mutex
	users  int
	blocks []*cachedBlock // the least recently used first
}

type cachedBlock struct {
	file  *inputFile
	index int64
	// The cache's mutex guards these two.
	readers int  // its fetch counts too
	readOn  bool // the blocks after it have been asked for

	ready chan struct{}
	bytes []byte
	err   error
}

// start turns the cache on until the function that it returns is called.
func (c *blockCache) start() (stop func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.users++
	return c.stop
}

// stop waits for what was read ahead in vain, so that no read outlives its call.
func (c *blockCache) stop() {
	var dropped []*cachedBlock
	c.mutex.Lock()
	c.users--
	if c.users == 0 {
		dropped, c.blocks = c.blocks, nil
	}
	c.mutex.Unlock()
	for _, b := range dropped {
		<-b.ready
	}
}

// readAt is ReadAt through the cache, if that is on.
func (c *blockCache) readAt(f *inputFile, p []byte, offset int64) (n int, err error) {
	for n < len(p) && err == nil {
		at := offset + int64(n)
		if at >= f.size {
			return n, io.EOF
		}
		b := c.acquire(f, at/blockBytes)
		if b == nil {
			rest, err := f.readDirectly(p[n:], at)
			return n + rest, err
		}
		<-b.ready
		if err = b.err; err == nil {
			n += copy(p[n:], b.bytes[at%blockBytes:])
		}
		c.release(b)
	}
	return n, err
}

// acquire returns a block that is or will be fetched, or nil if the cache is off or
// all of its blocks are in use.
func (c *blockCache) acquire(f *inputFile, index int64) *cachedBlock {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.users == 0 {
		return nil
	}
	inSequence := index == 0 || c.find(f, index-1) >= 0
	var b *cachedBlock
	if i := c.find(f, index); i >= 0 {
		b = c.blocks[i]
		c.blocks = append(slices.Delete(c.blocks, i, i+1), b)
	} else {
		b = c.fetch(f, index)
	}
	if b == nil {
		return nil
	}
	b.readers++
	// Scales are looked up again and again, which is no reason to read on each time.
	if inSequence && !b.readOn {
		b.readOn = true
		for next := index + 1; next <= index+blocksAhead && next*blockBytes < f.size; next++ {
			if c.find(f, next) < 0 {
				c.fetch(f, next)
			}
		}
	}
	return b
}

func (c *blockCache) find(f *inputFile, index int64) int {
	return slices.IndexFunc(c.blocks, func(b *cachedBlock) bool { return b.file == f && b.index == index })
}

// fetch starts to read a block, into the memory of the oldest if the cache is full.
func (c *blockCache) fetch(f *inputFile, index int64) *cachedBlock {
	var memory []byte
	if len(c.blocks) == keptBlocks {
		oldest := slices.IndexFunc(c.blocks, func(b *cachedBlock) bool { return b.readers == 0 })
		if oldest < 0 {
			return nil
		}
		memory, c.blocks = c.blocks[oldest].bytes[:0], slices.Delete(c.blocks, oldest, oldest+1)
	}
	size := int(min(blockBytes, f.size-index*blockBytes))
	b := &cachedBlock{file: f, index: index, readers: 1, ready: make(chan struct{}), bytes: slices.Grow(memory, size)[:size]}
	c.blocks = append(c.blocks, b)
	go func() {
		defer c.release(b)
		defer close(b.ready)
		_, b.err = io.ReadFull(io.NewSectionReader(readerAtFunc(f.readDirectly), index*blockBytes, int64(size)), b.bytes)
	}()
	return b
}

// release forgets a block that failed, so that a later read asks again.
func (c *blockCache) release(b *cachedBlock) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	b.readers--
	if b.err != nil {
		c.blocks = slices.DeleteFunc(c.blocks, func(other *cachedBlock) bool { return other == b })
	}
}
