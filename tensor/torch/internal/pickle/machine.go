package pickle

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Limits on one pickle. They bound the time and the memory that it takes.
const (
	MaxSize    = 256 << 20 // bytes
	MaxOpcodes = 1 << 23
	MaxObjects = 1 << 21 // containers and references
	MaxText    = 4096    // bytes in a string that is kept, or in a line
)

// Errors of a pickle. Those of the reader are passed on, and a pickle that ends early
// gives io.ErrUnexpectedEOF.
var (
	ErrMalformed = errors.New("the pickle is malformed")
	ErrLimit     = errors.New("the pickle is past the limit")
)

// Pickle is what one pickle holds.
type Pickle struct {
	Root       Value
	References []*Reference
	Globals    map[Global]bool
	Size       int64 // up to and with its STOP
}

// machine is Python's unpickler, without the calls. The first error sticks, and
// from then on each step yields zeros, so the opcodes need no checks of their own.
type machine struct {
	Pickle
	in      *bufio.Reader
	opcodes int
	objects int
	joined  int // bytes in the names of globals
	stack   []Value
	marks   []int // heights of the stack
	memo    []Value
	err     error
}

// Read reads one pickle, and leaves r just after it. The buffer of r holds at least
// MaxText bytes.
func Read(r *bufio.Reader) (*Pickle, error) {
	m := &machine{in: r, Pickle: Pickle{Globals: map[Global]bool{}}}
	for m.Root == nil && m.err == nil {
		m.opcodes++
		if m.opcodes > MaxOpcodes {
			return nil, fmt.Errorf("%w of %d opcodes", ErrLimit, MaxOpcodes)
		}
		m.run(byte(m.unsigned(1)))
	}
	if m.err != nil {
		return nil, m.err
	}
	result := m.Pickle // lets go of the memo
	return &result, nil
}

func (m *machine) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if m.err == nil {
		m.err = err
	}
}

func (m *machine) malformed(what string) {
	m.fail(fmt.Errorf("%w at byte %d: %s", ErrMalformed, m.Size, what))
}

func (m *machine) skip(n uint64) {
	if n > uint64(MaxSize-m.Size) {
		m.fail(fmt.Errorf("%w of %d MiB", ErrLimit, MaxSize>>20))
		return
	}
	skipped, err := m.in.Discard(int(n))
	m.Size += int64(skipped)
	m.fail(err)
}

// take returns the next n bytes, at most MaxText. They last until the next read.
func (m *machine) take(n uint64) []byte {
	b, err := m.in.Peek(int(n))
	if err != nil {
		m.fail(err)
		return make([]byte, n)
	}
	m.skip(n)
	return b
}

// unsigned reads a little-endian number of up to 8 bytes.
func (m *machine) unsigned(size uint64) uint64 {
	var b [8]byte
	copy(b[:], m.take(size))
	return binary.LittleEndian.Uint64(b[:])
}

func (m *machine) line() string {
	var line []byte
	for m.err == nil {
		b := m.take(1)[0]
		if b == '\n' {
			break
		}
		line = append(line, b)
		if len(line) > MaxText {
			m.malformed("a line has no end")
		}
	}
	return string(line)
}

func (m *machine) push(v Value) { m.stack = append(m.stack, v) }

// floor is the height below which only a mark's own opcode may pop.
func (m *machine) floor() int {
	if len(m.marks) == 0 {
		return 0
	}
	return m.marks[len(m.marks)-1]
}

func (m *machine) top() Value {
	if len(m.stack) == m.floor() {
		m.malformed("the stack is empty")
		return None{}
	}
	return m.stack[len(m.stack)-1]
}

func (m *machine) pop() Value {
	v := m.top()
	m.stack = m.stack[:max(len(m.stack)-1, m.floor())]
	return v
}

// popSome returns the top n values, the deepest first.
func (m *machine) popSome(n int) []Value {
	values := make([]Value, n)
	for i := range slices.Backward(values) {
		values[i] = m.pop()
	}
	return values
}

func (m *machine) popToMark() []Value {
	if len(m.marks) == 0 {
		m.malformed("there is no mark")
		return nil
	}
	values := m.popSome(len(m.stack) - m.floor())
	m.marks = m.marks[:len(m.marks)-1]
	return values
}

// remember takes only an index near those in use. Python counts them up from 0 or 1.
func (m *machine) remember(index uint64) {
	if index > uint64(m.opcodes)+255 {
		m.malformed("a memo index is out of sequence")
		return
	}
	for uint64(len(m.memo)) <= index {
		m.memo = append(m.memo, nil)
	}
	m.memo[index] = m.top()
}

func (m *machine) recall(index uint64) {
	if index >= uint64(len(m.memo)) || m.memo[index] == nil {
		m.malformed("the memo has no such entry")
		return
	}
	m.push(m.memo[index])
}
