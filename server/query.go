package server

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// parameters maps the name of each query parameter to what stores its value.
type parameters map[string]func(value string) error

// read refuses a parameter that is unknown or empty, since a misspelt name or an
// unset shell variable would otherwise give a plausible and wrong answer.
func (p parameters) read(r *http.Request) error {
	// Chart versions hold a plus, as in 106.0.0+up0.12.0, and no value holds a space.
	query, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, "+", "%2B"))
	if err != nil {
		return refuse(http.StatusBadRequest, "the query cannot be read: %v; percent-encode its values", err)
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		store, known := p[name]
		switch values := query[name]; {
		case !known:
			return refuse(http.StatusBadRequest, "unknown parameter %.80q; use %s", name, strings.Join(slices.Sorted(maps.Keys(p)), ", "))
		case len(values) > 1:
			return refuse(http.StatusBadRequest, "the parameter %s is given %d times; keep one", name, len(values))
		case values[0] == "":
			return refuse(http.StatusBadRequest, "the parameter %s is empty; give it a value, or leave it out", name)
		case store(values[0]) != nil:
			return refuse(http.StatusBadRequest, "the parameter %s is %.80q; use true or false", name, values[0])
		}
	}
	return nil
}

func text(into *string) func(string) error {
	return func(value string) error {
		*into = value
		return nil
	}
}

func boolean(into *bool) func(string) error {
	return func(value string) (err error) {
		*into, err = strconv.ParseBool(value)
		return err
	}
}
