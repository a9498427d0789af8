package questions

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
)

const (
	on  = "true"
	off = "false"
	// unset is the answer that omits an optional choice.
	unset = "not set"
	// azurePrefix starts the Azure key of a path that AWS has too, so that a change of product loses no answer.
	azurePrefix = "aro."
)

// overrides adjust the questions that are derived from declarations, by the declaration's path.
type overrides map[string]func(*Question)

func allOverrides() overrides {
	all := overrides{}
	for _, feature := range []overrides{
		productOverrides(), clusterOverrides(), roleOverrides(), vpcOverrides(), proxyOverrides(), azureOverrides(),
		existingRoleOverrides(), vnetOverrides(), ingressOverrides(), dnsZoneOverrides(), poolOverrides(), accessOverrides(),
	} {
		maps.Copy(all, feature)
	}
	return all
}

func askIf(c condition) func(*Question) { return func(q *Question) { q.onlyIf(c) } }

// askable lists, in the wizard's order, the keys with a page that belong to a list's items, or else to no list.
// With no product, it lists those of all products.
func askable(product spec.Product, list *spec.Field) []*spec.Field {
	fields := slice.Filter(spec.Fields(), func(f *spec.Field) bool {
		return enclosingList(f) == list && f.AskOn(product).Page != "" && (product == "" || f.On.Has(product))
	})
	order := func(f *spec.Field) int { return cmp.Or(f.AskOn(product).Order, math.MaxInt) }
	slices.SortStableFunc(fields, func(a, b *spec.Field) int { return cmp.Compare(order(a), order(b)) })
	return fields
}

func enclosingList(f *spec.Field) *spec.Field {
	for f = f.Parent(); f != nil && !f.IsList(); {
		f = f.Parent()
	}
	return f
}

// ask adds the questions of some keys to the page. The keys belong to the entry, if there is one.
// Of something that the run already has, it asks only for the keys that can change in place.
func (p *Page) ask(fields []*spec.Field, e *entry) {
	for _, f := range fields {
		q := &Question{Page: p, iv: p.iv, field: f, entry: e, exists: editing(p.iv) && (e == nil || e.exists())}
		if q.exists && !p.iv.run.mutable(e.storedPath(f.Path)) {
			continue
		}
		derive(q)
		if q.exists && p.prominent != nil {
			q.Advanced = !p.prominent(f)
		}
		if e != nil && e.editor.override != nil {
			e.editor.override(q)
		}
		if override := p.iv.overrides[f.Path]; override != nil {
			override(q)
		}
		p.expand(q)
	}
}

// expand adds a derived question, or the questions that replace it, along with those that its override added.
func (p *Page) expand(q *Question) {
	p.add(q, q.before...)
	switch {
	case q.Editor != nil:
		q.Editor.open(q)
	case q.Kind == Secret:
		p.add(q, secretQuestions(q)...)
	default:
		p.add(q, q)
		completeOptions(q)
	}
	p.add(q, q.after...)
}

// add appends questions that are about the same key as a derived question.
func (p *Page) add(derived *Question, questions ...*Question) {
	for _, q := range questions {
		q.Page, q.iv, q.entry, q.exists = p, p.iv, derived.entry, derived.exists
		q.field, q.path, q.detail = cmp.Or(q.field, derived.field), cmp.Or(q.path, string(q.Key)), cmp.Or(q.detail, derived.detail)
		// Opening an edit must not change the spec, so the existing value replaces any suggestion.
		switch {
		case !q.exists || q.suggests:
		case q.was != "" && (q.sticky || q.Kind == One):
			q.suggest = always(q.was)
		default:
			q.suggest = nil
			p.iv.put(q.Key, q.was)
		}
		p.Questions, p.iv.byKey[q.Key] = append(p.Questions, q), append(p.iv.byKey[q.Key], q)
	}
}

