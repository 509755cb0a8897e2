package pickle

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
)

// run carries out one opcode. The comments give the names in Python's pickletools.
func (m *machine) run(opcode byte) {
	switch opcode {
	case 0x80: // PROTO
		if m.unsigned(1) > 5 {
			m.malformed("the protocol is later than 5")
		}
	case 0x95: // FRAME, a hint for buffering
		m.skip(8)
	case '.': // STOP
		m.Root = m.pop()

	case '(': // MARK
		m.marks = append(m.marks, len(m.stack))
	case '0': // POP
		if len(m.stack) == m.floor() {
			m.popToMark()
		} else {
			m.pop()
		}
	case '1': // POP_MARK
		m.popToMark()
	case '2': // DUP
		m.push(m.top())
	case 'q': // BINPUT
		m.remember(m.unsigned(1))
	case 'r': // LONG_BINPUT
		m.remember(m.unsigned(4))
	case 0x94: // MEMOIZE
		m.remember(uint64(len(m.memo)))
	case 'h': // BINGET
		m.recall(m.unsigned(1))
	case 'j': // LONG_BINGET
		m.recall(m.unsigned(4))

	case 'a': // APPEND
		m.appendItems(m.popSome(1))
	case 'e', 0x90: // APPENDS, ADDITEMS
		m.appendItems(m.popToMark())
	case 's': // SETITEM
		m.setItems(m.popSome(2))
	case 'u': // SETITEMS
		m.setItems(m.popToMark())
	case 'b': // BUILD
		m.build(m.pop())

	default:
		m.pushNew(m.value(opcode))
	}
}

func (m *machine) pushNew(v Value) {
	switch m.push(v); v.(type) {
	case Container, *Reference:
		m.objects++
		if m.objects > MaxObjects {
			m.fail(fmt.Errorf("%w of %d objects", ErrLimit, MaxObjects))
		}
	}
}

// value carries out an opcode that makes a value.
func (m *machine) value(opcode byte) Value {
	switch opcode {
	case 'N': // NONE
		return None{}
	case 0x88, 0x89: // NEWTRUE, NEWFALSE
		return Bool(opcode == 0x88)
	case 'K': // BININT1
		return Int(m.unsigned(1))
	case 'M': // BININT2
		return Int(m.unsigned(2))
	case 'J': // BININT
		return m.signed(4)
	case 0x8a: // LONG1
		return m.signed(m.unsigned(1))
	case 0x8b: // LONG4
		return m.signed(m.unsigned(4))
	case 'I': // INT, which Python 2 writes for what passes 32 bits
		n, err := strconv.ParseInt(m.line(), 10, 64)
		if err != nil {
			m.malformed("an integer has no digits")
		}
		return Int(n)
	case 'G': // BINFLOAT
		return Float(math.Float64frombits(binary.BigEndian.Uint64(m.take(8))))

	case 'U', 0x8c: // SHORT_BINSTRING, SHORT_BINUNICODE
		return m.text(m.unsigned(1))
	case 'T', 'X': // BINSTRING, BINUNICODE
		return m.text(m.unsigned(4))
	case 0x8d: // BINUNICODE8
		return m.text(m.unsigned(8))
	case 'C': // SHORT_BINBYTES
		return m.skipped("bytes", m.unsigned(1))
	case 'B': // BINBYTES
		return m.skipped("bytes", m.unsigned(4))
	case 0x8e, 0x96: // BINBYTES8, BYTEARRAY8
		return m.skipped("bytes", m.unsigned(8))

	case ')': // EMPTY_TUPLE
		return &Sequence{Kind: Tuple}
	case 0x85, 0x86, 0x87: // TUPLE1 to TUPLE3
		return &Sequence{Kind: Tuple, Items: m.popSome(int(opcode - 0x84))}
	case 't': // TUPLE
		return &Sequence{Kind: Tuple, Items: m.popToMark()}
	case ']': // EMPTY_LIST
		return &Sequence{Kind: List}
	case 0x8f: // EMPTY_SET
		return &Sequence{Kind: Set}
	case 0x91: // FROZENSET
		return &Sequence{Kind: Set, Items: m.popToMark()}
	case '}': // EMPTY_DICT
		return &Dict{}

	case 'c': // GLOBAL
		return m.global(String(m.line()), String(m.line()))
	case 0x93: // STACK_GLOBAL
		names := m.popSome(2)
		return m.global(names[0], names[1])
	case 'R', 0x81: // REDUCE, NEWOBJ
		operands := m.popSome(2)
		return m.call(operands[0], operands[1])
	case 0x92: // NEWOBJ_EX
		operands := m.popSome(3)
		call := m.call(operands[0], operands[1])
		call.State = operands[2:] // the keyword arguments
		return call
	case 'o': // OBJ, for Python 2's old classes
		if operands := m.popToMark(); len(operands) > 0 {
			return &Call{Callable: operands[0], Arguments: operands[1:]}
		}
	case 'Q': // BINPERSID
		reference := &Reference{m.pop()}
		m.References = append(m.References, reference)
		return reference
	}
	m.malformed(fmt.Sprintf("%#02x is no opcode of protocols 2 to 5 here", opcode))
	return None{}
}

