package questions

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// Typed is the answer as it was given, or empty. It is never a secret.
func (iv *Interview) Typed(key Key) string { return iv.answers[string(key)] }

// Value is the answer, or else the default. A question that is not asked has none.
func (iv *Interview) Value(key Key) string {
	value, known := iv.derived.values[key]
	if known {
		return value
	}
	switch p, q := iv.Find(key); {
	case !iv.asked(p, q):
	case q.Kind != Secret && strings.TrimSpace(iv.Typed(key)) != "":
		value = strings.TrimSpace(iv.Typed(key))
	default:
		value = iv.Default(q)
	}
	iv.derived.values[key] = value
	return value
}

// Answer records an answer, valid or not. An empty one goes back to the default.
func (iv *Interview) Answer(key Key, value string) {
	switch _, q := iv.Find(key); {
	case q != nil && q.Kind == Secret:
		iv.secrets[key] = state.NewSecret(strings.TrimSpace(value))
	case q != nil && q.divide != nil:
		iv.put(key, q.divide(iv, value))
	case q != nil && q.sift != nil:
		iv.put(key, q.sift(value))
	default:
		iv.put(key, value)
	}
	iv.changed()
}

func (iv *Interview) put(key Key, value string) {
	delete(iv.resets, key)
	if iv.answers[string(key)] = value; value == "" {
		delete(iv.answers, string(key))
	}
}

var loginBeforeHost = regexp.MustCompile(`://[^/]*@`)

// Answers are what a draft keeps: all that were given, also to questions that are no longer asked, but no secret.
func (iv *Interview) Answers() map[string]string {
	answers := maps.Clone(iv.answers)
	for key, value := range answers {
		p, q := iv.Find(Key(key))
		if q != nil && q.stored != nil {
			value = q.stored(value)
			answers[key] = value
		}
		// A valid answer stays unless it clearly has a login, since a tag or an LDAP filter may only look like one.
		if spec.WithoutPassword(value) != value && (loginBeforeHost.MatchString(value) || q == nil || !iv.asked(p, q) || iv.Problem(q) != nil) {
			delete(answers, key)
		}
	}
	return answers
}

// Reset tells of a choice that was dropped and has not been made anew, or is empty.
func (iv *Interview) Reset(key Key) string { return iv.resets[key] }

func (iv *Interview) dropVanished() {
	// In order, because each reset can change what a later question offers.
	for _, p := range slices.Concat(iv.pages, iv.profilePages) {
		for _, q := range p.Questions {
			if iv.Typed(q.Key) == "" || q == nil || !iv.asked(p, q) || !iv.loaded(q.List) || !iv.KindOf(q).Chosen() {
				continue
			}
			options := iv.Options(q)
			var kept, gone []string
			for _, value := range q.values(iv.Typed(q.Key)) {
				if offered(options, value) {
					kept = append(kept, value)
				} else {
					gone = append(gone, value)
				}
			}
			if len(gone) == 0 {
				continue
			}
			iv.put(q.Key, Join(kept))
			iv.resets[q.Key] = "no longer offered, so dropped: " + strings.Join(each(gone, shortID), ", ")
			iv.forget()
		}
	}
}

func (q *Question) values(answer string) []string {
	if q.Kind == Many {
		return Split(answer)
	}
	return []string{answer}
}

// Shown is a question's value as a person reads it beside the label.
func (iv *Interview) Shown(q *Question) string { return iv.describe(q, false) }

// Brief is a question's value as it reads without the label. It is empty if there
// is no value, or only the default of an advanced question.
func (iv *Interview) Brief(q *Question) string {
	if value := iv.Value(q.Key); value == "" || q.Advanced && value == iv.Default(q) {
		return ""
	}
	if q.tell != nil {
		return q.tell(iv, iv.Value(q.Key))
	}
	return fmt.Sprintf(cmp.Or(q.brief, "%s"), iv.describe(q, true))
}

func (iv *Interview) describe(q *Question, brief bool) string {
	value := iv.Value(q.Key)
	if q.Kind == EntryList {
		return strings.Join(each(iv.Entries(q), func(e Entry) string { return fmt.Sprintf("%s (%s)", e.Title(), e.Trait) }), ", ")
	}
	if q.Kind == One {
		for _, option := range iv.Options(q) {
			if option.Value == value && brief {
				return cmp.Or(option.brief, option.Label)
			} else if option.Value == value {
				return option.Label
			}
		}
	}
	return strings.Join(q.values(value), ", ")
}

// shortID cuts an Azure resource's id to its name.
func shortID(value string) string {
	if !spec.IsAzureID(value) {
		return value
	}
	return value[strings.LastIndex(value, "/")+1:]
}
