// Package ceil rounds counts and sizes up.
package ceil

// Div returns n/divisor, rounded up. n is not negative, and divisor is positive.
func Div[T int | int64](n, divisor T) T { return (n + divisor - 1) / divisor }

// Multiple returns the least multiple of unit that is n or more.
func Multiple[T int | int64](n, unit T) T { return Div(n, unit) * unit }