func (m *machine) skipped(kind Skipped, size uint64) Value {
	m.skip(size)
	return kind
}

// signed reads a little-endian integer in two's complement.
func (m *machine) signed(size uint64) Value {
	if size > 8 {
		return m.skipped("int", size)
	}
	unused := 64 - 8*size
	return Int(int64(m.unsigned(size)<<unused) >> unused)
}

func (m *machine) text(size uint64) Value {
	if size > MaxText {
		return m.skipped("str", size)
	}
	return String(m.take(size))
}

// maxGlobals bounds the names that a pickle can make by pairing strings.
const maxGlobals = 1 << 14

func (m *machine) global(module, name Value) Value {
	first, hasModule := module.(String)
	second, hasName := name.(String)
	if !hasModule || !hasName {
		m.malformed("a global has no name")
	}
	g := Global(first + "." + second)
	m.Globals[g] = true
	if len(m.Globals) > maxGlobals {
		m.fail(fmt.Errorf("%w of %d classes and functions", ErrLimit, maxGlobals))
	}
	// Joining two remembered strings takes few bytes of the file, so the result counts as read.
	m.joined += len(g)
	if m.joined > MaxSize {
		m.fail(fmt.Errorf("%w of %d MiB", ErrLimit, MaxSize>>20))
	}
	return g
}

func (m *machine) call(callable, arguments Value) *Call {
	tuple, ok := arguments.(*Sequence)
	if !ok || tuple.Kind != Tuple {
		m.malformed("a call's arguments are no tuple")
		return &Call{}
	}
	return &Call{Callable: callable, Arguments: tuple.Items}
}

func (m *machine) appendItems(items []Value) {
	if call, ok := m.top().(*Call); ok {
		call.Items = append(call.Items, items...)
	} else if list, ok := m.top().(*Sequence); ok && list.Kind != Tuple {
		list.Items = append(list.Items, items...)
	} else {
		m.malformed("items are added to what is no list")
	}
}

func (m *machine) setItems(pairs []Value) {
	if len(pairs)%2 != 0 {
		m.malformed("a key has no value")
	}
	switch target := m.top().(type) {
	case *Dict:
		target.Pairs = append(target.Pairs, pairs...)
	case *Call:
		target.Pairs = append(target.Pairs, pairs...)
	default:
		m.malformed("keys are set in what is no dictionary")
	}
}

func (m *machine) build(state Value) {
	if call, ok := m.top().(*Call); ok {
		call.State = append(call.State, state)
	} else {
		m.malformed("attributes are set in what is no object")
	}
}
