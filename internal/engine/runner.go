package engine

import (
	"slices"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Run converts a piece of w, as a [Routine] does. It reads only the planes,
// Stream and Warmth, so a routine can make up a Work for each of its plans.
func (p *Plan) Run(w *Work, piece Piece) int {
	switch n := piece.Width; {
	case n <= 0 || piece.Height <= 0:
		return n
	case w.Stream || p.destinations == 0:
	case piece.Height == 1 && n <= p.short.most:
		dst, src := &w.Dst[0], &w.Src[0]
		p.runShort(dst.Bytes[dst.Offset(piece.X, piece.Y, piece.Z, p.planeBits[0]):],
			src.Bytes[src.Offset(piece.X, piece.Y, piece.Z, p.planeBits[MaxPlanes]):], n)
		return n
	case len(p.steps) == 1 && p.scratchBits == 0 && n&(p.block-1) == 0 && n <= p.pace.chunk:
		if w.Warmth == Hot {
			p.runHotRows(w, piece)
			return n
		}
		if !p.isFar(piece) {
			p.runRows(w, piece)
			return n
		}
	}
	done, _ := p.runTiles(w, piece)
	return done
}

// RunRow is [Plan.Run] for n elements, from one source to one destination.
func (p *Plan) RunRow(dst, src []byte, n int) int {
	return p.Run(&Work{Dst: [MaxPlanes]Plane{{Bytes: dst}}, Src: [MaxPlanes]Plane{{Bytes: src}}}, Piece{Width: n, Height: 1})
}

// runner takes one piece through a plan, a tile at a time.
type runner struct {
	plan                    *Plan
	work                    *Work
	piece                   Piece
	tile                    int // elements
	stream                  bool
	inputAhead, outputAhead int // see kernel.Call
	current                 window
	edge                    []byte // for a tail, or for an output on its way to be streamed
	largest                 uint32
	call                    kernel.Call
}

// window says where a row starts in each plane. The scratch comes last.
type window struct {
	bytes [inScratch + 1][]byte
	start [inScratch + 1]int
}

// from returns a plane from an element on, whose index is a multiple of 8.
func (w *window) from(plane, index, bits int) []byte {
	return w.bytes[plane][w.start[plane]+index>>3*bits:]
}

func (p *Plan) runTiles(w *Work, piece Piece) (done int, largest uint32) {
	var state runner
	state.plan, state.work, state.piece, state.tile = p, w, piece, p.pace.nearTile
	r := kernel.Hide(&state)
	for _, i := range p.planes {
		plane := r.work.plane(i)
		r.current.bytes[i] = slices.Clip(plane.Bytes)
		r.current.start[i] = plane.Offset(piece.X, piece.Y, piece.Z, p.planeBits[i])
	}
	far := p.isFar(piece)
	if w.Stream || far && w.Warmth != Hot {
		r.stream, r.tile = w.Stream && p.Tier.Streams(), p.pace.farTile
		done = r.runUnalignedHead()
		r.setAhead()
	}
	if far && w.Warmth != Cold {
		r.tile = p.pace.warmTile
	}
	r.tile = min(r.tile-p.block, (piece.Width-1)&^(p.block-1)) + p.block

	scratch, edge := r.tile*p.scratchBits/8, p.block*p.edgeBits/8
	if r.stream {
		edge = max(edge, LineBytes+r.tile*p.planeBits[0]/8)
	}
	// Go clears the frame that holds the scratch, so small pieces get small ones.
	switch need := LineBytes + scratch + edge; {
	case len(p.steps) == 1 && scratch == 0 && !r.stream && piece.Width&(p.block-1) == 0:
		done += r.rows()
	case need <= 2<<10:
		done += runWith[[2 << 10]byte](r, scratch)
	case need <= 8<<10:
		done += runWith[[8 << 10]byte](r, scratch)
	case need <= 20<<10:
		done += runWith[[20 << 10]byte](r, scratch)
	default:
		done += runWith[[maxScratch]byte](r, scratch)
	}
	if r.stream {
		asm.Fence()
	}
	return done, r.largest
}

type frame interface {
	[shortPad]byte | [2 << 10]byte | [8 << 10]byte | [20 << 10]byte | [maxScratch]byte
}

//go:noinline
func runWith[Frame frame](r *runner, scratch int) int {
	var f Frame
	memory := Aligned(frameBytes(&f))
	r.current.bytes[inScratch], r.edge = memory[:scratch:scratch], memory[scratch:]
	return r.rows()
}

func (r *runner) rows() int {
	width, end := r.piece.Width, r.piece.Y+r.piece.Height
	for next := r.piece.Y + 1; ; next++ {
		if r.inputAhead != 0 && r.piece.Height > 1 {
			r.prefetchPadding()
		}
		if done := r.row(width); done < width || next == end {
			return done
		}
		for _, i := range r.plan.planes {
			if plane := r.work.plane(i); next&(1<<(plane.Shift&7)-1) == 0 {
				r.current.start[i] += plane.Pitch
			}
		}
	}
}

// row converts n elements, or as many as lie before a rejected one.
func (r *runner) row(n int) int {
	p := r.plan
	tile, stream, done := r.tile, r.stream, 0
	if len(p.steps) == 1 && p.scratchBits == 0 {
		tile = p.pace.chunk
	}
	for i := 0; stream && i < p.destinations; i++ {
		stream = pastLine(r.current.from(i, 0, 0)) == 0
	}
	if r.stream && !stream && p.destinations == 1 {
		done = r.streamUnaligned(n &^ (p.block - 1))
	}
	for n-done >= p.block {
		count := min(tile, (n-done)&^(p.block-1))
		if stop := r.steps(&r.current, done, count, stream); stop < count {
			n = done + stop
			continue
		}
		done += count
	}
	if done < n {
		done += r.tail(done, n-done)
	}
	return done
}

// steps runs the plan over count elements from first on, in whole blocks. It
// returns count, or how many lie before a rejected element, and has then written
// nothing. As a Go function between the kernels, it is where the scheduler can
// take over.
//
//go:noinline
func (r *runner) steps(w *window, first, count int, stream bool) int {
	for i := range r.plan.steps {
		s := &r.plan.steps[i]
		bind(&r.call, s, w, first>>3, count>>3)
		r.call.Stream, r.call.InputAhead, r.call.OutputAhead = stream && s.writesOnlyPlanes, 0, 0
		if s.readsFirst {
			r.call.InputAhead = r.inputAhead
		}
		if s.writesOnlyPlanes {
			r.call.OutputAhead = r.outputAhead
		}
		switch result := s.Run(int(r.plan.Tier), &r.call); {
		case result == 0:
		case !s.Kernel.Rejects():
			r.largest = max(r.largest, result)
		default:
			return s.FirstRejected(r.call.Operand[0]) * s.Kernel.LaneBits()[0] / int(s.places[0].bits)
		}
	}
	return count
}

// bind points c at the operands of s. It counts elements in eights, so that
// their bits are bytes.
func bind(c *kernel.Call, s *Step, w *window, first, count int) {
	for i := range s.places[:s.operands] {
		at := &s.places[i]
		start := w.start[at.plane] + first*int(at.stride) + count*int(at.offset)
		c.Operand[i] = w.bytes[at.plane][start : start+count*int(at.bits)]
	}
}
