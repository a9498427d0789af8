package wizard

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestLeavingBeforeAnyAnswerSavesNothing(t *testing.T) {
	newDriver(t, false).start().press("ctrl+c").hasDrafts().ends(Result{})
}

func TestEveryKeyIsSavedAndADraftReopensWhereItStopped(t *testing.T) {
	d := newDriver(t, false).start().press("enter pay enter enter enter not/valid")
	d.start().sees("Open draft pay", "stopped at Prefixes", "Start from scratch")
	d.press("enter").sees("> not/valid", "not a valid role prefix").press("ctrl+c").ends(Result{Draft: "pay"})
}

func TestTheDraftFollowsTheName(t *testing.T) {
	d := newDriver(t, false).start().press("enter").hasDrafts("my-cluster")
	d.press("pay").hasDrafts("my-cluster").press("ctrl+c").hasDrafts("pay").ends(Result{Draft: "pay"})
}

func TestAnARODraftIsTheSameInAnyLetterCase(t *testing.T) {
	d := newDriver(t, true)
	d.saveDraft(state.Draft{Name: "Other", Page: "group"})
	d.saveDraft(state.Draft{Name: "pay", Page: "cluster", Answers: aro()})
	d.options.Draft = "pay"
	d.start().press("ctrl+u OTHER enter").sees(`a draft named "OTHER" already exists`)
	d.press("ctrl+u PAY ctrl+c").hasDrafts("other", "pay").ends(Result{Draft: "PAY"})
}

func TestADraftNeverTakesANameThatIsInUse(t *testing.T) {
	d := newDriver(t, true)
	d.taken = []string{"live"}
	d.saveDraft(state.Draft{Name: "other", Page: "oidc"})
	d.start().press("enter enter live enter").sees(`RoleConfig named "live" already exists`)
	d.press("ctrl+u other enter").sees(`a draft named "other" already exists`)
	d.press("ctrl+c").hasDrafts("demo", "other").ends(Result{Draft: "demo"})
	if other, err := d.options.Home.Draft("other"); err != nil || other.Page != "oidc" {
		t.Errorf("the other draft is %+v, %v", other, err)
	}
}

func TestGoingBackToTheStartKeepsTheDraftsPage(t *testing.T) {
	d := newDriver(t, false)
	d.saveDraft(state.Draft{Name: "pay", Page: "cluster"})
	d.start().press("enter esc esc").sees("Continue where you left off?").press("ctrl+c").ends(Result{Draft: "pay"})
	d.start().sees("stopped at Product")
}

func TestAFailedSaveIsShownAndNotFatal(t *testing.T) {
	d := newDriver(t, true)
	if err := os.WriteFile(filepath.Join(d.options.Home.Dir(), "drafts"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	d.start().press("enter").sees("Your answers are not saved", "Name and region")
	if d.press("ctrl+c"); d.m.err == nil || d.m.result.Draft != "" {
		t.Errorf("quitting claims %+v, %v", d.m.result, d.m.err)
	}
}

func TestADamagedDraftDoesNotEndTheWizard(t *testing.T) {
	d := newDriver(t, false)
	d.saveDraft(state.Draft{Name: "pay"})
	if err := os.WriteFile(filepath.Join(d.options.Home.Dir(), "drafts", "pay.json"), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	d.start().press("enter").sees("damaged").press("down enter").sees("What do you want to create?")
}

func TestAnUnfinishedRunIsOfferedFirst(t *testing.T) {
	d := newDriver(t, false)
	d.options.Unfinished = []flows.Status{{Name: "pay", Operation: state.Destroy, Phase: state.PhaseInterrupted}}
	d.start().sees("> Start from scratch").press("up").sees("> Resume destroying pay", "interrupted").
		press("enter").ends(Result{Resume: "pay"})
	d.options.Unfinished[0].Operation = state.Apply
	d.start().sees("> Resume creating pay").press("enter").ends(Result{Resume: "pay"})
}

// released is a draft as the release that had only ROSA HCP wrote it.
const released = `{"v":1,"name":"pay","product":"rosa-hcp","page":"%s","answers":{"kind":"Cluster","name":"pay","region":"us-east-2",
"version":"4.19.9","domain":"shop","tags":"team=pay","deleteProtection":"true","roles.accountPrefix":"acct","roles.operatorPrefix":"ops",
"roles.path":"/p/","roles.oidc.type":"Unmanaged",
"networkLayout":"existing","vpc":"vpc-1","network.subnets":"subnet-0a000001,subnet-0b000001",
"network.podCIDR":"10.64.0.0/14","network.serviceCIDR":"172.31.0.0/16","api.visibility":"Public","ingress[0].visibility":"Private",
"pools[0].machineType":"c5.2xlarge",
"scaling":"autoscaling","pools[0].minReplicas":"3","pools[0].maxReplicas":"9","pools[0].diskGiB":"200"}}`

func TestAReleasedDraftOpensWhole(t *testing.T) {
	want := spec.Spec{
		APIVersion: spec.APIVersion, Kind: spec.KindCluster, Product: spec.ROSAHCP, Name: "pay", Region: "us-east-2", Version: "4.19.9",
		Domain: "shop", Tags: map[string]string{"team": "pay"}, DeleteProtection: new(true),
		API: spec.API{Visibility: spec.Public}, Ingress: []spec.Ingress{{Name: "default", Visibility: spec.Private}},
		Roles: spec.Roles{AccountPrefix: "acct", OperatorPrefix: "ops", Path: "/p/", OIDC: spec.OIDC{Type: spec.Unmanaged}},
		Network: spec.Network{
			CIDR: "10.20.0.0/16", PodCIDR: "10.64.0.0/14", ServiceCIDR: "172.31.0.0/16", HostPrefix: new(23),
			Subnets: []string{"subnet-0a000001", "subnet-0b000001"},
		},
		Pools: []spec.Pool{{Name: "workers", MachineType: "c5.2xlarge", MinReplicas: new(3), MaxReplicas: new(9), DiskGiB: new(200)}},
	}
	for step, page := range []string{"product", "cluster", "prefixes", "oidc", "network", "ingress", "workers", "access", "review"} {
		t.Run(page, func(t *testing.T) {
			d := newDriver(t, true)
			d.saveDraft(state.Draft{Name: "pay"})
			if err := os.WriteFile(filepath.Join(d.options.Home.Dir(), "drafts", "pay.json"),
				fmt.Appendf(nil, released, page), 0o600); err != nil {
				t.Fatal(err)
			}
			d.options.Draft = "pay"
			d.start().sees("ROSA HCP", fmt.Sprintf("step %d of 9", step+1)).press(strings.Repeat("enter ", 30))
			if got := d.creates(); !reflect.DeepEqual(got, want.WithDefaults()) {
				t.Errorf("got  %+v\nwant %+v", got, want.WithDefaults())
			}
		})
	}
}

func TestADraftOfAnUnknownProductIsRefused(t *testing.T) {
	d := newDriver(t, true).start().press("a enter enter ctrl+c")
	draft, err := d.options.Home.Draft("demo")
	draft.Product, d.options.Draft = "newer", "demo"
	if err = errors.Join(err, d.options.Home.SaveDraft(draft)); err != nil {
		t.Fatal(err)
	}
	if d.start(); d.m.err == nil || !strings.Contains(d.m.err.Error(), `is for "newer"`) {
		t.Errorf("got %v", d.m.err)
	}
}
