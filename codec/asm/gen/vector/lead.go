package vector

// EndLead says that what the body has done so far may run a round ahead of the rest,
// which needs only the given vectors of it and none of the operands that it moved through.
// That shortens the chains that a processor must hold. It is for a target with more than
// one segment.
func (p *Program) EndLead(carried ...Vec) {
	args := make([]Arg, len(carried))
	for i, v := range carried {
		args[i] = v
	}
	p.record(Instruction{Op: "EndLead"}, Lane{}, 0, args...)
}

// EndPart cuts a long body into parts. A back end that mixes independent chains of operations
// then does so within each part, where mixing them all would take too many registers.
func (p *Program) EndPart() { p.record(Instruction{Op: "EndPart"}, Lane{}, 0) }
