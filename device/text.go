package device

import "github.com/bufcast/bufcast/internal/enum"

// ParsePreference returns the preference that prints as name, in any case.
func ParsePreference(name string) (Preference, error) {
	return enum.Parse("preference", name, HighPerformance, MinimumPower)
}

// MarshalText returns the name of p.
func (p Preference) MarshalText() ([]byte, error) { return enum.Marshal(p, ParsePreference) }

// UnmarshalText reads a name in any case, or a number.
func (p *Preference) UnmarshalText(text []byte) error {
	return enum.UnmarshalInteger(p, text, ParsePreference)
}

// UnmarshalJSON reads a name or a number.
func (p *Preference) UnmarshalJSON(data []byte) error {
	return enum.UnmarshalJSON(p, data, ParsePreference)
}
