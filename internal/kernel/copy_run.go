package kernel

// CopyRun is not among [All], because only x86 has a form of it, which takes any length.
var CopyRun = &Kernel{name: "copyRun", outputs: 1, laneBits: []int{8, 8}, forms: [maxTiers]Form{copyRunGo, copyRunGo, copyRunGo, copyRunGo}}

func copyRunGo(c *Call, _ Params) uint32 {
	copy(c.Operand[0], c.Operand[1])
	return 0
}

// CopyLong is copy for many kilobytes that lie apart, or in the same place. x86 has a
// string instruction for that, which need not read the lines that it replaces, and so
// beats any loop. On some processors it crawls if the two lie differently in their lines.
func CopyLong(tier int, dst, src []byte) int {
	const lineBytes, shortest = 64, 4 << 10
	n, distance := min(len(dst), len(src)), AddressOf(dst)-AddressOf(src)
	if n < shortest || distance == 0 || distance%lineBytes != 0 {
		return copy(dst, src)
	}
	op, call := Op{Kernel: CopyRun}, Call{Operand: [MaxOperands][]byte{dst[:n], src[:n]}}
	op.RunAlone(tier, &call)
	return n
}
