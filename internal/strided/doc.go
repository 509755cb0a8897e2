// Package strided takes the elements of a plan, which may be numbers or pixels,
// from any layout in memory to any other, in one pass.
//
// [New] sorts the axes by their strides in the destination, merges those that
// follow each other, and picks one of four methods:
//
//   - Long runs that are contiguous on both sides go straight through the plan.
//   - Two to four interleaved channels go through the plan with a step more,
//     which splits or merges them.
//   - Anything else goes a tile at a time: gathered in the destination's order,
//     by the transposing kernels where they fit, then converted, then stored.
//   - If the axes are too short to fill a tile, a list of offsets stands for them.
//
// [Picture] mirrors and transposes pixels without a plan, for package turn.
//
// A short run that is contiguous on both sides moves as a whole, and is called a
// cell. Without one, a cell is an element.
package strided