// derive fills in a question from its field's declaration.
func derive(q *Question) {
	f, product := q.field, q.Page.product
	ask, defaultValue := f.AskOn(product), f.DefaultOn(product)
	q.Key, q.path, q.Label, q.Advanced, q.List = keyOf(q), f.Path, ask.Label, ask.Advanced, ask.List
	q.hint, q.offlineHint = cmp.Or(ask.Hint, strings.TrimSpace(strings.SplitAfter(f.Doc, ". ")[0])), ask.OfflineHint
	q.detail, q.summary = cmp.Or(ask.Detail, f.Doc), summaryOf(ask)
	q.set = func(s *spec.Spec, value string) *spec.Problem { return q.in(s).SetText(value) }
	if suggested := cmp.Or(defaultValue, ask.Suggest); suggested != "" {
		q.suggest = always(suggested)
	}
	// Omitting such a key does not remove its value.
	if q.sticky = f.Sticky; f.RuleOn(product).Required || defaultValue != "" {
		q.sticky, q.required = true, always(true)
	}
	if q.exists {
		q.was = cmp.Or(q.iv.run.text(q.entry.storedPath(f.Path)), defaultValue)
	}
	deriveInput(q, ask, defaultValue)
}

func deriveInput(q *Question, ask spec.Ask, defaultValue string) {
	switch t := q.field.Type(); {
	case t == reflect.TypeFor[spec.Secret]():
		q.Kind, q.variable, q.suggest = Secret, ask.Suggest, nil
	case t == reflect.TypeFor[spec.Path]():
		askForCertificates(q)
	case t.Kind() == reflect.Bool || t == reflect.TypeFor[*bool]():
		q.options = described(ask, Option{Value: off, Label: "Off", Summary: "off"}, Option{Value: on, Label: "On", Summary: "on"})
		if q.Kind = One; defaultValue != on {
			// A switch that stays off is omitted from the spec.
			q.was = cmp.Or(q.was, off)
		}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		if q.sticky = false; q.List != "" {
			q.Kind, q.options = Many, listed(q.List)
		} else if len(ask.Options) > 0 {
			q.Kind, q.options = Many, fixed(ask.Options...)
		}
		q.set = func(s *spec.Spec, value string) *spec.Problem {
			return q.in(s).SetItems(splitKeeping(value, q.in(s).Items()))
		}
	case q.List.OnDemand():
		askForKey(q)
	case q.List != "":
		q.Kind, q.options = One, listed(q.List)
	case q.field.Choices() != nil:
		choices := slice.Map(q.field.Choices(), func(v string) Option { return Option{Value: v, Label: v} })
		q.Kind, q.options = One, described(ask, choices...)
	}
}

func keyOf(q *Question) Key {
	switch path := q.field.Path; {
	case q.entry != nil:
		return q.entry.keyOf(strings.TrimPrefix(path, q.entry.editor.question.field.Path+"[]."))
	case q.Page.onAzure() && !spec.Within(path, "azure"):
		return Key(azurePrefix + path)
	default:
		return Key(path)
	}
}

var capitalizedWord = regexp.MustCompile(`^[A-Z][a-z]+\b`)

func summaryOf(ask spec.Ask) string {
	return cmp.Or(ask.Summary, capitalizedWord.ReplaceAllStringFunc(ask.Label, strings.ToLower)+" %s")
}

// described adds the declared labels and notes to a key's values.
func described(ask spec.Ask, options ...Option) func(*Interview) []Option {
	for _, declared := range ask.Options {
		if at := slices.IndexFunc(options, func(o Option) bool { return o.Value == declared.Value }); at >= 0 {
			if declared.Label == "" {
				declared.Label, declared.Summary = options[at].Label, cmp.Or(declared.Summary, options[at].Summary)
			}
			options[at] = declared
		}
	}
	return fixed(options...)
}

func listed(l spec.List) func(*Interview) []Option {
	return func(iv *Interview) []Option { return slice.Map(iv.Lists.reply(l).Choices, choiceOption) }
}

func choiceOption(c catalog.Choice) Option {
	return Option{Value: c.Value, Label: c.Value, Note: c.Note}
}

// completeOptions makes sure that a choice can be left alone. Otherwise its first option would be written to the spec.
func completeOptions(q *Question) {
	first, others := Option{Value: q.was, Label: q.was, Note: "current"}, q.options
	switch {
	case q.Kind != One:
		return
	case q.was == "" && q.omit == "" && q.suggest == nil && q.required == nil:
		first, q.omit = Option{Value: unset, Label: unset, Summary: unset, Note: "The service chooses"}, unset
	case q.was == "" || !q.exists:
		return
	}
	q.options = func(iv *Interview) []Option {
		if options := others(iv); offered(options, first.Value) || len(options) == 0 && q.was == "" {
			return options
		}
		return append([]Option{first}, others(iv)...)
	}
}
