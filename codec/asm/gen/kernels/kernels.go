// Package kernels holds the vector form of every kernel. Package kernel declares
// each under the same name, and its portable form there defines the result.
package kernels

import (
	"log"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// The operands of a kernel with one output.
const (
	dst = iota
	src
	second
	third
)

var forms = map[string]vector.Kernel{}

// All returns the form of every kernel that is declared.
func All() (all []vector.Kernel) {
	for _, k := range kernel.All() {
		form, ok := forms[k.String()]
		if !ok {
			log.Fatalf("%v has no vector form", k)
		}
		all = append(all, form)
	}
	// The order of declaration shifts with edits that have nothing to do with it.
	slices.SortFunc(all, func(a, b vector.Kernel) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// define gives a kernel its vector form, which names parameters by pointing into k.
func define[P any](name string, body func(p *vector.Program, k *P)) {
	declared, params := kernel.Named(name), reflect.TypeFor[P]()
	if declared == nil || !params.ConvertibleTo(declared.ParamsType()) {
		log.Fatalf("no kernel %s is declared with parameters of %v", name, params)
	}
	k := new(P)
	forms[name] = vector.Kernel{
		Name: name, Family: definingFile(), LaneBits: declared.LaneBits()[0], Params: reflect.ValueOf(k).Elem(),
		Body: func(p *vector.Program) { body(p, k) },
	}
}

// definingFile returns the name, less ".go", of the nearest caller's file but this one.
func definingFile() string {
	_, here, _, _ := runtime.Caller(0)
	for depth := 1; ; depth++ {
		if _, file, _, _ := runtime.Caller(depth); file != here {
			return strings.TrimSuffix(path.Base(file), ".go")
		}
	}
}

// definePlain is define for a kernel without parameters.
func definePlain(name string, body func(*vector.Program)) {
	define(name, func(p *vector.Program, _ *struct{}) { body(p) })
}

func unsigned(bits int) vector.Lane { return vector.Lane{Bits: bits, Kind: vector.Unsigned} }

func signed(bits int) vector.Lane { return vector.Lane{Bits: bits, Kind: vector.Signed} }

// narrow packs the 32-bit lanes of as many vectors as fill one with lanes of
// the given bits, saturated as unsigned, and in order.
func narrow(bits int, next func() vector.Vec) vector.Vec {
	if bits == 16 {
		return next().PackUnsigned(next()).Collect(2)
	}
	return next().PackSigned(next()).PackUnsigned(next().PackSigned(next())).Collect(4)
}
