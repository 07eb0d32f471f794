package variables

import (
	"fmt"
	"slices"
	"strings"
)

// Fill substitutes throughout a parsed value. It returns the value itself where
// nothing changes, and leaves unknown what Flux cannot substitute.
func (s Set) Fill(value any) any {
	if !anyText(value, s.Changes) {
		return value
	}
	switch v := value.(type) {
	case map[string]any:
		filled := make(map[string]any, len(v))
		for key, item := range v {
			filled[fmt.Sprint(s.Fill(key))] = s.Fill(item)
		}
		return filled
	case []any:
		filled := make([]any, len(v))
		for i, item := range v {
			filled[i] = s.Fill(item)
		}
		return filled
	}
	filled, _ := s.Scalar(value.(string))
	return filled
}

// In says whether substitution could change any part of a parsed value.
func (s Set) In(value any) bool {
	return anyText(value, s.Changes)
}

// AnyUnknown says whether any part of a filled value is unknown.
func AnyUnknown(value any) bool {
	return anyText(value, Unknown)
}

func anyText(value any, test func(string) bool) bool {
	switch v := value.(type) {
	case string:
		return test(v)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return anyText(item, test) })
	case map[string]any:
		for key, item := range v {
			if test(key) || anyText(item, test) {
				return true
			}
		}
	}
	return false
}

// WhollyUnknown says whether a filled text is nothing but unknown variables, so that it may be empty.
func WhollyUnknown(text string) bool {
	for i, part := range strings.Split(text, unknownMark) {
		if i%2 == 0 && part != "" {
			return false
		}
	}
	return Unknown(text)
}
