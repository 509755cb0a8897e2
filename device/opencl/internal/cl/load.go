//go:build (linux || darwin || windows) && !android && !ios && (amd64 || arm64)

package cl

import (
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
)

func load() error {
	find, err := openLibrary()
	if err != nil {
		return err
	}
	for field, function := range reflect.ValueOf(&API).Elem().Fields() {
		address, err := find("cl" + field.Name)
		if err != nil {
			return fmt.Errorf("the library is older than OpenCL 1.2: %w", err)
		}
		purego.RegisterFunc(function.Addr().Interface(), address)
	}
	return nil
}
