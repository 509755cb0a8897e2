package vector

// ReadBackward makes each load of an operand give the bytes before the last one's,
// starting from the operand's end. The bytes of one load stay in their order.
func (p *Program) ReadBackward(operand int) { p.Backward = append(p.Backward, operand) }

// ReverseSegments puts the last segment of v first.
func (v Vec) ReverseSegments() Vec { return v.with("ReverseSegments") }
