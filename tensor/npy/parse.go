package npy

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/bufcast/bufcast/tensor"
)

var errSyntax = errors.New("the header is not a dictionary of descr, fortran_order and shape: the file is damaged")

// member matches one member of the header's Python dictionary. A value is a
// string, a truth value, a flat tuple, or the start of a structured type.
var member = regexp.MustCompile(`^\s*u?['"](\w+)['"]\s*:\s*(?:u?'([^']*)'|u?"([^"]*)"|(True|False|\([\dL,\s]*\)|[\[({]))\s*(,?)`)

func (h *Header) parse(text string) error {
	rest, ok := strings.CutPrefix(strings.TrimSpace(strings.TrimRight(text, "\x00 \n")), "{")
	seen := map[string]bool{}
	for ok {
		m := member.FindStringSubmatch(rest)
		if m == nil || seen[m[1]] {
			break
		}
		if err := h.set(m[1], m[2]+m[3], m[4]); errors.As(err, new(unsupportedType)) {
			return refuseType(err, cmp.Or(h.Descr, "structured"), text)
		} else if err != nil {
			return err
		}
		seen[m[1]], rest, ok = true, rest[len(m[0]):], m[5] == ","
	}
	if len(seen) != 3 || strings.TrimSpace(rest) != "}" {
		return errSyntax
	}
	return nil
}

// set takes a member's value, which is either quoted or bare.
func (h *Header) set(key, quoted, bare string) error {
	switch {
	case key == "descr" && bare == "":
		return h.setDescr(quoted)
	case key == "descr" && len(bare) == 1:
		return errStructured
	case key == "fortran_order" && (bare == "True" || bare == "False"):
		h.FortranOrder = bare == "True"
		return nil
	case key == "shape" && strings.HasSuffix(bare, ")"):
		return h.setShape(bare[1 : len(bare)-1])
	}
	return errSyntax
}

func (h *Header) setShape(tuple string) error {
	h.Shape = tensor.Shape{}
	tuple = strings.TrimSpace(tuple)
	if tuple == "" {
		return nil
	}
	for item := range strings.SplitSeq(strings.TrimSuffix(tuple, ","), ",") {
		// Python 2 wrote long integers as 2L.
		extent, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(item), "L"), 10, 64)
		if err != nil {
			return errSyntax
		}
		h.Shape = append(h.Shape, extent)
		if len(h.Shape) > tensor.MaxDimensions {
			break
		}
	}
	return h.Shape.Validate()
}
