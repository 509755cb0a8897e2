package engine

// The terms of a scaled element, in the order of a plan's sources after the first.
const (
	Scale = iota
	Zero
	Bias
	Terms // how many there are
)

// Scales gives terms to each element of a work that is one row. That row is a
// stretch of a row-major matrix, which is divided into blocks. The zero value
// means that there are no scales; in any other, all sizes are set.
type Scales struct {
	// Grids hold each term for every block, row by row. Where a grid is empty, all
	// blocks have the constant.
	Grids     [Terms][]float32
	Constants [Terms]float64

	Columns                 int64 // of the matrix
	BlockRows, BlockColumns int64
	Across                  int64 // blocks in a row
	Offset                  int64 // the index in the matrix of the work's first element
	// KeepsInf lets an Inf in the source pass, although the plan rejects it.
	KeepsInf bool
}

// Locate returns where in the matrix an element of the work lies.
func (s *Scales) Locate(index int) (row, column int64) {
	at := s.Offset + int64(index)
	return at / s.Columns, at % s.Columns
}

// Term returns a term of a block.
func (s *Scales) Term(term int, block int64) float64 {
	if grid := s.Grids[term]; len(grid) > 0 {
		return float64(grid[block])
	}
	return s.Constants[term]
}

// At returns the terms of an element of the work.
func (s *Scales) At(index int) (scale, zero, bias float64) {
	block, _ := s.Blocks(index, 1)
	return s.Term(Scale, block), s.Term(Zero, block), s.Term(Bias, block)
}

// Blocks returns a range of blocks that holds n elements from the given index on,
// and little more. n is above zero.
func (s *Scales) Blocks(index, n int) (first, end int64) {
	top, left := s.Locate(index)
	bottom, right := s.Locate(index + n - 1)
	if top != bottom {
		left, right = 0, s.Columns-1
	}
	return top/s.BlockRows*s.Across + left/s.BlockColumns, bottom/s.BlockRows*s.Across + right/s.BlockColumns + 1
}
