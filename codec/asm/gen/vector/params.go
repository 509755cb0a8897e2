package vector

import (
	"reflect"
	"strings"
)

// param is the place of a value in [Kernel.Params].
type param struct {
	address uintptr
	size    int
}

// Param is one of the kernel's parameters: a number that already fills 64 bits
// with its value for every lane, or a table that is repeated in every segment.
func Param[T ~uint64 | ~[16]byte](field *T) Arg {
	return param{reflect.ValueOf(field).Pointer(), int(reflect.TypeFor[T]().Size())}
}

// WideParam is a table of the parameters as arguments of [Vec.Pick].
func WideParam(field *[128]byte) (low, high Arg) {
	address := reflect.ValueOf(field).Pointer()
	return param{address, 64}, param{address + 64, 64}
}

// VectorParam is one vector of a table of the parameters, from the given byte on.
func (p *Program) VectorParam(field *[64]byte, at int) Arg {
	return param{reflect.ValueOf(field).Pointer() + uintptr(at), p.Target.Bytes()}
}

func (a param) resolve(p *Program, lane Lane) Value {
	for field, value := range p.params.Fields() {
		if offset := a.address - value.UnsafeAddr(); offset < field.Type.Size() {
			return Constant{Field: LocalName(p.params.Type()) + "_" + field.Name, Offset: int(offset), Size: a.size}.resolve(p, lane)
		}
	}
	panic("vector: not a field of the kernel's parameters")
}

// Constant returns where a parameter lies.
func (p *Program) Constant(field Arg) Constant { return p.Constants[field.resolve(p, U64)] }

// LocalName returns what package asm calls its copy of a type of parameters.
func LocalName(params reflect.Type) string {
	return strings.ToLower(params.Name()[:1]) + params.Name()[1:]
}

// Uses reports whether a field of the parameters may be other than zero. A back
// end compiles a second loop for when it is zero. A kernel asks about one field, and its
// general loop must still be right for zero, since masked forms have only that.
func (p *Program) Uses(field Arg) bool {
	p.Optional = p.Constant(field).Field
	return p.Target.Zero != p.Optional
}

// Variant names the kernel's loop for when the field zero, if any, is zero.
func (k Kernel) Variant(zero string) string {
	if _, field, ok := strings.Cut(zero, "_"); ok {
		return k.Name + "Without" + field
	}
	return k.Name
}
