package wizard

import (
	"fmt"
	"reflect"
	"strconv"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// profiles are the answers for that many private ones beside the default: team-1, team-2 and so on.
func profiles(n int) []string {
	pairs := []string{"ingressProfiles", strconv.Itoa(n + 1)}
	for i := 1; i <= n; i++ {
		at, name := fmt.Sprintf("ingress[%d].", i), fmt.Sprint("team-", i)
		pairs = append(pairs, at+"name", name, at+"domain", name+".example.org", at+"routeSelector", fmt.Sprint("team=", i))
	}
	return pairs
}

// toProfiles moves from the top of ARO's ingress page to the list.
const toProfiles = "enter enter "

func TestAProfileIsAddedAndTheWarningFollowsTheTyping(t *testing.T) {
	const exposed = "The public profile default would also serve routes of the private profile"
	d := newDriver(t, true).startAt("ingress", aro()).press("enter down enter a enter").sees("is missing")
	d.press("internal").sees("Ingress profile internal", "type=internal", "shiftwiz creates: *.internal.example.org").lacks(exposed)
	d.press("enter enter enter type=internal enter enter 0 enter").sees("0 is out of range")
	d.press("backspace 3 enter").sees("> Continue", "routes type notin (internal)")
	d.press("up up up enter").sees("Ingress profile default").lacks("Domain").lacks("Name ")
	d.press("enter *").sees(exposed)
	d.press("backspace type!=internal").lacks(exposed).press("esc").sees("> default")
	d.press("pgdown down enter").sees("Control plane and workers")
	d.press("enter enter enter enter enter enter")
	want := []spec.Ingress{
		{Name: "default", Visibility: spec.Public, RouteSelector: "type!=internal"},
		{Name: "internal", Visibility: spec.Private, Domain: "internal.example.org", RouteSelector: "type=internal", Replicas: new(3)},
	}
	if got := d.creates().Ingress; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestOnROSATheDefaultProfileHasOnlyAVisibility(t *testing.T) {
	d := newDriver(t, true).startAt("ingress", nil).press("enter up up enter ctrl+a").sees("supports only a visibility").lacks("selector")
	d.press("down enter").sees("default  Private").press("a").sees("ROSA does not provide a kubeconfig", "--kubeconfig FILE")
}

func TestRemovingNeedsAYesAndKeepsTheDefault(t *testing.T) {
	d := newDriver(t, true).startAt("ingress", aro(profiles(2)...)).press(toProfiles + "up up up d").sees("Remove team-1?")
	d.press("enter").sees("> team-1").press("d y").lacks("team-1").sees("> team-2", "routes team=2")
	d.press("up d y").sees("> default").press("a").lacks("team-2.example.org")
}

func TestAnUntouchedProfileIsDroppedAndAHalfTypedOneIsKept(t *testing.T) {
	d := newDriver(t, true).startAt("ingress", aro()).press(toProfiles + "a esc").lacks("unnamed")
	d.press("a edge esc").sees("> edge", "Domain: is missing").press("esc").sees("Virtual network")
	d.press("enter enter ctrl+c").start().press(toProfiles+"enter").sees("Ingress profile edge", "┃ Domain", "is missing")
}

func TestTheListScrollsAndHasALimit(t *testing.T) {
	d := newDriver(t, true).startAt("ingress", aro(profiles(99)...)).press(toProfiles).sees("default", "of 100", "> Continue")
	d.press("up up").sees("> team-99", "to 100 of 100", "records that you must create").press("a").sees("at most 100")
}

func TestTheReviewOpensTheListAtAProfile(t *testing.T) {
	d := newDriver(t, true).startAt(reviewPage, with(profiles(2))).press(toNetwork + "down right right right")
	d.press("enter").sees("> team-2").press("enter -b enter").sees("┃ Visibility").press("esc a edge enter enter edge.example.org esc")
	d.press("pgdown down enter").sees("Private team-2-b ingress", "Private edge ingress: edge.example.org", "Press enter to create")
}

func TestAPreflightProblemLeadsToItsProfile(t *testing.T) {
	d := newDriver(t, true)
	d.problems = func(s spec.Spec) (ps spec.Problems) {
		if s.Ingress[2].Domain == "team-2.example.org" {
			ps.Add("ingress[2].domain", "has a record already", "choose another")
		}
		return ps
	}
	d.startAt(reviewPage, aro(profiles(3)...)).sees("Domain of ingress team-2: has a record already")
	d.press("enter").sees("Ingress profile team-2", "┃ Domain", "has a record already")
	if got := d.press("ctrl+u two.example.org enter enter").creates().Ingress[2].Domain; got != "two.example.org" {
		t.Errorf("the domain is %s", got)
	}
}
