package main

import (
	"fmt"
	"io"
	"slices"
)

// beyondChance is the evidence on which a frame may be held back.
const beyondChance = 6

// refuseHeaders returns a reader that fails if r starts with a container's
// signature. It delays nothing, unless all that has come so far agrees with a
// magic number, in evidence bytes or more: then it waits to see the rest.
func (f filterFlags) refuseHeaders(r io.Reader, evidence int) io.Reader {
	if f.Headerless {
		return r
	}
	return &headerGuard{r: r, evidence: evidence}
}

// headerGuard holds back the start of a stream while that may yet be a header.
type headerGuard struct {
	r        io.Reader
	evidence int
	head     []byte // the start of the stream
	passed   int    // bytes of head
	err      error
}

func (g *headerGuard) Read(p []byte) (int, error) {
	for g.err == nil && g.passed < signatureBytes && (g.passed == len(g.head) || g.mayBeHeader()) {
		g.head = slices.Grow(g.head, signatureBytes-len(g.head))
		n, err := g.r.Read(g.head[len(g.head):signatureBytes])
		g.head, g.err = g.head[:len(g.head)+n], err
		if c := containerOf(g.head); c != nil {
			g.passed, g.err = len(g.head), fmt.Errorf("it is %s, not raw data: %s (--headerless takes the header for data)", c.name, c.wayOut)
		}
	}
	switch {
	case g.passed < len(g.head):
		n := copy(p, g.head[g.passed:])
		g.passed += n
		return n, nil
	case g.err != nil:
		return 0, g.err
	}
	return g.r.Read(p)
}

func (g *headerGuard) mayBeHeader() bool {
	const enough = 64 // for what follows a magic number
	return len(g.head) < enough && slices.ContainsFunc(containers, func(c container) bool {
		common := min(len(g.head), len(c.magic))
		// Data often starts with a magic number of one or two bytes.
		return len(c.magic) > 2 && common >= g.evidence && string(g.head[:common]) == c.magic[:common]
	})
}
