package opencl_test

import (
	"fmt"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device/opencl"
)

// widen uploads one byte for each weight, and leaves four on the device.
func widen(q *opencl.Queue, weights []byte) error {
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
	event, err := q.Enqueue(c, dst, src)
	if err != nil {
		return err
	}
	// Kernels of your own can be enqueued here, on q.Handle() and dst.Handle().
	n, err := event.Wait()
	fmt.Println(n, "weights are on", q.Info())
	return err
}

// What this prints depends on the machine's devices.
func Example() {
	all, err := opencl.Devices()
	if err != nil {
		fmt.Println(err)
	}
	for _, d := range all {
		q, err := opencl.Open(d)
		if err == nil {
			err = widen(q, []byte{0x38, 0x40, 0x7e})
			q.Close()
		}
		if err != nil {
			fmt.Println(err)
		}
	}
}
