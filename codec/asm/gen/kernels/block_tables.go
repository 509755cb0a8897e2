package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

// This file finishes the kernels of block_codes.go that look bfloat16 results up. They scale
// and round only a table of 16 levels for each run. The run's second group has the table's
// second half, unless they share it.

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

// wordTable has the tables of two runs in one vector.
func (s codeStep) wordTable() []v.Vec {
	factors := map[int]v.Vec{codeScales: s.p.LoadAt(codeScales, 0)}
	if s.hasBiases {
		factors[codeBiases] = s.p.LoadAt(codeBiases, 0)
	}
	results := func(run int) v.Vec {
		return s.scalerOf(func(operand int) v.Vec {
			return spreadWords(factors[operand], func(lane int) int { return 2*run + lane/8 })
		})(s.entryLevels(0))
	}
	return []v.Vec{ordinaryToBFloats(results(0), results(1))}
}

func (s codeStep) storeByWordTable(entries, table []v.Vec) {
	for _, index := range entries[0].Zip(v.Lit(0)) {
		s.p.Store(dst, index.Permute(table[0]))
	}
}

// tableByHalves returns the table's low bytes, and its high ones.
func (s codeStep) tableByHalves() []v.Vec {
	half := func(group int) v.Vec {
		scale := s.scaler(group)
		return ordinaryToBFloats(scale(s.entryLevels(8*group)), scale(s.entryLevels(8*group+4)))
	}
	first, second := half(0), half(1)
	return []v.Vec{first.LowerHalves(second), first.Shr(8).PackUnsigned(second.Shr(8))}
}

// storeByByteTables takes the table's low and its high bytes, each in every segment.
func (s codeStep) storeByByteTables(entries, table []v.Vec) {
	for _, index := range entries {
		s.p.Store(dst, table[0].Shuffle(index).Zip(table[1].Shuffle(index))...)
	}
}

// tableBySplitting returns one vector, in which each word has one byte of four entries.
func (s codeStep) tableBySplitting() []v.Vec {
	half := func(group int) v.Vec { return roundBySplitting(s.scaler(group)(s.entryLevels(8 * group))) }
	return []v.Vec{joinUpperHalves(half(0), half(1)).Shuffle(v.Bytes{0, 4, 8, 12, 2, 6, 10, 14, 1, 5, 9, 13, 3, 7, 11, 15})}
}

// byteTables makes what tableBySplitting gives into what storeByByteTables takes.
func byteTables(table []v.Vec) (low, high v.Vec) {
	bytesFrom := func(word int) v.Vec {
		return table[0].Arrange(v.Lanes(v.U32, func(i int) int { return word + i%2*4 + i/2%2 })).As(v.U8)
	}
	return bytesFrom(0), bytesFrom(2)
}

func (s codeStep) storeBySplitTable(entries, table []v.Vec) {
	low, high := byteTables(table)
	s.storeByByteTables(entries, []v.Vec{low, high})
}

// signedNibbles has the fifth bit of each code at the top of its byte.
func signedNibbles(fields [][]v.Vec) []v.Vec { return []v.Vec{fields[0][0].Or(fields[1][0])} }

// storeByMagnitudes looks levels of −16 to 15 up in a table of the negative ones, and
// turns the sign of those with a fifth bit. Their entry is 16 less their nibble, which is how
// the byte's absolute value ends. Level 0 stays 0x80, for which a shuffle gives zero.
func (s codeStep) storeByMagnitudes(codes, table []v.Vec) {
	low, high := byteTables(table)
	entries := codes[0].TimesSignOf(codes[0])
	signs := codes[0].Xor(high).And(v.Lit(0x80)) // the whole table has one sign
	s.p.Store(dst, low.Shuffle(entries).Zip(high.And(v.Lit(0x7f)).Shuffle(entries).Or(signs))...)
}

// placesInGroups returns where the bfloat16 of each code starts in a table of four floats.
func (s codeStep) placesInGroups(fields [][]v.Vec) []v.Vec {
	return []v.Vec{s.p.Vec(v.U8, v.Bytes{2, 6, 10, 14}).Shuffle(fields[0][0])}
}

// placesOfFloats is placesInGroups, dealt for a zip.
func (s codeStep) placesOfFloats(fields [][]v.Vec) []v.Vec {
	return []v.Vec{s.dealInHalves(s.placesInGroups(fields)[0])}
}

// runFloatTable is for runs with only four results. Those fill a segment as rounded
// floats, so that their bytes can be looked up where they lie.
func (s codeStep) runFloatTable() []v.Vec {
	return []v.Vec{roundBySplitting(s.scaler(0)(s.entryLevels(0)))}
}

func (s codeStep) storeByFloatTable(places, table []v.Vec) {
	s.p.Store(dst, lookUpUpperHalves(table[0], places[0])...)
}

// groupFloatTables is for groups with four results each. A group's codes and its table
// have a segment, so one vector of arithmetic serves the run.
func (s codeStep) groupFloatTables() []v.Vec {
	scale := s.scalerOf(func(operand int) v.Vec {
		bothGroups, _ := s.p.LoadWordAt(operand, 0, v.F32).UnzipSegments(s.p.LoadWordAt(operand, 4, v.F32))
		return bothGroups
	})
	return []v.Vec{roundBySplitting(scale(s.entryLevels(0)))}
}

func (s codeStep) storeByGroupTables(places, tables []v.Vec) {
	halves := lookUpUpperHalves(tables[0], places[0])
	first, second := halves[0].UnzipSegments(halves[1])
	s.p.Store(dst, first, second)
}

func lookUpUpperHalves(floats, places v.Vec) []v.Vec {
	return floats.As(v.U8).Shuffle(places).Zip(floats.As(v.U32).Shr(8).As(v.U8).Shuffle(places))
}
