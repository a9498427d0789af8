package questions

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Stored is a run as its journal has it.
type Stored struct {
	Typed, Resolved spec.Spec
	Target          state.Target
	// Unfinished says that its last apply stopped short, so the cloud may be behind the spec.
	Unfinished bool
}

// edit is what an Interview needs to change a run. Only an answer that differs from the run's value
// is put into the run's spec, so nothing that the questions cannot say is lost.
type edit struct {
	Stored
	// now is Typed with all that the run has resolved.
	now spec.Spec
	// members are those of every roster, by the key that their questions' keys begin with.
	members map[Key]*member
	// tolerated are the rules that the run's spec breaks as it is, as an imported one may.
	tolerated spec.Problems
}

// Edit starts an interview that asks only for what can change in place, and starts from the run's values.
func Edit(run Stored) *Interview {
	e := &edit{Stored: run, now: run.Typed.Inherit(run.Resolved), members: map[Key]*member{}}
	e.tolerated = each(spec.Validate(e.now), unplaced)
	iv := blank(Setup{})
	iv.edit = e
	iv.pages = e.pages(iv)
	for _, p := range iv.pages {
		iv.seed(p)
	}
	iv.changed()
	return iv
}

// seed gives the run's value as the answer to each question that can be left empty. The others have it as their default.
func (iv *Interview) seed(p *Page) {
	iv.index(p)
	for _, q := range p.Questions {
		if q.was = shown(q.was); q.fallback == nil {
			iv.put(q.Key, q.was)
		}
	}
}

func shown(text string) string { return strings.TrimSpace(provision.Printable(text)) }

// keeping makes the run's value a question's default.
func keeping(value string, q *Question) *Question {
	q.was, q.fallback = value, always(shown(value))
	return q
}

// holding makes the run's value a question's first answer, which can be cleared.
func holding(value string, q *Question) *Question {
	q.was = value
	return q
}

// Edited reports whether the answers of an edit have changed the run's spec.
func (iv *Interview) Edited() bool { return !reflect.DeepEqual(iv.Spec(), clone(iv.edit.Typed)) }

// Touched reports whether any answer on a page of an edit differs from the run's.
func (iv *Interview) Touched(p *Page) bool { return slices.ContainsFunc(iv.On(p), iv.differs) }

func (iv *Interview) differs(q *Question) bool {
	if q.roster != nil {
		return q.roster.differs(iv)
	}
	return iv.Value(q.Key) != q.was
}

// amend is build for an edit. A typed secret gets the file that files has for its key, if any.
func (iv *Interview) amend(files map[Key]string) (spec.Spec, spec.Problems) {
	s := clone(iv.edit.Typed)
	var ps spec.Problems
	for _, p := range iv.Pages() {
		ps = append(ps, iv.amendPage(p, &s, files)...)
	}
	return s, ps
}

func (iv *Interview) amendPage(p *Page, s *spec.Spec, files map[Key]string) (ps spec.Problems) {
	for _, q := range iv.On(p) {
		switch value := iv.Value(q.Key); {
		case q.roster != nil:
			ps = append(ps, q.roster.amend(iv, s, files)...)
		case value == "" && !iv.mayStayEmpty(q):
			ps = append(ps, iv.unchosen(q))
		case files[q.Key] != "":
			q.secret.field(s).File = files[q.Key]
		case value != q.was && q.set != nil:
			if problem := q.set(s, value); problem != nil {
				ps.Add(iv.locate(q.path()), problem.Message, problem.Fix)
			}
		}
	}
	if p.complete != nil {
		p.complete(iv, s)
	}
	return ps
}

// amended is the spec as preflight will begin with it.
func (iv *Interview) amended() spec.Spec { return iv.Spec().Inherit(iv.edit.Resolved) }

// validateEdit leaves it to preflight to judge what was wrong before, since no answer may be able to mend that.
func (iv *Interview) validateEdit() spec.Problems {
	s, unread := iv.amend(nil)
	broken := slices.DeleteFunc(spec.Validate(s.Inherit(iv.edit.Resolved)), func(p spec.Problem) bool {
		return slices.Contains(iv.edit.tolerated, unplaced(p))
	})
	return slices.Concat(unread, broken.Besides(unread))
}

var position = regexp.MustCompile(`\[\d+\]`)

// unplaced is a problem as it reads wherever its entry has moved in a list.
func unplaced(p spec.Problem) spec.Problem {
	p.Path = position.ReplaceAllString(p.Path, "[]")
	return p
}

// clone copies a part of a stored spec, which came from JSON and so loses nothing on the way.
func clone[T any](value T) (copied T) {
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, &copied)
	}
	if err != nil {
		panic(err)
	}
	return copied
}
