package vector

// LoadEntry reads as many vectors as fill the given bytes from one place in table, an
// operand that is not read in order. The next uint16 of the operand offsets says
// where, in units of kernel.EntryUnit bytes.
func (p *Program) LoadEntry(table, offsets int, lane Lane, bytes int) []Vec {
	count := bytes / p.Target.Bytes()
	return p.record(Instruction{Op: "LoadEntry", Operand: offsets, Table: table, Lane: lane, N: count}, lane, count)
}
