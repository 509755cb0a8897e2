package main

import (
	"errors"
	"slices"

	"github.com/bufcast/bufcast/bench"
	"github.com/bufcast/bufcast/bench/peers/native"
	"github.com/bufcast/bufcast/bench/peers/peer"
	"github.com/bufcast/bufcast/bench/peers/worker"
	"github.com/bufcast/bufcast/codec/asm"
)

// largestSurface is more bytes than either side of a row of a fixed size has.
const largestSurface = 64 << 20

// field is who takes part in races, besides the best tier and copy.
type field struct {
	buffers        *worker.Memory
	libraries      []peer.Library
	avx2, portable []peer.Library
	workers        []*worker.Worker
}

// everyRow returns the rows that a worker for another tier may be asked for.
func everyRow() []bench.Row {
	frames, _ := native.FrameCensus()
	return bench.RowsOf(slices.Concat(peer.Groups(), bench.Census(), []bench.Group{frames}))
}

// withField calls race with buffers of the given size and with the AVX2 tier, and then ends the field's processes.
func withField(size int, race func(*field) error) error {
	buffers, err := worker.NewMemory(max(size, largestSurface))
	if err != nil {
		return err
	}
	f := &field{buffers: buffers}
	if asm.Best() == asm.AVX512 {
		f.avx2, err = f.join(worker.Tier(asm.AVX2, buffers, "--worker"))
	}
	if err == nil {
		err = race(f)
	}
	for _, w := range f.workers {
		err = errors.Join(err, w.Close())
	}
	return errors.Join(err, buffers.Close())
}

// join takes the result of starting a worker, and returns its libraries.
func (f *field) join(w *worker.Worker, err error) ([]peer.Library, error) {
	if err != nil {
		return nil, err
	}
	f.workers = append(f.workers, w)
	return w.Libraries, nil
}
