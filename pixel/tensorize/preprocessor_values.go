package tensorize

import (
	"errors"
	"maps"
	"math"
	"slices"
)

var errSetting = errors.New("not a valid setting")

// side is a length in pixels. JSON may spell it with a point, as in 224.0.
type side int

func (s *side) UnmarshalJSON(value []byte) error {
	var x float64
	if !read(value, &x) || x < 1 || x > maxSide || x != math.Floor(x) {
		return errSetting
	}
	*s = side(x)
	return nil
}

// UnmarshalJSON reads a number, a list of height and width, or an object.
func (s *sizeSetting) UnmarshalJSON(value []byte) error {
	var number side
	var list []side
	var named map[string]*side
	switch {
	case isNull(value):
	case read(value, &number):
		*s = sizeSetting{number: int(number)}
	case read(value, &list) && len(list) == 2:
		*s = sizeSetting{height: int(list[0]), width: int(list[1])}
	case read(value, &named):
		return s.setNamed(named)
	default:
		return errSetting
	}
	return nil
}

func (s *sizeSetting) setNamed(sides map[string]*side) error {
	maps.DeleteFunc(sides, func(_ string, length *side) bool { return length == nil })
	switch width, height, shorter := sides["width"], sides["height"], sides["shortest_edge"]; {
	case len(sides) == 2 && width != nil && height != nil:
		*s = sizeSetting{width: int(*width), height: int(*height)}
	case len(sides) == 1 && shorter != nil:
		*s = sizeSetting{shorter: int(*shorter)}
	default:
		return errSetting
	}
	return nil
}

// UnmarshalJSON reads a list of three numbers, or one number for all.
func (c *channelSetting) UnmarshalJSON(value []byte) error {
	var all float64
	var each []*float64
	switch {
	case isNull(value):
	case read(value, &all):
		*c = channelSetting{all, all, all}
	case read(value, &each) && len(each) == 3 && !slices.Contains(each, nil):
		*c = channelSetting{*each[0], *each[1], *each[2]}
	default:
		return errSetting
	}
	return nil
}
