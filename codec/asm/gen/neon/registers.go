package neon

import (
	"math"
	"slices"
)

// span is the time for which a value, and those that overwrite it in turn, hold
// a register. Instruction i reads at 2i and writes at 2i+1.
type span struct {
	start, end int
	inRun      bool
	register   int
}

// allocation gives registers to straight-line code.
type allocation struct {
	instructions []*instruction
	spans        map[*value]*span
	inOrder      []*span
	copies       int
}

// allocate returns nil if the code needs more than count registers. The kept
// values hold theirs to the end.
func allocate(all []*instruction, kept []*value, runs [][]*value, count int) *allocation {
	a := &allocation{spans: map[*value]*span{}}
	lastUse := map[*value]int{}
	for i, in := range all {
		for _, v := range in.args {
			lastUse[v] = i
		}
	}
	for _, v := range kept {
		lastUse[v] = len(all)
	}
	for i, in := range all {
		a.add(*in, func(v *value) bool { return lastUse[v] == i })
	}
	for _, v := range kept {
		a.spans[v].end = math.MaxInt
	}

	// Runs are the hardest to place, so they go first.
	var groups [][]*span
	for _, run := range runs {
		var group []*span
		for _, v := range run {
			group = append(group, a.spans[v])
		}
		if group[0] != nil {
			groups = append(groups, group)
		}
	}
	for _, s := range a.inOrder {
		if !s.inRun {
			groups = append(groups, []*span{s})
		}
	}
	holders := make([][]*span, count)
	for _, group := range groups {
		if !place(group, holders) {
			return nil
		}
	}
	return a
}

// add appends in, after a copy if it would overwrite a value that is still needed.
func (a *allocation) add(in instruction, dies func(*value) bool) {
	var overwritten *span
	if in.overwrites {
		free := func(v *value) bool { return dies(v) && (!a.spans[v].inRun || !in.results[0].inRun) }
		victim := slices.IndexFunc(in.args[:max(1, len(in.variants))], free)
		if victim < 0 {
			var c code
			victim, in.args = 0, slices.Concat([]*value{c.copyOf(in.args[0])}, in.args[1:])
			a.add(*c.instructions[0], dies)
			a.copies++
		}
		if in.variants != nil {
			in.text = in.variants[victim]
		}
		overwritten = a.spans[in.args[victim]]
	}
	now := 2 * len(a.instructions)
	a.instructions = append(a.instructions, &in)
	for _, v := range in.args {
		a.spans[v].end = now
	}
	for _, v := range in.results {
		s := overwritten
		if s == nil {
			s = &span{start: now + 1}
			a.inOrder = append(a.inOrder, s)
		}
		s.end, s.inRun, a.spans[v] = now+1, s.inRun || v.inRun, s
	}
}

// place finds the lowest consecutive registers that are free for a group.
func place(group []*span, holders [][]*span) bool {
search:
	for first := range len(holders) - len(group) + 1 {
		for i, s := range group {
			if slices.ContainsFunc(holders[first+i], func(h *span) bool { return h.start <= s.end && s.start <= h.end }) {
				continue search
			}
		}
		for i, s := range group {
			s.register, holders[first+i] = first+i, append(holders[first+i], s)
		}
		return true
	}
	return false
}
