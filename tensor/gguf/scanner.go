package gguf

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/tensor/internal/fault"
)

var errTruncated = fault.Incomplete("the file is truncated or damaged, since its header runs past its end: download it again")

// unexpectedEnd keeps a reader's early end from passing for a clean one.
func unexpectedEnd(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.Incomplete("the file is truncated, and shorter than its stated size: %w", io.ErrUnexpectedEOF)
	}
	return err
}

// scanner reads a header and echoes it with each number reversed, so that one
// walk serves both reading and swapping. After an error it yields zeros.
type scanner struct {
	r         *bufio.Reader
	echo      *bufio.Writer
	left      int64 // bytes up to the end of the file
	bigEndian bool
	// kept gathers a value of the metadata in little-endian order, unless it is nil.
	kept     []byte
	keptSize int64 // of all values so far
	err      error
}

// readBytes takes a vocabulary in a few reads.
const readBytes = 1 << 20

func newScanner(r io.ReaderAt, size int64, echo io.Writer) *scanner {
	return &scanner{r: bufio.NewReaderSize(io.NewSectionReader(r, 0, size), int(min(max(size, 4096), readBytes))), echo: bufio.NewWriter(echo), left: size}
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// take returns the next n bytes, up to 4096, until the next call.
func (s *scanner) take(n int64) []byte {
	if n > s.left {
		s.fail(errTruncated)
	}
	if s.err != nil {
		return nil
	}
	b, err := s.r.Peek(int(n))
	s.fail(unexpectedEnd(err))
	_, _ = s.r.Discard(len(b)) // they are in the buffer
	s.left -= n
	return b
}

func (s *scanner) number(size int64) uint64 {
	b := s.take(size)
	var little [8]byte
	copy(little[:], b)
	slices.Reverse(b)
	_, _ = s.echo.Write(b) // Flush reports it
	if s.bigEndian {
		copy(little[:], b)
	}
	s.keep(little[:len(b)])
	return binary.LittleEndian.Uint64(little[:])
}

func (s *scanner) keep(b []byte) {
	if s.kept == nil {
		return
	}
	s.keptSize += int64(len(b))
	if s.keptSize > MaxMetadataSize {
		s.fail(fault.Unsupported("the metadata is past the limit of %d MiB", MaxMetadataSize>>20))
		return
	}
	s.kept = append(s.kept, b...)
}

// count reads a number of items and checks that the file can hold them.
func (s *scanner) count(what string, itemSize, limit int64) int64 {
	n := s.number(8)
	if n > uint64(s.left/itemSize) {
		s.fail(errTruncated)
	} else if n > uint64(limit) {
		s.fail(fault.Unsupported("%d %s are past the limit of %d", n, what, limit))
	}
	if s.err != nil {
		return 0
	}
	return int64(n)
}

// bytes passes n bytes on to text as well as to the echo.
func (s *scanner) bytes(n int64, text io.Writer) {
	for ; n > 0 && s.err == nil; n -= 4096 {
		b := s.take(min(n, 4096))
		_, _ = s.echo.Write(b)
		_, _ = text.Write(b)
		s.keep(b)
	}
}

func (s *scanner) string(limit int64) string {
	var text strings.Builder
	s.bytes(s.count("bytes in a string", 1, limit), &text)
	return text.String()
}
