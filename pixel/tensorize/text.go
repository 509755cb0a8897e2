package tensorize

import "github.com/bufcast/bufcast/internal/enum"

// ParseLayout returns the layout that prints as name, in any case.
func ParseLayout(name string) (Layout, error) {
	return enum.Parse("layout", name, NCHW, NHWC)
}

// MarshalText returns the name of l.
func (l Layout) MarshalText() ([]byte, error) { return enum.Marshal(l, ParseLayout) }

// UnmarshalText reads a name in any case, or a number.
func (l *Layout) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(l, text, ParseLayout) }

// UnmarshalJSON reads a name or a number.
func (l *Layout) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(l, data, ParseLayout) }

// ParseChannels returns the set of channels that prints as name, in any case.
func ParseChannels(name string) (Channels, error) {
	return enum.Parse("set of channels", name, RGB, BGR, Gray)
}

// MarshalText returns the name of c.
func (c Channels) MarshalText() ([]byte, error) { return enum.Marshal(c, ParseChannels) }

// UnmarshalText reads a name in any case, or a number.
func (c *Channels) UnmarshalText(text []byte) error {
	return enum.UnmarshalInteger(c, text, ParseChannels)
}

// UnmarshalJSON reads a name or a number.
func (c *Channels) UnmarshalJSON(data []byte) error {
	return enum.UnmarshalJSON(c, data, ParseChannels)
}

// ParseRange returns the range that prints as name, in any case.
func ParseRange(name string) (Range, error) {
	return enum.Parse("range", name, Range(0), ZeroToOne, ZeroTo255, MinusOneToOne)
}

// MarshalText returns the name of r.
func (r Range) MarshalText() ([]byte, error) { return enum.Marshal(r, ParseRange) }

// UnmarshalText reads a name in any case, or a number.
func (r *Range) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(r, text, ParseRange) }

// UnmarshalJSON reads a name or a number.
func (r *Range) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(r, data, ParseRange) }

// ParseFit returns the way to fit that prints as name, in any case.
func ParseFit(name string) (Fit, error) {
	return enum.Parse("way to fit", name, Exact, Stretch, CenterCrop, Letterbox)
}

// MarshalText returns the name of f.
func (f Fit) MarshalText() ([]byte, error) { return enum.Marshal(f, ParseFit) }

// UnmarshalText reads a name in any case, or a number.
func (f *Fit) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(f, text, ParseFit) }

// UnmarshalJSON reads a name or a number.
func (f *Fit) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(f, data, ParseFit) }

// ParseAnchor returns the anchor that prints as name, in any case.
func ParseAnchor(name string) (Anchor, error) {
	return enum.Parse("anchor", name, Center, CenterRoundedDown, TopLeft)
}

// MarshalText returns the name of a.
func (a Anchor) MarshalText() ([]byte, error) { return enum.Marshal(a, ParseAnchor) }

// UnmarshalText reads a name in any case, or a number.
func (a *Anchor) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(a, text, ParseAnchor) }

// UnmarshalJSON reads a name or a number.
func (a *Anchor) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(a, data, ParseAnchor) }

// ParseFilter returns the filter that prints as name, in any case.
func ParseFilter(name string) (Filter, error) {
	return enum.Parse("filter", name, Filter(0), Bilinear, Bicubic, Box, Lanczos, Nearest)
}

// MarshalText returns the name of f.
func (f Filter) MarshalText() ([]byte, error) { return enum.Marshal(f, ParseFilter) }

// UnmarshalText reads a name in any case, or a number.
func (f *Filter) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(f, text, ParseFilter) }

// UnmarshalJSON reads a name or a number.
func (f *Filter) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(f, data, ParseFilter) }
