package torch

import (
	"errors"
	"slices"
	"strconv"

	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/torch/internal/pickle"
)

const (
	orderedDict = "collections.OrderedDict"
	defaultDict = "collections.defaultdict"

	// A pickle can put a list into a list twice, and that into another twice, and so on.
	// These bound the work and the names that a few bytes make that way.
	maxVisits    = 4 * MaxOpcodes
	maxNamesSize = 64 << 20
)

// walker names the entries of a pickle.
type walker struct {
	*file
	header    Header
	names     map[string]bool // of tensors
	namesSize int
	visits    int
	searches  int32 // by holdsTensor
}

func (f *file) entries() (*Header, error) {
	w := walker{file: f, names: map[string]bool{}}
	w.header.Callables = foreignCallables(f.Pickle)
	if err := w.visit("", f.Root, 0); err != nil {
		return nil, err
	}
	header := w.header // lets go of the pickle
	return &header, nil
}

func (w *walker) visit(name string, v pickle.Value, depth int) error {
	holds := w.holdsTensor(v)
	w.namesSize += len(name)
	switch {
	case w.visits > maxVisits, w.namesSize > maxNamesSize, len(w.header.Tensors)+len(w.header.Others) >= MaxEntries:
		return fault.Unsupported("the pickle is past the limit of %d entries, or repeats its parts too often: save the tensors in several files", MaxEntries)
	case len(name) > MaxNameSize:
		return fault.Unsupported("the name %.40q… is past the limit of %d bytes", name, MaxNameSize)
	case !holds:
		w.header.Others = append(w.header.Others, Other{Name: name, Type: typeName(v), Value: text(v)})
		return nil
	case depth > MaxDepth:
		return fault.Unsupported("%.40q… holds itself, or is nested past the limit of %d levels: save a flat dictionary", name, MaxDepth)
	}
	switch v := v.(type) {
	case *pickle.Dict:
		return w.visitPairs(name, v.Pairs, depth)
	case *pickle.Call:
		return w.visitCall(name, v, depth)
	case *pickle.Sequence:
		if v.Kind == pickle.Set {
			break
		}
		for i, item := range v.Items {
			if err := w.visit(join(name, strconv.Itoa(i)), item, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return w.refuse(name, v, fault.Unsupported("it is a set of tensors, or a bare storage: save tensors in a dictionary or a list"))
}

func (w *walker) visitPairs(name string, pairs []pickle.Value, depth int) error {
	for pair := range slices.Chunk(pairs, 2) {
		key, value := pair[0], pair[1]
		var err error
		switch key.(type) {
		case pickle.String, pickle.Int, pickle.Bool, pickle.Float:
			err = w.visit(join(name, text(key)), value, depth+1)
		default:
			unnamed := join(name, "<"+key.Type()+">")
			if w.holdsTensor(key) || w.holdsTensor(value) {
				err = w.refuse(unnamed, value, fault.Unsupported("its key is a %s, which makes no name: save it under a string", key.Type()))
			} else {
				err = w.visit(unnamed, value, depth+1)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visitCall(name string, call *pickle.Call, depth int) error {
	pairs, isDictionary := dictionaryPairs(call)
	w.visits += len(pairs)
	if isDictionary {
		if err := w.visitPairs(name, pairs, depth); err != nil {
			return err
		}
		return w.visitAttributes(name, call.State, depth)
	}
	t, attributes, err := w.rebuild(call, 0)
	if err != nil {
		return w.refuse(name, call, err)
	}
	t.Name = name
	w.header.Tensors = append(w.header.Tensors, t)
	if err := w.claim(name); err != nil {
		return err
	}
	return w.visitAttributes(name, attributes, depth)
}

// visitAttributes passes over those without tensors, such as a state_dict's _metadata.
func (w *walker) visitAttributes(name string, states []pickle.Value, depth int) error {
	w.visits += len(states)
	for _, state := range states {
		if !w.holdsTensor(state) {
			continue
		}
		if err := w.visit(name, state, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// dictionaryPairs returns the keys and values of one of Python's own dictionaries. For
// another call it returns those that it has looked at.
func dictionaryPairs(call *pickle.Call) (pairs []pickle.Value, ok bool) {
	switch name := call.Type(); {
	case len(call.Items) > 0 || len(call.Arguments) > 1:
		return nil, false
	case name == orderedDict && len(call.Arguments) == 1: // Python 2 passes a list of pairs
		list, ok := call.Arguments[0].(*pickle.Sequence)
		if !ok {
			return nil, false
		}
		for _, pair := range list.Items {
			if len(items(pair)) != 2 {
				return pairs, false
			}
			pairs = append(pairs, items(pair)...)
		}
		return append(pairs, call.Pairs...), true
	default:
		return call.Pairs, name == orderedDict || name == defaultDict
	}
}

// refuse records an entry whose tensors cannot be read. Damage ends the walk.
func (w *walker) refuse(name string, v pickle.Value, refusal error) error {
	other := Other{Name: name, Type: typeName(v), Refusal: refusal}
	if errors.Is(refusal, fault.ErrDamaged) {
		return other.err()
	}
	w.header.Others = append(w.header.Others, other)
	return w.claim(name)
}

// claim takes the name of a tensor.
func (w *walker) claim(name string) error {
	if w.names[name] {
		return fault.Unsupported("two tensors are named %q once their keys are joined by dots: rename one", name)
	}
	w.names[name] = true
	return nil
}

// holdsTensor searches everything that v leads to, in a loop and not by recursion,
// since that may be deep or lead back to v.
func (w *walker) holdsTensor(v pickle.Value) bool {
	const hasNone = -1 // any other mark is the number of the last search that came by
	w.searches++
	var seen []pickle.Container
	for pending := []pickle.Value{v}; len(pending) > 0; {
		v, pending = pending[len(pending)-1], pending[:len(pending)-1]
		// Past the limit, yes is the quick answer, and visit then gives up.
		w.visits++
		if w.visits > maxVisits || w.isTensor(v) {
			return true
		}
		if c, ok := v.(pickle.Container); ok && *c.Mark() != w.searches && *c.Mark() != hasNone {
			before := len(pending)
			*c.Mark(), seen, pending = w.searches, append(seen, c), c.AppendContents(pending)
			w.visits += len(pending) - before
		}
	}
	for _, c := range seen {
		*c.Mark() = hasNone
	}
	return false
}

func (w *walker) isTensor(v pickle.Value) bool {
	switch v := v.(type) {
	case *pickle.Reference:
		return w.storages[v].Storage != nil
	case *pickle.Call:
		return isTensorCall(v)
	}
	return false
}

func join(name, key string) string {
	if name == "" {
		return key
	}
	return name + "." + key
}

// reconstructors make an object of the class that is their first argument.
var reconstructors = []string{
	"copy_reg._reconstructor", "copyreg._reconstructor", "numpy.core.multiarray._reconstruct", "numpy._core.multiarray._reconstruct",
}

// callableName looks through the ways in which a pickle names a class at second hand.
func callableName(call *pickle.Call) string {
	class := call.Callable
	if slices.Contains(reconstructors, call.Type()) && len(call.Arguments) > 0 {
		class = call.Arguments[0]
	}
	if module := moduleClass(class); module != nil {
		class = module
	}
	return class.Type()
}

func typeName(v pickle.Value) string {
	if call, ok := v.(*pickle.Call); ok {
		return callableName(call)
	}
	return v.Type()
}

// text returns a number, boolean or string as text, and "" for anything else.
func text(v pickle.Value) string {
	switch v := v.(type) {
	case pickle.String:
		return string(v)
	case pickle.Int:
		return strconv.FormatInt(int64(v), 10)
	case pickle.Float:
		return strconv.FormatFloat(float64(v), 'g', -1, 64)
	case pickle.Bool:
		if v {
			return "True"
		}
		return "False"
	}
	return ""
}
