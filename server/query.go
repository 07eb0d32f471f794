package server

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/farrier-io/farrier/schemas"
)

// parameters maps the name of each query parameter to what stores its value.
type parameters map[string]func(value string) error

// taintParameter is the only one that repeats.
const taintParameter = "taint"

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
			names := strings.Join(slices.Sorted(maps.Keys(p)), ", ")
			return refuse(http.StatusBadRequest, "unknown parameter %.80q; use %s", name, names)
		case len(values) > 1 && name != taintParameter:
			return refuse(http.StatusBadRequest, "the parameter %s is given %d times; keep one", name, len(values))
		case slices.Contains(values, ""):
			return refuse(http.StatusBadRequest, "the parameter %s is empty; give it a value, or leave it out", name)
		}
		for _, value := range query[name] {
			if err := store(value); err != nil {
				return refuse(http.StatusBadRequest, "in the parameter %s, %v", name, err)
			}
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

func list(into *[]string) func(string) error {
	return func(value string) error {
		*into = append(*into, value)
		return nil
	}
}

func commaList(into *[]string) func(string) error {
	return func(value string) error {
		*into = strings.Split(value, ",")
		return nil
	}
}

func boolean(into *bool) func(string) error {
	return func(value string) (err error) {
		if *into, err = strconv.ParseBool(value); err != nil {
			return fmt.Errorf("%.80q is no boolean; use true or false", value)
		}
		return nil
	}
}

func consent(into *schemas.Consent) func(string) error {
	return func(value string) (err error) {
		*into, err = schemas.ParseConsent(value)
		return err
	}
}
