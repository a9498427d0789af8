package questions

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

type setter = func(*spec.Spec, string) *spec.Problem

func text[V ~string](field func(*spec.Spec) *V) setter {
	return func(s *spec.Spec, value string) *spec.Problem {
		*field(s) = V(value)
		return nil
	}
}

func list(field func(*spec.Spec) *[]string) setter {
	return func(s *spec.Spec, value string) *spec.Problem {
		*field(s) = Split(value)
		return nil
	}
}

func number(field func(*spec.Spec) **int) setter {
	return func(s *spec.Spec, value string) *spec.Problem {
		if value == "" {
			*field(s) = nil
			return nil
		}
		n, err := strconv.Atoi(value)
		if err != nil {
			return &spec.Problem{Message: fmt.Sprintf("%q is not a whole number", value), Fix: "use digits only"}
		}
		*field(s) = &n
		return nil
	}
}

// flag leaves a switch that is off out of the spec.
func flag(field func(*spec.Spec) **bool) setter {
	return func(s *spec.Spec, value string) *spec.Problem {
		if value == on {
			*field(s) = new(true)
		}
		return nil
	}
}

func firstPool(s *spec.Spec) *spec.Pool {
	if len(s.Pools) == 0 {
		s.Pools = []spec.Pool{{Name: spec.Spec{Product: s.Product}.WithDefaults().Pools[0].Name}}
	}
	return &s.Pools[0]
}

func setTags(s *spec.Spec, value string) *spec.Problem {
	tags := map[string]string{}
	for pair := range strings.SplitSeq(value, ",") {
		if pair = strings.TrimSpace(pair); pair == "" {
			continue
		}
		key, tag, ok := strings.Cut(pair, "=")
		if !ok {
			return &spec.Problem{Message: fmt.Sprintf("%q has no value", pair), Fix: "write key=value, with commas between tags"}
		}
		key = strings.TrimSpace(key)
		if _, twice := tags[key]; twice {
			return &spec.Problem{Message: fmt.Sprintf("%q is given twice", key), Fix: "keep one"}
		}
		tags[key] = strings.TrimSpace(tag)
	}
	s.Tags = tags
	return nil
}
