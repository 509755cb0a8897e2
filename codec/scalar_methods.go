package codec

import "database/sql/driver"

// The methods that make the scalar types numbers to other packages. They are the
// same for all six, and scalar_text.go has their substance.

// MarshalText returns the number as [Float16.String] does.
func (x Float16) MarshalText() ([]byte, error) { return []byte(x.String()), nil }

// UnmarshalText rounds a number once. One that x cannot hold is an error.
func (x *Float16) UnmarshalText(text []byte) error { return parseScalar(x, string(text)) }

// MarshalJSON returns the number, or the string "NaN", "Infinity" or "-Infinity".
func (x Float16) MarshalJSON() ([]byte, error) { return numberAsJSON(x.Float32()), nil }

// UnmarshalJSON is UnmarshalText for a number or a string. Null leaves x as it is.
func (x *Float16) UnmarshalJSON(data []byte) error { return parseJSON(x, data) }

// Value gives a database the number, as a float64.
func (x Float16) Value() (driver.Value, error) { return float64(x.Float32()), nil }

// Scan is UnmarshalText for a number or a text from a database.
func (x *Float16) Scan(src any) error { return scanScalar(x, src) }

// MarshalText returns the number as [BFloat16.String] does.
func (x BFloat16) MarshalText() ([]byte, error) { return []byte(x.String()), nil }

// UnmarshalText rounds a number once. One that x cannot hold is an error.
func (x *BFloat16) UnmarshalText(text []byte) error { return parseScalar(x, string(text)) }

// MarshalJSON returns the number, or the string "NaN", "Infinity" or "-Infinity".
func (x BFloat16) MarshalJSON() ([]byte, error) { return numberAsJSON(x.Float32()), nil }

// UnmarshalJSON is UnmarshalText for a number or a string. Null leaves x as it is.
func (x *BFloat16) UnmarshalJSON(data []byte) error { return parseJSON(x, data) }

// Value gives a database the number, as a float64.
func (x BFloat16) Value() (driver.Value, error) { return float64(x.Float32()), nil }

// Scan is UnmarshalText for a number or a text from a database.
func (x *BFloat16) Scan(src any) error { return scanScalar(x, src) }

// MarshalText returns the number as [Float8E4M3FN.String] does.
func (x Float8E4M3FN) MarshalText() ([]byte, error) { return []byte(x.String()), nil }

// UnmarshalText rounds a number once. One that x cannot hold is an error.
func (x *Float8E4M3FN) UnmarshalText(text []byte) error { return parseScalar(x, string(text)) }

// MarshalJSON returns the number, or the string "NaN", "Infinity" or "-Infinity".
func (x Float8E4M3FN) MarshalJSON() ([]byte, error) { return numberAsJSON(x.Float32()), nil }

// UnmarshalJSON is UnmarshalText for a number or a string. Null leaves x as it is.
func (x *Float8E4M3FN) UnmarshalJSON(data []byte) error { return parseJSON(x, data) }

// Value gives a database the number, as a float64.
func (x Float8E4M3FN) Value() (driver.Value, error) { return float64(x.Float32()), nil }

// Scan is UnmarshalText for a number or a text from a database.
func (x *Float8E4M3FN) Scan(src any) error { return scanScalar(x, src) }

// MarshalText returns the number as [Float8E4M3FNUZ.String] does.
func (x Float8E4M3FNUZ) MarshalText() ([]byte, error) { return []byte(x.String()), nil }

// UnmarshalText rounds a number once. One that x cannot hold is an error.
func (x *Float8E4M3FNUZ) UnmarshalText(text []byte) error { return parseScalar(x, string(text)) }

// MarshalJSON returns the number, or the string "NaN", "Infinity" or "-Infinity".
func (x Float8E4M3FNUZ) MarshalJSON() ([]byte, error) { return numberAsJSON(x.Float32()), nil }

// UnmarshalJSON is UnmarshalText for a number or a string. Null leaves x as it is.
func (x *Float8E4M3FNUZ) UnmarshalJSON(data []byte) error { return parseJSON(x, data) }

// Value gives a database the number, as a float64.
func (x Float8E4M3FNUZ) Value() (driver.Value, error) { return float64(x.Float32()), nil }

// Scan is UnmarshalText for a number or a text from a database.
func (x *Float8E4M3FNUZ) Scan(src any) error { return scanScalar(x, src) }

// MarshalText returns the number as [Float8E5M2.String] does.
func (x Float8E5M2) MarshalText() ([]byte, error) { return []byte(x.String()), nil }

// UnmarshalText rounds a number once. One that x cannot hold is an error.
func (x *Float8E5M2) UnmarshalText(text []byte) error { return parseScalar(x, string(text)) }

// MarshalJSON returns the number, or the string "NaN", "Infinity" or "-Infinity".
func (x Float8E5M2) MarshalJSON() ([]byte, error) { return numberAsJSON(x.Float32()), nil }

// UnmarshalJSON is UnmarshalText for a number or a string. Null leaves x as it is.
func (x *Float8E5M2) UnmarshalJSON(data []byte) error { return parseJSON(x, data) }

// Value gives a database the number, as a float64.
func (x Float8E5M2) Value() (driver.Value, error) { return float64(x.Float32()), nil }

// Scan is UnmarshalText for a number or a text from a database.
func (x *Float8E5M2) Scan(src any) error { return scanScalar(x, src) }

// MarshalText returns the number as [Float8E5M2FNUZ.String] does.
func (x Float8E5M2FNUZ) MarshalText() ([]byte, error) { return []byte(x.String()), nil }

// UnmarshalText rounds a number once. One that x cannot hold is an error.
func (x *Float8E5M2FNUZ) UnmarshalText(text []byte) error { return parseScalar(x, string(text)) }

// MarshalJSON returns the number, or the string "NaN", "Infinity" or "-Infinity".
func (x Float8E5M2FNUZ) MarshalJSON() ([]byte, error) { return numberAsJSON(x.Float32()), nil }

// UnmarshalJSON is UnmarshalText for a number or a string. Null leaves x as it is.
func (x *Float8E5M2FNUZ) UnmarshalJSON(data []byte) error { return parseJSON(x, data) }

// Value gives a database the number, as a float64.
func (x Float8E5M2FNUZ) Value() (driver.Value, error) { return float64(x.Float32()), nil }

// Scan is UnmarshalText for a number or a text from a database.
func (x *Float8E5M2FNUZ) Scan(src any) error { return scanScalar(x, src) }
