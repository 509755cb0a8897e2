package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

// This file finishes the kernels of block_codes.go that look bfloat16 results up.

// storeByTable scales and rounds only a table of 16 levels for each run, and looks the
// codes up in it. The run's second group has the table's second half, unless they share it.
func (s codeStep) storeByTable(entries []v.Vec) {
	var low, high v.Vec // the bytes of the table, in every segment
	switch {
	case s.p.Target.Permutes:
		s.storeByWordTable(entries[0])
		return
	case s.p.Target.Segments == 2:
		low, high = s.tableBySplitting()
	default:
		low, high = s.tableByHalves()
	}
	for _, index := range entries {
		s.p.Store(dst, low.Shuffle(index).Zip(high.Shuffle(index))...)
	}
}

// entries returns where the table has the result of each code, dealt for a zip.
func (s codeStep) entries(fields [][]v.Vec) []v.Vec {
	codes := fields[0]
	if len(fields) == 2 {
		codes = s.combine(fields, &s.k.HighEntries)
	}
	order, _ := s.order()
	for i := range codes {
		codes[i] = s.dealInHalves(codes[i].Or(s.p.VectorParam(&order.GroupEntries, i*s.p.Target.Bytes())))
	}
	return codes
}

// entryLevels returns a vector of the table's levels, from the given entry on.
func (s codeStep) entryLevels(entry int) v.Vec {
	return s.p.Vec(v.F32, s.p.VectorParam(&s.k.EntryLevels, 4*entry))
}

// storeByWordTable has the tables of two runs in one vector.
func (s codeStep) storeByWordTable(entries v.Vec) {
	factors := map[int]v.Vec{codeScales: s.p.LoadAt(codeScales, 0)}
	if s.hasBiases {
		factors[codeBiases] = s.p.LoadAt(codeBiases, 0)
	}
	results := func(run int) v.Vec {
		return s.scalerOf(func(operand int) v.Vec {
			return spreadWords(factors[operand], func(lane int) int { return 2*run + lane/8 })
		})(s.entryLevels(0))
	}
	table := ordinaryToBFloats(results(0), results(1))
	for _, index := range entries.Zip(v.Lit(0)) {
		s.p.Store(dst, index.Permute(table))
	}
}

func (s codeStep) tableBySplitting() (low, high v.Vec) {
	half := func(group int) v.Vec { return roundBySplitting(s.scaler(group)(s.entryLevels(8 * group))) }
	// Each word then has one byte of four entries.
	sorted := joinUpperHalves(half(0), half(1)).Shuffle(v.Bytes{0, 4, 8, 12, 2, 6, 10, 14, 1, 5, 9, 13, 3, 7, 11, 15})
	bytesFrom := func(word int) v.Vec {
		return sorted.Arrange(v.Lanes(v.U32, func(i int) int { return word + i%2*4 + i/2%2 })).As(v.U8)
	}
	return bytesFrom(0), bytesFrom(2)
}

func (s codeStep) tableByHalves() (low, high v.Vec) {
	half := func(group int) v.Vec {
		scale := s.scaler(group)
		return ordinaryToBFloats(scale(s.entryLevels(8*group)), scale(s.entryLevels(8*group+4)))
	}
	first, second := half(0), half(1)
	return first.LowerHalves(second), first.Shr(8).PackUnsigned(second.Shr(8))
}

// placesInGroups returns where the bfloat16 of each code starts in a table of four floats.
func (s codeStep) placesInGroups(fields [][]v.Vec) []v.Vec {
	return []v.Vec{s.p.Vec(v.U8, v.Bytes{2, 6, 10, 14}).Shuffle(fields[0][0])}
}

// placesOfFloats is placesInGroups, dealt for a zip.
func (s codeStep) placesOfFloats(fields [][]v.Vec) []v.Vec {
	return []v.Vec{s.dealInHalves(s.placesInGroups(fields)[0])}
}

// storeByFloatTable is for runs with only four results. Those fill a segment as rounded
// floats, so that their bytes can be looked up where they lie.
func (s codeStep) storeByFloatTable(places []v.Vec) {
	s.p.Store(dst, lookUpUpperHalves(s.scaler(0)(s.entryLevels(0)), places[0])...)
}

// storeByGroupTables is for groups with four results each. A group's codes and its table
// have a segment, so one vector of arithmetic serves the run.
func (s codeStep) storeByGroupTables(places []v.Vec) {
	scale := s.scalerOf(func(operand int) v.Vec {
		bothGroups, _ := s.p.LoadWordAt(operand, 0, v.F32).UnzipSegments(s.p.LoadWordAt(operand, 4, v.F32))
		return bothGroups
	})
	halves := lookUpUpperHalves(scale(s.entryLevels(0)), places[0])
	first, second := halves[0].UnzipSegments(halves[1])
	s.p.Store(dst, first, second)
}

func lookUpUpperHalves(floats, places v.Vec) []v.Vec {
	table := roundBySplitting(floats).As(v.U32)
	return table.As(v.U8).Shuffle(places).Zip(table.Shr(8).As(v.U8).Shuffle(places))
}
