package questions_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func withInternal(more ...string) []string {
	return slices.Concat([]string{"ingressProfiles", "2", "ingress[1].name", "internal",
		"ingress[1].domain", "internal.example.org", "ingress[1].routeSelector", "type=internal"}, more)
}

func TestWhatTheIngressPageSays(t *testing.T) {
	const exposed, waits, made, byHand = "would also serve", "resume demo --kubeconfig FILE", "shiftwiz creates: ", "you must create: "
	for _, tc := range []struct {
		name        string
		given       []string
		says, omits []string
	}{
		{name: "nothing to say", omits: []string{exposed, waits, made, byHand}},
		{name: "an exposure", given: withInternal("ingress[0].routeSelector", "*"),
			says: []string{exposed, byHand + "*.internal.example.org"}, omits: []string{waits}},
		{name: "selectors that exclude each other", given: withInternal("ingress[0].routeSelector", "type notin (internal)"),
			omits: []string{exposed}},
		{name: "a selector that is half typed", given: withInternal("ingress[0].routeSelector", "type not"), says: []string{exposed}},
		{name: "a private API alone", given: []string{"api.visibility", "Private"}, omits: []string{waits}},
		{name: "a private API and an additional profile", given: withInternal("api.visibility", "Private"),
			says: []string{"API is private", waits}},
		{name: "a custom domain and a tuned default", given: []string{"aro.domain", "ab.org", "ingress[0].replicas", "3"},
			says: []string{waits, byHand + "api.ab.org, *.apps.ab.org"}},
		{name: "a label", given: []string{"aro.domain", "pay", "ingress[0].replicas", "3"}, omits: []string{waits, byHand}},
		{name: "records in and out of the zone", given: withInternal("aro.domain", "ab.org", "azure.dnsZone", publicZone),
			says: []string{made + "*.internal.example.org\n", byHand + "api.ab.org, *.apps.ab.org\n"}},
		{name: "a private address in a public zone", given: withInternal("azure.dnsZone", publicZone),
			says: []string{"publishes the private addresses of *.internal.example.org"}},
		{name: "a zone that gets nothing", given: []string{"azure.dnsZone", publicZone}, says: []string{"No record goes to example.org"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			iv := onARO(t, azure{}, tc.given...)
			page := iv.Find("api.visibility").Page
			said := ""
			for _, note := range page.Notes() {
				said += note.Text + "\n"
			}
			for _, text := range slices.Concat(tc.says, tc.omits) {
				if want := slices.Contains(tc.says, text); strings.Contains(said, text) != want {
					t.Errorf("%q should show: %t, in:\n%s", text, want, said)
				}
			}
		})
	}
}

func TestRemovingAProfileMovesTheLaterOnesUp(t *testing.T) {
	iv := onARO(t, azure{}, withInternal("ingress[1].replicas", "3")...)
	profiles := iv.Find("ingressProfiles").Editor
	page, err := profiles.Add()
	if err != nil {
		t.Fatal(err)
	}
	page.Asked()[0].Answer("edge")
	profiles.Remove(profiles.Entries()[0].Page)
	profiles.Remove(profiles.Entries()[1].Page)
	want := []spec.Ingress{{Name: "default", Visibility: spec.Public, RouteSelector: "type notin (edge)"},
		{Name: "edge", Visibility: spec.Private, RouteSelector: "type=edge"}}
	reopened := questions.New(questions.Setup{Answers: iv.Answers()})
	if got := reopened.Spec().Ingress; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestOnROSATheDefaultProfileDropsWhatOnlyAROSupports(t *testing.T) {
	iv := interview(t, answers{"ingress[0].routeSelector": "a=b", "azure.dnsZone": publicZone}, nil)
	if ps := iv.Problems(); len(ps) > 0 || iv.Spec().Ingress[0].Customized() {
		t.Errorf("got %+v, with:\n%v", iv.Spec().Ingress, ps)
	}
}

func TestADamagedCountOfProfilesIsLimitedToWhatASpecAllows(t *testing.T) {
	for count, want := range map[string]int{"-1": 1, "x": 1, "99999999999": 100} {
		iv := interview(t, answers{"ingressProfiles": count}, nil)
		if len(iv.Spec().Ingress) != want || slices.ContainsFunc(iv.Problems(), func(p spec.Problem) bool { return p.Path == "ingress" }) {
			t.Errorf("%s gives %d profiles", count, len(iv.Spec().Ingress))
		}
	}
}
