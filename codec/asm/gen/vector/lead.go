package vector

// Lead records a part of the body that may run a round ahead. What follows must need only the
// vectors that it returns, and none of the operands that it moves through. That shortens the
// chains that a processor must hold. A body with leads starts with one.
func (p *Program) Lead(lead func() (carried []Vec)) {
	if p.Target.Segments <= 1 {
		lead()
		return
	}
	p.record(Instruction{Op: "StartLead"}, Lane{}, 0)
	var args []Arg
	for _, v := range lead() {
		args = append(args, v)
	}
	p.record(Instruction{Op: "EndLead"}, Lane{}, 0, args...)
}

// EndPart cuts a long body into parts. A back end that mixes independent chains of operations
// then does so within each part, where mixing them all would take too many registers.
func (p *Program) EndPart() { p.record(Instruction{Op: "EndPart"}, Lane{}, 0) }
