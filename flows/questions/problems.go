package questions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Spec is what the answers ask for. It is fit to use only while there are no Problems,
// and where a secret was typed, only as SpecWithSecret gives it.
func (iv *Interview) Spec() spec.Spec {
	s, _ := iv.build()
	return s
}

// Stated is Spec without the role prefixes that were left to follow the name. They resolve to the
// same, and an export with less room for a prefix may shorten one only if nobody chose it.
func (iv *Interview) Stated() spec.Spec {
	s := iv.Spec()
	if iv.edit != nil {
		return s
	}
	for key, prefix := range map[Key]*string{accountPrefix: &s.Roles.AccountPrefix, operatorPrefix: &s.Roles.OperatorPrefix} {
		if iv.Value(key) != "" && strings.TrimSpace(iv.Typed(key)) == "" {
			*prefix = ""
		}
	}
	return s
}

// build also reports the answers that could not be put into the spec.
func (iv *Interview) build() (spec.Spec, spec.Problems) {
	if iv.edit != nil {
		return iv.amend(nil)
	}
	s := spec.Spec{APIVersion: spec.APIVersion, Product: iv.Product()}
	var ps spec.Problems
	for _, q := range iv.Questions() {
		switch value := iv.Value(q.Key); {
		case value == "" && !iv.mayStayEmpty(q):
			ps = append(ps, iv.unchosen(q))
		case value != "" && q.set != nil:
			if p := q.set(&s, value); p != nil {
				ps.Add(iv.locate(q.path()), p.Message, p.Fix)
			}
		}
	}
	for _, p := range iv.Pages() {
		if p.complete != nil {
			p.complete(iv, &s)
		}
	}
	return s, ps
}

func (iv *Interview) unchosen(q *Question) spec.Problem {
	p := spec.Problem{Path: iv.locate(q.path())}
	switch {
	case q.Kind == Secret && iv.edit != nil:
		p.Message, p.Fix = "is missing", "type or paste it"
	case q.Kind == Secret:
		p.Message, p.Fix = "is missing", "type or paste it; a draft does not keep it"
	case iv.Offline():
		p.Message, p.Fix = "is missing", "type it"
	case iv.KindOf(q) == Text:
		p.Message, p.Fix = "is missing", "type it, since there is none to choose from"
	case !iv.loaded(q.List):
		p.Message, p.Fix = fmt.Sprintf("the %s have not loaded", q.List), "load them again"
	case len(iv.Options(q)) == 0:
		p.Message, p.Fix = "there is none to choose from", "change an earlier answer"
	default:
		p.Message, p.Fix = "none is chosen", "choose at least one"
	}
	return p
}

// Problems are all that can be found without preflight.
func (iv *Interview) Problems() spec.Problems {
	if iv.derived.problems == nil {
		iv.derived.problems = new(iv.validate())
	}
	ps := slices.Clone(*iv.derived.problems)
	// Asked afresh, because another process may take the name at any time.
	if iv.setup.NameInUse != nil && ValidName(iv.Product(), iv.Value(Name)) {
		if p := iv.setup.NameInUse(iv.Value(Name)); p != nil {
			ps.Add(string(Name), p.Message, p.Fix)
		}
	}
	return ps
}

func (iv *Interview) validate() spec.Problems {
	if iv.edit != nil {
		return iv.validateEdit()
	}
	s, unread := iv.build()
	unread = append(unread, iv.subnetProblems()...)
	// The rules on worker counts need the zones, which a spec with subnets leaves to preflight.
	if len(s.Network.Subnets) > 0 {
		s.Network.Zones = iv.privateZones()
	}
	// An answer that could not be read is missing from the spec, which is not a second problem.
	ps := slices.Concat(unread, spec.Validate(s).Besides(unread))
	for i, p := range ps {
		// Blamed on the outbound type, it would bar the way to the page that mends it.
		if p.Path == string(outbound) && s.API.Visibility == spec.Public {
			ps[i].Path = string(apiVisibility)
		} else if p.Path == string(outbound) {
			ps[i].Path = string(ingressVisibility)
		}
	}
	return ps
}

// ValidName reports whether a run of the product can have the name.
func ValidName(product spec.Product, name string) bool {
	problems := spec.Validate(spec.Spec{Product: product, Name: name})
	return !slices.ContainsFunc(problems, func(p spec.Problem) bool { return p.Path == string(Name) })
}

// Problem is the first one that a question answers for, or nil. A list answers for all of its entries.
func (iv *Interview) Problem(q *Question) *spec.Problem {
	for _, p := range iv.Problems() {
		if iv.Owner(p.Path) == q || q.lists(p.Path) {
			return &p
		}
	}
	return nil
}

// Owner is the asked question that can mend a problem at a path of the spec, or nil.
func (iv *Interview) Owner(path string) *Question {
	owner, known := iv.derived.owners[path]
	if !known {
		owner = iv.findOwner(path)
		iv.derived.owners[path] = owner
	}
	return owner
}

func (iv *Interview) findOwner(path string) *Question {
	var owner *Question
	longest := 0
	asked := iv.Questions()
	for _, q := range asked {
		for _, own := range append([]string{q.path()}, q.paths...) {
			// A question that only stands in for a path gives way to the one whose key it is.
			if at := iv.locate(own); within(path, at) && (len(at) > longest || len(at) == longest && own == q.path()) {
				owner, longest = q, len(at)
			}
		}
	}
	if owner != nil {
		return owner
	}
	// A problem with a whole section goes to its first question.
	for _, q := range asked {
		if within(q.path(), path) {
			return q
		}
	}
	return nil
}

func within(path, section string) bool {
	rest, ok := strings.CutPrefix(path, section)
	return ok && section != "" && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
