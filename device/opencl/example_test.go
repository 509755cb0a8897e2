package opencl_test

import (
	"fmt"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device/opencl"
)

// widen uploads one byte for each weight, and leaves it on the device as a scaled float32.
func widen(q *opencl.Queue, weights []byte, scales codec.Scales) error {
	c, err := codec.NewConverter(codec.F32, codec.E4M3FN)
	if err != nil {
		return err
	}
	src, err := q.Upload(weights)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := q.NewBuffer(4 * len(weights))
	if err != nil {
		return err
	}
	defer dst.Close()
	event, err := q.EnqueueDequantize(c, dst, src, scales)
	if err != nil {
		return err
	}
	// Kernels of your own can be enqueued here, on q.Handle() and dst.Handle().
	n, err := event.Wait()
	if err != nil {
		return err
	}
	values := make([]float32, n)
	if err := dst.CopyTo(codec.Bytes(values)); err != nil {
		return err
	}
	fmt.Println(values, "on", q.Info())
	return nil
}

// This widens two rows of float8, each with a scale of its own. It prints
// [0.5 1 224 10 20 4480] for each device that the machine has.
func Example() {
	all, err := opencl.Devices()
	if err != nil {
		fmt.Println(err)
	}
	for _, d := range all {
		q, err := opencl.Open(d)
		if err == nil {
			err = widen(q, []byte{0x38, 0x40, 0x7e, 0x38, 0x40, 0x7e}, codec.Scales{Values: []float32{0.5, 10}, Columns: 3, BlockRows: 1})
			q.Close()
		}
		if err != nil {
			fmt.Println(err)
		}
	}
}
