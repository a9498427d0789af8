package questions

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func (e *edit) ingressPage(iv *Interview) *Page {
	r := &roster{
		section: "ingress", item: "profile", fresh: e.newProfile,
		empty: func(s *spec.Spec) { s.Ingress = nil },
		entries: func(s spec.Spec) []Entry {
			return each(s.Ingress, func(in spec.Ingress) Entry { return Profile{Ingress: in}.entry() })
		},
	}
	for _, in := range e.now.Ingress {
		r.enrol(iv, func(at Key) *member { return e.storedProfile(at, in) })
	}
	return &Page{
		ID: ingressID, Name: "Ingress", Title: "Ingress profiles", fixed: e.fixedAt("api"),
		Questions: []*Question{r.question("Ingress profiles", "Each is a router with an address of its own.")},
		notes: func(iv *Interview) []Note {
			s := iv.amended()
			notes := selectorNotes(s)
			if r.differs(iv) && (len(kubeconfigNotes(s, s.Ingress)) > 0 || len(kubeconfigNotes(s, e.now.Ingress)) > 0) {
				notes = append(notes, Note{Text: "Without --kubeconfig, a change that needs the cluster's own API waits for: shiftwiz resume " +
					spec.ShellWord(s.Name) + " --kubeconfig FILE"})
			}
			if why := e.defaultStays(); why != "" {
				notes = append(notes, Note{Text: "The default profile's visibility is fixed: " + why + "."})
			}
			return notes
		},
	}
}

// defaultStays says why the default profile's visibility cannot change, or is empty.
func (e *edit) defaultStays() string {
	needsPublic := func(v spec.Visibility) bool {
		s := e.now
		s.Ingress = []spec.Ingress{{Name: spec.DefaultIngress, Visibility: v}}
		return s.NeedsPublicSubnets()
	}
	switch {
	case e.now.Offering().OnAzure():
		return "ARO's own DNS would not follow a new address"
	case needsPublic(spec.Public) != needsPublic(spec.Private):
		return "behind a private API it decides which subnets the cluster has, and those cannot change"
	default:
		return ""
	}
}

func lastProfile(s *spec.Spec) *spec.Ingress { return last(s.Ingress) }

func (e *edit) profileMember(in spec.Ingress, fixed []Fact, asked []*Question) *member {
	return &member{
		page: &Page{
			ID: ingressID, Name: "Ingress", Title: "Ingress profile", fixed: fixed, Questions: asked,
			notes: func(iv *Interview) []Note { return selectorNotes(iv.amended()) },
		},
		put:       func(s *spec.Spec) { s.Ingress = append(s.Ingress, clone(in)) },
		permanent: in.Name == spec.DefaultIngress,
	}
}

func (e *edit) newProfile(at Key) *member {
	f := profileQuestions(at, lastProfile, func(*Interview) string { return e.now.Azure.DNSZone.Name })
	f.proposeOwnRoutes()
	m := e.profileMember(spec.Ingress{}, nil, f.all())
	m.page.notes = func(iv *Interview) []Note {
		s := iv.amended()
		if iv.Value(f.domain.Key) == "" || iv.Problem(f.domain) != nil {
			return selectorNotes(s)
		}
		return append(selectorNotes(s), recordNotes(s, "*."+iv.Value(f.domain.Key))...)
	}
	return m
}

func (e *edit) storedProfile(at Key, in spec.Ingress) *member {
	f := profileQuestions(at, lastProfile, nil)
	fixed, standard := spec.Ingress{Name: in.Name, Domain: in.Domain}, in.Name == spec.DefaultIngress
	if standard && e.now.Offering().OnAzure() && in.RouteSelector == "" {
		f.routes.fallback = func(iv *Interview) string { return excluding(e.addedSelectors(iv)) }
	}
	f.visibility.Help = "Another one gives it a new address, and it is down until DNS follows."
	if standard {
		f.routes.Help = defaultRoutesHelp
	}
	asked := []*Question{
		keeping(string(in.Visibility), f.visibility), holding(in.RouteSelector, f.routes), holding(in.NamespaceSelector, f.namespaces),
		holding(counted(in.Replicas), f.replicas), holding(in.CertificateSecret, f.certificate),
	}
	switch {
	case standard && e.now.Offering().Hosted:
		asked = []*Question{f.visibility}
	case standard && e.now.Offering().OnAWS():
		asked = []*Question{f.visibility, f.routes}
	}
	if standard && e.defaultStays() != "" {
		fixed.Visibility, asked = in.Visibility, slices.Delete(asked, 0, 1)
	}
	return e.profileMember(in, facts(fixed), asked)
}
