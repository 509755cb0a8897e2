package device_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
)

func ExampleCPU_Convert() {
	weights := make([]float32, 4_000_000)
	weights[3_000_000], weights[3_500_000] = 7e4, 8e4
	src, _ := codec.Append(nil, weights, codec.F32)

	c, err := codec.NewConverter(codec.F16, codec.F32, codec.Strict)
	if err != nil {
		log.Fatal(err)
	}
	_, err = device.CPU{}.Convert(context.Background(), c, make([]byte, len(src)/2), src)
	if tooLarge, ok := errors.AsType[*codec.RangeError](err); ok {
		fmt.Println(tooLarge.Index, tooLarge.Value)
	}
	// Output: 3000000 70000
}

func ExampleExecutor() {
	var pool sync.WaitGroup
	defer pool.Wait()
	cpu := device.CPU{Limit: 3, Executor: pool.Go}

	squares := make([]int, 5)
	err := cpu.Run(context.Background(), len(squares), func(_ context.Context, _, task int) error {
		squares[task] = task * task
		return nil
	})
	fmt.Println(squares, err)
	// Output: [0 1 4 9 16] <nil>
}
