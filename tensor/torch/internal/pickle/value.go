// Package pickle reads Python's pickle format, protocols 2 to 5, as data. A call
// is recorded and never made.
//
// The Go decoders that exist do not fit files from strangers: kisielk/og-rek lacks
// BUILD and NEWOBJ, which every state_dict needs, and nlpodyssey/gopickle allocates
// whatever length a file claims.
package pickle

// Value is one of this package's types. Containers are pointers, since a pickle may
// share them, and may even put one inside itself.
type Value interface {
	// Type names the value's type as Python does.
	Type() string
}

type (
	// None is Python's None.
	None struct{}
	// Bool is True or False.
	Bool bool
	// Int is an integer that fits 64 bits.
	Int int64
	// Float is a float.
	Float float64
	// String is text of at most [MaxText] bytes.
	String string
	// Skipped is the type of a value that is not kept: bytes, or a longer string or integer.
	Skipped string
	// Global is a class, function or constant, as "module.name".
	Global string
)

// Sequence is a tuple, list or set.
type Sequence struct {
	marked
	Kind  SequenceKind
	Items []Value
}

// SequenceKind tells the sequences apart.
type SequenceKind uint8

// The kinds of sequence.
const (
	Tuple SequenceKind = iota
	List
	Set
)

// Dict is a dictionary.
type Dict struct {
	marked
	Pairs []Value // keys and values in turn
}

// Call is the object that Python would get by calling a class or a function.
type Call struct {
	marked
	Callable  Value
	Arguments []Value
	// What the pickle goes on to put into the object:
	Items []Value // as into a list
	Pairs []Value // as into a dictionary
	State []Value // as attributes; one for each BUILD
}

// Reference is a persistent ID, which stands for data outside the pickle.
type Reference struct{ ID Value }

// Type implements [Value].
func (None) Type() string { return "None" }

// Type implements [Value].
func (Bool) Type() string { return "bool" }

// Type implements [Value].
func (Int) Type() string { return "int" }

// Type implements [Value].
func (Float) Type() string { return "float" }

// Type implements [Value].
func (String) Type() string { return "str" }

// Type implements [Value].
func (s Skipped) Type() string { return string(s) }

// Type returns the name.
func (g Global) Type() string { return string(g) }

// Type implements [Value].
func (s *Sequence) Type() string { return [...]string{"tuple", "list", "set"}[s.Kind] }

// Type implements [Value].
func (*Dict) Type() string { return "dict" }

// Type implements [Value].
func (*Reference) Type() string { return "persistent ID" }

// Type returns the name of the callable, if it has one.
func (c *Call) Type() string {
	if name, ok := c.Callable.(Global); ok {
		return string(name)
	}
	return "object"
}

// Container is a Sequence, a Dict or a Call.
type Container interface {
	Value
	// AppendContents appends the values that it holds directly.
	AppendContents([]Value) []Value
	// Mark returns a place for a search to note its visit, which costs less than a map.
	Mark() *int32
}

type marked struct{ mark int32 }

// Mark implements [Container].
func (m *marked) Mark() *int32 { return &m.mark }

// AppendContents implements [Container].
func (s *Sequence) AppendContents(to []Value) []Value { return append(to, s.Items...) }

// AppendContents implements [Container].
func (d *Dict) AppendContents(to []Value) []Value { return append(to, d.Pairs...) }

// AppendContents implements [Container].
func (c *Call) AppendContents(to []Value) []Value {
	for _, group := range [][]Value{{c.Callable}, c.Arguments, c.Items, c.Pairs, c.State} {
		to = append(to, group...)
	}
	return to
}
