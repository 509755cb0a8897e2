//go:build amd64 || arm64

package cl

import "golang.org/x/sys/windows"

func openLibrary() (find func(name string) (uintptr, error), err error) {
	// Only the system's folder is searched, never the working directory.
	library, err := windows.LoadLibraryEx("OpenCL.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	return func(name string) (uintptr, error) { return windows.GetProcAddress(library, name) }, err
}
