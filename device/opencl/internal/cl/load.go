//go:build (linux || darwin || windows) && !android && !ios && (amd64 || arm64)

package cl

import (
	"fmt"

	"github.com/ebitengine/purego"
)

func load() error {
	find, err := openLibrary()
	if err != nil {
		return err
	}
	for name, function := range functions {
		address, err := find(name)
		if err != nil {
			return fmt.Errorf("the library is older than OpenCL 1.2: %w", err)
		}
		purego.RegisterFunc(function, address)
	}
	return nil
}
