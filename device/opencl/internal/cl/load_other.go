//go:build !((linux || darwin || windows) && !android && !ios && (amd64 || arm64))

package cl

import (
	"errors"
	"runtime"
)

func load() error {
	return errors.New("it is loaded only on Linux, macOS and Windows, on amd64 and arm64, and this is " + runtime.GOOS + "/" + runtime.GOARCH)
}
