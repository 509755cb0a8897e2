package neon

import "slices"

func (in *instruction) invariant() bool { return len(in.results) > 0 && in.results[0].invariant }

// invariants returns those that the loop reads, the most used first.
func invariants(all []*instruction) []*value {
	var found []*value
	uses := map[*value]int{}
	for _, in := range all {
		for _, a := range in.args {
			if a.invariant && !in.invariant() {
				if uses[a] == 0 {
					found = append(found, a)
				}
				uses[a]++
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *value) int { return uses[b] - uses[a] })
	return found
}

// loopOf returns copies of the instructions in the loop. Invariants that are
// not hoisted are made anew before each use.
func loopOf(all []*instruction, hoisted []*value) []*instruction {
	var loop code
	var withArgs func(in instruction) *instruction
	withArgs = func(in instruction) *instruction {
		in.args = slices.Clone(in.args)
		for i, a := range in.args {
			if a.invariant && !slices.Contains(hoisted, a) {
				in.args[i] = loop.append(withArgs(*a.from), 1)[0]
			}
		}
		return &in
	}
	for _, in := range all {
		if !in.invariant() {
			again := withArgs(*in)
			loop.instructions = append(loop.instructions, again)
		}
	}
	return loop.instructions
}

// mustFollow reports whether a memory access has to stay after an earlier one:
// each operand is taken in order, and in place a store may cover any load.
func mustFollow(later, earlier *instruction) bool {
	return later.access != nil && earlier.access != nil &&
		(later.access.operand == earlier.access.operand || len(later.results) == 0)
}

// schedule fills the wait for each result with other work from the next window
// instructions, for the cores that run in order. A wider window hides more and
// takes more registers.
func schedule(loop []*instruction, window int) []*instruction {
	const issueWidth = 2
	waiting := slices.Clone(loop)
	readyAt, pending := map[*value]int{}, map[*value]bool{}
	for _, in := range loop {
		for _, r := range in.results {
			pending[r] = true
		}
	}
	var order []*instruction
	for now := 0; len(waiting) > 0; now++ {
		best, bestStart := -1, 0
		for i, in := range waiting {
			if slices.Index(loop, in) >= slices.Index(loop, waiting[0])+window {
				break
			}
			if slices.ContainsFunc(in.args, func(a *value) bool { return pending[a] }) ||
				slices.ContainsFunc(waiting[:i], func(earlier *instruction) bool { return mustFollow(in, earlier) }) {
				continue
			}
			start := now
			for _, a := range in.args {
				start = max(start, readyAt[a])
			}
			if best < 0 || start < bestStart {
				best, bestStart = i, start
			}
		}
		in := waiting[best]
		now, order, waiting = bestStart, append(order, in), slices.Delete(waiting, best, best+1)
		for _, r := range in.results {
			pending[r], readyAt[r] = false, now+issueWidth*in.latency
		}
	}
	return order
}
