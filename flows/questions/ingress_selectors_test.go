package questions_test

import (
	"slices"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func routeSelectors(s spec.Spec) (all []string) {
	for _, in := range s.Ingress {
		all = append(all, in.RouteSelector)
	}
	return all
}

func TestOnAROANewProfileGetsRoutesThatTheDefaultOneExcludes(t *testing.T) {
	two := []string{"ingressProfiles", "3", "ingress[1].name", "b", "ingress[1].domain", "b.example.org",
		"ingress[2].name", "a", "ingress[2].domain", "a.example.org"}
	for name, tc := range map[string]struct{ given, want []string }{
		"proposed":     {nil, []string{"type notin (a,b)", "type=b", "type=a"}},
		"typed":        {[]string{"ingress[1].routeSelector", "tier=x"}, []string{"tier notin (x),type notin (a)", "tier=x", "type=a"}},
		"declined":     {[]string{"ingress[0].routeSelector", "*", "ingress[1].routeSelector", "*"}, []string{"", "", "type=a"}},
		"by namespace": {[]string{"ingress[1].namespaceSelector", "team=b"}, []string{"type notin (a)", "", "type=a"}},
	} {
		iv := onARO(t, azure{}, slices.Concat(two, tc.given)...)
		if got := routeSelectors(iv.Spec()); !slices.Equal(got, tc.want) || len(iv.Problems()) > 0 {
			t.Errorf("%s: got %q, with %v", name, got, iv.Problems())
		}
	}
}

func storedARO(profiles ...spec.Ingress) questions.Stored {
	typed := spec.Spec{APIVersion: spec.APIVersion, Kind: spec.KindCluster, Product: spec.ARO, Name: "pay",
		Region: "eastus", Ingress: profiles}
	return questions.Stored{Typed: typed, Resolved: typed.WithDefaults()}
}

func TestAnEditProposesSelectorsOnlyForTheProfilesThatItAdds(t *testing.T) {
	e := editing(t, storedARO(spec.Ingress{Name: "default"},
		spec.Ingress{Name: "old", Domain: "old.example.org", RouteSelector: "type=old"}))
	if e.Edited() {
		t.Errorf("opening it changed the spec to %+v", e.Spec())
	}
	e.add("Ingress profiles", "Name", "new", "Domain", "new.example.org")
	if got := routeSelectors(e.Spec()); !slices.Equal(got, []string{"type notin (new)", "type=old", "type=new"}) {
		t.Errorf("got %q", got)
	}
}

func TestAnEditKeepsADefaultProfileThatAROWouldRevertButCreatesNone(t *testing.T) {
	e := editing(t, storedARO(spec.Ingress{Name: "default", CertificateSecret: "tls"}))
	if e.set("Tags", "a=b"); len(e.Problems()) > 0 {
		t.Error(e.Problems())
	}
	if e.change("default", "Replicas", "1"); len(e.Problems()) != 1 {
		t.Errorf("got %v", e.Problems())
	}
}
