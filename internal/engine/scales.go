package engine

// Scales gives a scale to each element of a work that is one row. That row is a
// stretch of a row-major matrix, which is divided into blocks. The zero value
// means that there are no scales; in any other, all sizes are set.
type Scales struct {
	Values                  []float32 // one for each block, row by row
	Columns                 int64     // of the matrix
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

// At returns the scale of an element of the work.
func (s *Scales) At(index int) float32 {
	row, column := s.Locate(index)
	return s.Values[row/s.BlockRows*s.Across+column/s.BlockColumns]
}

// Blocks returns a range of Values that holds the scales of n elements from the
// given index on, and little more. n is above zero.
func (s *Scales) Blocks(index, n int) (first, end int64) {
	top, left := s.Locate(index)
	bottom, right := s.Locate(index + n - 1)
	if top != bottom {
		left, right = 0, s.Columns-1
	}
	return top/s.BlockRows*s.Across + left/s.BlockColumns, bottom/s.BlockRows*s.Across + right/s.BlockColumns + 1
}
