package wizard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// drafts keeps one interview's answers on disk, under a name that is no one else's.
type drafts struct {
	home  state.Home
	taken func(string) bool
	stem  string
	// begun says that there is an answer to keep. name is where it is kept, once saved.
	begun bool
	name  string
	err   error
	// trivial says that the interview has never been past the choice of product.
	trivial bool
	// known spares every frame a look at the disk. It is dropped before a name is relied on.
	known map[string]*spec.Problem
}

func newDrafts(o Options) *drafts {
	d := &drafts{home: o.Home, taken: o.Taken, stem: "my-cluster", known: map[string]*spec.Problem{}}
	if o.Sandbox {
		d.stem = "demo"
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
		problem = &spec.Problem{Message: fmt.Sprintf("a run named %q exists already", name), Fix: "choose another name"}
	case !strings.EqualFold(name, d.name) && slices.Contains(others, strings.ToLower(name)):
		problem = &spec.Problem{
			Message: fmt.Sprintf("a draft named %q exists already", name),
			Fix:     "choose another name, or open that draft from the start screen",
		}
	}
	d.known[name] = problem
	return problem
}

func (d *drafts) freeName() string {
	name := d.stem
	for n := 2; d.inUse(name) != nil; n++ {
		name = fmt.Sprintf("%s-%d", d.stem, n)
	}
	return name
}

func (d *drafts) save(iv *questions.Interview, page string, settled bool) {
	d.begun = true
	name := d.name
	if settled || name == "" {
		name = d.place(iv.Product(), iv.Value(questions.Name))
	}
	d.err = d.home.SaveDraft(state.Draft{Name: name, Product: string(iv.Spec().Product), Page: page, Answers: iv.Answers()})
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
		// One that stays is only offered again.
		_ = d.home.DropDraft(d.name)
	}
}

// place is the wanted name if the draft can have it, or else the one that it has, or else a free one.
func (d *drafts) place(product spec.Product, wanted string) string {
	clear(d.known)
	for _, name := range []string{wanted, d.name} {
		if questions.ValidName(product, name) && d.inUse(name) == nil {
			return name
		}
	}
	return d.freeName()
}
