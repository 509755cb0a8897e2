// Package strided copies and converts elements between any two layouts in memory.
package strided
