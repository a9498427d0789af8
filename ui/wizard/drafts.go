package wizard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// drafts saves one interview's answers, under a name that no other draft or run has.
type drafts struct {
	home   state.Home
	taken  func(string) bool
	prefix string
	// begun means that there is an answer to save. name is the draft's name, once it is saved.
	begun bool
	name  string
	err   error
	// trivial says that the interview has never been past the choice of product.
	trivial bool
	// known saves each frame from reading the disk. It is cleared before a name is relied on.
	known map[string]*spec.Problem
}

const nameInUse = "a cluster or RoleConfig named %q already exists"

func newDrafts(o Options) *drafts {
	d := &drafts{home: o.Home, taken: o.Taken, prefix: "my-cluster", known: map[string]*spec.Problem{}}
	if o.Sandbox {
		d.prefix = "demo"
	}
	return d
}

func (d *drafts) inUse(name string) *spec.Problem {
	if problem, ok := d.known[name]; ok {
		return problem
	}
	var problem *spec.Problem
	// A folder that cannot be listed cannot be saved to either, and that is reported.
	others, _ := d.home.DraftNames()
	switch {
	case d.taken != nil && d.taken(name):
		problem = &spec.Problem{Message: fmt.Sprintf(nameInUse, name), Fix: "choose another name"}
	case !strings.EqualFold(name, d.name) && slices.Contains(others, strings.ToLower(name)):
		problem = &spec.Problem{
			Message: fmt.Sprintf("a draft named %q already exists", name),
			Fix:     "choose another name, or open that draft from the start screen",
		}
	}
	d.known[name] = problem
	return problem
}

func (d *drafts) freeName() string {
	name := d.prefix
	for n := 2; d.inUse(name) != nil; n++ {
		name = fmt.Sprintf("%s-%d", d.prefix, n)
	}
	return name
}

func (d *drafts) save(iv *questions.Interview, page string, settled bool) {
	d.begun = true
	name := d.name
	if settled || name == "" {
		name = d.chooseName(iv.Product(), iv.Value(questions.Name))
	}
	d.err = d.home.SaveDraft(state.Draft{Name: name, Product: string(iv.Product()), Page: page, Answers: iv.Answers()})
	if d.err != nil {
		return
	}
	if d.name != "" && !strings.EqualFold(d.name, name) {
		// At worst a copy of the earlier answers stays behind, which loses nothing.
		_ = d.home.DropDraft(d.name)
	}
	d.name = name
	clear(d.known)
}

// discardIfTrivial keeps each failed sign-in from leaving a draft behind.
func (d *drafts) discardIfTrivial() {
	if d.trivial && d.name != "" {
		// A draft that stays is only offered again.
		_ = d.home.DropDraft(d.name)
	}
}

// chooseName returns the wanted name if the draft can have it, or else its current name, or else a free name.
func (d *drafts) chooseName(product spec.Product, wanted string) string {
	clear(d.known)
	for _, name := range []string{wanted, d.name} {
		if questions.ValidName(product, name) && d.inUse(name) == nil {
			return name
		}
	}
	return d.freeName()
}
