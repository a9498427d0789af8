package questions

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// commaList is a list of the run's that is edited as one line, with commas between its items.
type commaList[T any] struct {
	items []T
	show  func(T) string
	parse func(string) (T, *spec.Problem)
}

func (l commaList[T]) text(item T) string { return shown(l.show(item)) }

// question holds the list, and gives keep the items of a changed answer.
func (l commaList[T]) question(q *Question, keep func(*spec.Spec, []T) *spec.Problem) *Question {
	q.set = func(s *spec.Spec, answer string) *spec.Problem {
		items, problem := l.read(answer)
		if problem != nil {
			return problem
		}
		return keep(s, items)
	}
	return holding(strings.Join(each(l.items, l.text), ", "), q)
}

// read gives back, exactly as it was, each of the run's items that the answer still spells out. Such an
// item may hold what the line cannot say: a tag's value may have a comma, and so may a user's name.
func (l commaList[T]) read(answer string) (items []T, _ *spec.Problem) {
	for answer = strings.TrimSpace(answer); answer != ""; answer = strings.TrimSpace(strings.TrimPrefix(answer, ",")) {
		item, length := l.leading(answer)
		if length == 0 {
			text, _, _ := strings.Cut(answer, ",")
			if length = len(text); length == 0 {
				continue
			}
			var problem *spec.Problem
			if item, problem = l.parse(strings.TrimSpace(text)); problem != nil {
				return nil, problem
			}
		}
		items, answer = append(items, item), strings.TrimSpace(answer[length:])
	}
	return items, nil
}

// leading is the longest of the run's items that an answer begins with.
func (l commaList[T]) leading(answer string) (found T, length int) {
	for _, item := range l.items {
		text := l.text(item)
		rest, ok := strings.CutPrefix(answer, text)
		if rest = strings.TrimSpace(rest); ok && len(text) > length && (rest == "" || rest[0] == ',') {
			found, length = item, len(text)
		}
	}
	return found, length
}

func words(items []string) commaList[string] {
	return commaList[string]{items, func(word string) string { return word }, func(word string) (string, *spec.Problem) { return word, nil }}
}

type pair struct{ key, value string }

func (p pair) String() string { return p.key + "=" + p.value }

func pairs(all map[string]string) []pair {
	return each(slices.Sorted(maps.Keys(all)), func(key string) pair { return pair{key, all[key]} })
}

func parsePair(text string) (pair, *spec.Problem) {
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		return pair{}, &spec.Problem{Message: fmt.Sprintf("%q has no value", text), Fix: "write key=value, with commas between"}
	}
	return pair{strings.TrimSpace(key), strings.TrimSpace(value)}, nil
}

// pairsQuestion edits tags or labels.
func pairsQuestion(q *Question, all map[string]string, field func(*spec.Spec) *map[string]string) *Question {
	return commaList[pair]{pairs(all), pair.String, parsePair}.question(q, func(s *spec.Spec, items []pair) *spec.Problem {
		set := map[string]string{}
		for _, p := range items {
			if _, twice := set[p.key]; twice {
				return &spec.Problem{Message: fmt.Sprintf("%q is given twice", p.key), Fix: "keep one"}
			}
			set[p.key] = p.value
		}
		*field(s) = set
		return nil
	})
}
