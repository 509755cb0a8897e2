//go:build (linux || darwin) && !android && !ios && (amd64 || arm64)

package cl

import (
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

func openLibrary() (find func(name string) (uintptr, error), err error) {
	path := "libOpenCL.so.1"
	if runtime.GOOS == "darwin" {
		path = "/System/Library/Frameworks/OpenCL.framework/OpenCL"
	}
	var library uintptr
	KeepSignals(func() { library, err = purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL) })
	return func(name string) (uintptr, error) { return purego.Dlsym(library, name) }, err
}

// action has room for a struct sigaction, whose first word is the handler.
type action [32]uintptr

var (
	signalsMu sync.Mutex
	sigaction = sync.OnceValue(func() (f func(signal int32, set, old *action) int32) {
		purego.RegisterLibFunc(&f, purego.RTLD_DEFAULT, "sigaction")
		return f
	})
)

// KeepSignals runs call and then puts back any signal handler that it replaced.
// Drivers built on LLVM install their own, after which a nil dereference or an
// interrupt would end the process instead of reaching Go.
func KeepSignals(call func()) {
	signalsMu.Lock()
	defer signalsMu.Unlock()
	var before [32]action
	for signal := int32(1); int(signal) < len(before); signal++ {
		sigaction()(signal, nil, &before[signal])
	}
	call()
	for signal := int32(1); int(signal) < len(before); signal++ {
		var now action
		if sigaction()(signal, nil, &now) == 0 && now[0] != before[signal][0] {
			sigaction()(signal, &before[signal], nil)
		}
	}
}
