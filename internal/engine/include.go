package engine

// Include adds the steps of a finished plan from one source to one destination,
// and returns what they make of in. An element of in may be several of theirs.
func (p *Plan) Include(other *Plan, in Buffer) (out Buffer) {
	renamed := map[Buffer]Buffer{}
	for _, step := range other.steps {
		var inputs []Buffer
		for _, input := range step.places[step.outputs:step.operands] {
			if input.plane == MaxPlanes {
				renamed[input.buffer] = in
			}
			inputs = append(inputs, renamed[input.buffer])
		}
		for i, b := range p.ApplyAll(step.Op, inputs...) {
			renamed[step.places[i].buffer] = b
			if step.places[i].plane == 0 {
				out = b
			}
		}
	}
	return out
}
