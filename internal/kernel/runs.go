package kernel

// RunSize is the number of elements that share a table in [LookUpRuns].
const RunSize = 128

// LookUpRuns widens bytes that have their sign on top to shorts, in whole runs.
// Its second and third inputs hold, for each run, the low and the high byte of
// the result for every magnitude. The sign is flipped for a negative byte.
//
// A regular table holds bfloat16, and from its ninth entry to the one before
// its last, a step of eight entries adds one to the exponent.
func LookUpRuns(regular bool) Op {
	op := Op{Kernel: lookUpRuns, Params: Params{Limit: repeat(8, 0xff)}}
	if regular {
		op.Params.Limit = repeat(8, RunSize-2)
	}
	return op
}

func lookUpRunsGo(c *Call, _ *Params) uint32 {
	for at := 0; at < len(c.Operand[1]); at += RunSize {
		dst, low, high := (*[2 * RunSize]byte)(c.Operand[0][2*at:]), (*[RunSize]byte)(c.Operand[2][at:]), (*[RunSize]byte)(c.Operand[3][at:])
		for i, code := range (*[RunSize]byte)(c.Operand[1][at:]) {
			dst[2*i], dst[2*i+1] = low[code&0x7f], high[code&0x7f]^code&0x80
		}
	}
	return 0
}
