package questions_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/questions/questionstest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	specHead = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: pay\n"
	onAWSIn  = specHead + "region: us-east-2\n"
	inAzure  = specHead + "product: aro\nregion: eastus\n"
	imported = onAWSIn + `product: rosa-hcp
network: {subnets: [subnet-0a000001, subnet-0b000001]}
pools: [{name: blue, replicas: 2}, {name: green, replicas: 1, securityGroups: [sg-00000001]}]
roles:
  existing:
    installerRoleARN: arn:aws:iam::123456789012:role/installer
    supportRoleARN: arn:aws:iam::123456789012:role/support
    workerRoleARN: arn:aws:iam::123456789012:role/worker
    oidcID: 2abcdefghijklmnopqrstuvwxyz01234
    operatorPrefix: old
`
	vnet        = "/subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/rg/providers/Microsoft.Network/virtualNetworks/vnet"
	importedARO = inAzure + "tags: {owners: 'ann, bob=b'}\n" +
		"azure: {controlPlaneSubnet: " + vnet + "/subnets/aa, workerSubnet: " + vnet + "/subnets/bb}"
)

// editor answers an edit by the labels that a person reads.
type editor struct {
	*questions.Interview
	t       *testing.T
	run     questions.Stored
	fetched int
}

func editing(t *testing.T, run questions.Stored) *editor {
	return (&editor{Interview: questions.Edit(run), t: t, run: run}).load()
}

func (e *editor) load() *editor {
	for wanted := e.Lists.Wanted(); len(wanted) > 0; wanted = e.Lists.Wanted() {
		for _, request := range wanted {
			e.Lists.Receive(request.Fetch(e.t.Context(), questionstest.Lookup(questionstest.New(), &questionstest.Azure{})))
			e.fetched++
		}
	}
	return e
}

func (e *editor) find(among []*questions.Question, label string) *questions.Question {
	e.t.Helper()
	at := slices.IndexFunc(among, func(q *questions.Question) bool { return q.Label == label })
	if at < 0 {
		e.t.Fatalf("%q is not asked", label)
	}
	return among[at]
}

func (e *editor) entry(name string) (*questions.Question, *questions.Page) {
	e.t.Helper()
	for _, list := range e.Questions() {
		if list.Kind != questions.EntryList {
			continue
		}
		for _, entry := range list.Editor.Entries() {
			if entry.Name == name {
				return list, entry.Page
			}
		}
	}
	e.t.Fatalf("%q is not listed", name)
	return nil, nil
}

func (e *editor) fill(among func() []*questions.Question, pairs []string) {
	e.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		e.find(among(), pair[0]).Answer(pair[1])
	}
}

func (e *editor) set(pairs ...string) { e.fill(e.Questions, pairs) }

func (e *editor) change(name string, pairs ...string) {
	_, page := e.entry(name)
	e.fill(page.Asked, pairs)
}

func (e *editor) add(list string, pairs ...string) {
	page, err := e.find(e.Questions(), list).Editor.Add()
	if err != nil {
		e.t.Fatal(err)
	}
	e.load().fill(page.Asked, pairs)
}

func (e *editor) remove(name string) {
	list, page := e.entry(name)
	list.Editor.Remove(page)
}

func encoded(t *testing.T, s spec.Spec) string {
	t.Helper()
	text, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnEditThatAcceptsEveryAnswerReturnsTheStoredSpec(t *testing.T) {
	specs := map[string]string{"elaborate": questionstest.Elaborate, "imported": imported, "imported ARO": importedARO,
		"ROSA with vaults": rosaWithVaults, "ARO with vaults": aroWithVaults}
	files, _ := filepath.Glob(filepath.Join("..", "..", "assets", "examples", "*.yaml"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		specs[filepath.Base(file)] = string(text)
	}
	if len(files) == 0 {
		t.Fatal("there are no examples")
	}
	for name, text := range specs {
		t.Run(name, func(t *testing.T) {
			e := editing(t, questionstest.Stored(text))
			for _, q := range e.Questions() {
				if q.Kind != questions.Secret {
					q.Answer(q.Value())
				}
			}
			got, err := e.SpecWithSecrets(nil)
			if want := questionstest.Stored(text).Typed; err != nil || !reflect.DeepEqual(got, want) ||
				e.Edited() || len(e.Problems()) > 0 {
				t.Errorf("got %s, %v, %v\nwant %s", encoded(t, got), err, e.Problems(), encoded(t, want))
			}
			if e.load().fetched > 2 {
				t.Errorf("made %d calls, for a sign-in and the versions", e.fetched)
			}
		})
	}
}

func TestAnEditChangesWhatWasAnsweredAndNothingElse(t *testing.T) {
	// Each case replaces parts of the stored spec's text.
	for name, tc := range map[string]struct {
		spec   string
		answer func(*editor)
		want   []string
	}{
		"version and protection": {answer: func(e *editor) { e.set("OpenShift version", "4.20.3", "Delete protection", "true") },
			want: []string{`"4.19"`, "4.20.3\ndeleteProtection: true"}},
		"channel": {answer: func(e *editor) { e.set("Channel", "fast") }, want: []string{`"4.19"`, `"4.19"` + "\nchannel: fast"}},
		"a longer life": {spec: inAzure + "expiresAfter: 3d\n", answer: func(e *editor) { e.set("Expires after", "5d") },
			want: []string{"3d", "5d"}},
		"no expiry": {spec: inAzure + "expiresAfter: 3d\n", answer: func(e *editor) { e.set("Expires after", "") },
			want: []string{"expiresAfter: 3d\n", ""}},
		"outbound IPs": {spec: inAzure + "azure: {outboundIPs: 2}\n", answer: func(e *editor) { e.set("Outbound IPs", "3") },
			want: []string{"outboundIPs: 2", "outboundIPs: 3"}},
		"settings": {spec: onAWSIn + "product: rosa-hcp\naws: {billingAccount: '123456789012'}\n", answer: func(e *editor) {
			e.set("API", "Private", "Billing account", "210987654321", "Tags", "a=b", "Permissions boundary", "arn:aws:iam::aws:policy/b")
		}, want: []string{"'123456789012'}", "'210987654321'}\napi: {visibility: Private}\ntags: {a: b}\n" +
			"roles: {permissionsBoundary: 'arn:aws:iam::aws:policy/b'}"}},
		"a boundary is removed": {spec: onAWSIn + "product: rosa-classic\nroles: {permissionsBoundary: 'arn:aws:iam::aws:policy/b'}\n",
			answer: func(e *editor) { e.set("Permissions boundary", "None") }, want: []string{"'arn:aws:iam::aws:policy/b'", "None"}},
		"a range": {answer: func(e *editor) { e.change("gpu", "Maximum workers", "8") },
			want: []string{"maxReplicas: 4", "maxReplicas: 8"}},
		"a range to a count": {answer: func(e *editor) { e.change("gpu", "Scaling", "fixed") },
			want: []string{"minReplicas: 1, maxReplicas: 4", "replicas: 1"}},
		"a count to a range": {answer: func(e *editor) { e.change("main", "Scaling", "autoscaling") },
			want: []string{"{name: main}", "{name: main, minReplicas: 2, maxReplicas: 4}"}},
		"labels and taints": {answer: func(e *editor) { e.change("gpu", "Labels", "", "Taints", "gpu=true:NoSchedule,,a:NoExecute") },
			want: []string{"labels: {tier: gpu}, taints: [", "taints: [", `NoSchedule"`, `NoSchedule", "a:NoExecute"`}},
		"a pool is removed": {answer: func(e *editor) { e.remove("gpu"); e.change("spare", "Workers", "5") },
			want: []string{"  - {name: gpu", "# ", "replicas: 0", "replicas: 5"}},
		"a pool is added": {answer: func(e *editor) {
			e.add("Pools", "Name", "new", "Machine type", "c5.2xlarge", "Disk in GiB",
				"100")
		}, want: []string{"identityProviders:", "  - {name: new, machineType: c5.2xlarge, replicas: 2, diskGiB: 100}\nidentityProviders:"}},
		"beside implied pools": {spec: onAWSIn + "product: osd\n", answer: func(e *editor) { e.add("Pools", "Name", "new") },
			want: []string{"osd\n", "osd\npools: [{name: workers}, {name: new, replicas: 2}]"}},
		"a profile's setting": {answer: func(e *editor) { e.change("internal", "Replicas", "") }, want: []string{", replicas: 3", ""}},
		"the implied default": {answer: func(e *editor) { e.change("default", "Visibility", "Private") },
			want: []string{"pools:", "  - {name: default, visibility: Private}\npools:"}},
		"a profile is removed": {answer: func(e *editor) { e.remove("internal"); e.remove("default") },
			want: []string{"  - {name: internal", "  - {name: default} # "}},
		"users keep their passwords": {answer: func(e *editor) { e.add("Users", "User name", "eve"); e.remove("admin") },
			want: []string{"{name: admin}, ", "", "CI_PASSWORD}}", "CI_PASSWORD}}, {name: eve}"}},
		"a secret's place": {answer: func(e *editor) { e.change("hub", "Secret source", "env", "Variable", "HUB") },
			want: []string{"{file: /etc/pay/hub}", "{env: HUB}"}},
		"a provider is removed": {answer: func(e *editor) { e.remove("hub") }, want: []string{"  - {name: hub", "# "}},
		"a member with commas": {answer: func(e *editor) { e.set("Dedicated admins", "eve,cn=ops,dc=example", "Cluster admins", "") },
			want: []string{"cluster-admins: [admin], ", "", `["cn=ops,dc=example", ci]`, `[eve, "cn=ops,dc=example"]`}},
		"a proxy keeps its login": {answer: func(e *editor) { e.set("HTTP proxy", "http://other:80", "No proxy for", "") },
			want: []string{"proxy.example.org:3128", "other:80", "noProxy: [.example.org], ", ""}},
		"a proxy loses its login": {answer: func(e *editor) { e.set("HTTP proxy user", "") }, want: []string{"b%40b:hunter2@", ""}},
		"the proxy is removed": {answer: func(e *editor) { e.set("HTTP proxy", "", "No proxy for", "", "Trust bundle", "") },
			want: []string{"network:\n  proxy", "# "}},
		"an imported cluster": {spec: imported,
			answer: func(e *editor) { e.remove("green"); e.remove("blue"); e.add("Identity providers") },
			want: []string{", {name: green, replicas: 1, securityGroups: [sg-00000001]}]",
				"]\nidentityProviders: [{name: htpasswd, htpasswd: {users: [{name: admin}]}}]"}},
		"a provider's settings": {answer: func(e *editor) { e.change("hub", "Client id", "new", "Who may log in", "org/team") },
			want: []string{"clientID: abc", "clientID: new", "organizations: [example]", "teams: [org/team]"}},
		"a DNS zone is added": {spec: inAzure, answer: func(e *editor) { e.set("DNS zone", "example.org", "Zone's group", "rg") },
			want: []string{"eastus\n", "eastus\nazure: {dnsZone: {name: example.org, resourceGroup: rg}}"}},
		"a DNS zone is removed": {spec: fullSpec(spec.ARO.Offering()), answer: func(e *editor) { e.set("DNS zone", "none") },
			want: []string{"dnsZone: {name: example.org, resourceGroup: rg}, ", ""}},
		"a service principal's secret": {spec: fullSpec(spec.ARO.Offering()), answer: func(e *editor) { e.set("Secret source", "env") },
			want: []string{"{env: S}", "{env: ARO_CLIENT_SECRET}"}},
		"a tag with a comma": {spec: importedARO, answer: func(e *editor) { e.set("Tags", "owners=ann, bob=b, env=prod") },
			want: []string{"tags: {", "tags: {env: prod, "}},
	} {
		t.Run(name, func(t *testing.T) {
			if tc.spec == "" {
				tc.spec = questionstest.Elaborate
			}
			e := editing(t, questionstest.Stored(tc.spec))
			tc.answer(e)
			resolved := func(s spec.Spec) string { return encoded(t, s.Inherit(e.run.Resolved).WithDefaults()) }
			want := questionstest.Stored(strings.NewReplacer(tc.want...).Replace(tc.spec)).Typed
			got := e.Spec()
			// An emptied list leaves its section in the encoding, where a file has none.
			if got.Network.Proxy.IsZero() {
				got.Network.Proxy = spec.Proxy{}
			}
			if resolved(got) != resolved(want) || len(e.Problems()) > 0 || !e.Edited() {
				t.Errorf("%v\n got %s\nwant %s", e.Problems(), resolved(got), resolved(want))
			}
			if !reflect.DeepEqual(e.run, questionstest.Stored(tc.spec)) {
				t.Error("the stored run was written to")
			}
		})
	}
}

func labels(asked []*questions.Question) string {
	var all []string
	for _, q := range asked {
		all = append(all, q.Label)
	}
	return strings.Join(all, ", ")
}

func visibleLabels(page *questions.Page) string {
	return labels(slices.DeleteFunc(page.Asked(), (*questions.Question).Hidden))
}

func TestAnEditAsksOnlyForWhatChangesInPlace(t *testing.T) {
	const private = "api: {visibility: Private}\n"
	for _, tc := range []struct{ spec, entry, want string }{
		{questionstest.Elaborate, "gpu", "Scaling, Minimum workers, Maximum workers, Labels, Taints"},
		{questionstest.Elaborate, "hub", "Mapping, Client id, Secret source, Who may log in, Host name, CA file"},
		{questionstest.Elaborate, "internal", "Visibility, Route selector, Namespace selector, Replicas, Certificate secret"},
		{questionstest.Elaborate, "default", "Visibility"},
		{onAWSIn + private + "product: rosa-hcp", "default", ""},
		{onAWSIn + private + "product: rosa-classic", "default", "Route selector"},
		{onAWSIn + private + "product: osd", "default", "Visibility, Route selector"},
		{inAzure, "default", "Route selector, Namespace selector, Replicas, Certificate secret"},
	} {
		e := editing(t, questionstest.Stored(tc.spec))
		_, page := e.entry(tc.entry)
		if got := labels(page.Asked()); got != tc.want {
			t.Errorf("%s of %s is asked for %q, want %q", tc.entry, e.Product(), got, tc.want)
		}
	}
}

func TestAnEditOffersOlderVersionsOnlyToCancelAnUpgrade(t *testing.T) {
	run := questionstest.Stored(onAWSIn + "product: osd")
	run.Resolved.Version = "4.10.1"
	for unfinished, want := range map[bool]string{false: "[4.10.1 4.19.9 4.20.3]", true: "[4.10.1 4.19.9 4.20.3 4.9.59]"} {
		run.Unfinished = unfinished
		e := editing(t, run)
		var offered []string
		for _, option := range e.find(e.Questions(), "OpenShift version").Options() {
			offered = append(offered, option.Value)
		}
		if fmt.Sprint(offered) != want {
			t.Errorf("offers %v, want %s", offered, want)
		}
	}
}

func TestAnEditGivesEachTypedSecretItsOwnFile(t *testing.T) {
	e := editing(t, questionstest.Stored(questionstest.Elaborate))
	e.change("hub", "Secret source", "typed", "Client secret", "first")
	e.change("sso", "Secret source", "typed", "Client secret", "second")
	if e.set("HTTP proxy user", "eve"); len(e.Problems()) != 1 {
		t.Errorf("another user's missing password gives %v", e.Problems())
	}
	e.set("HTTP proxy password", "third")
	s, err := e.SpecWithSecrets(func(_ string, secret state.Secret) (string, error) { return "/" + secret.Reveal(), nil })
	password, _ := s.Network.Proxy.HTTP.Password()
	hub, sso := s.IdentityProviders[1].GitHub.ClientSecret, s.IdentityProviders[2].OpenID.ClientSecret
	if err != nil || hub != (spec.Secret{File: "/first"}) || sso != (spec.Secret{File: "/second"}) || password != "third" {
		t.Errorf("got %v, %v, %q, %v", hub, sso, password, err)
	}
}

func TestAnEditBlamesTheEntryAtFaultAndNotWhatWasWrongBefore(t *testing.T) {
	run := questionstest.Stored(questionstest.Elaborate)
	run.Typed.Pools[2].Name, run.Resolved.Pools[2].Name = "Made_Elsewhere", "Made_Elsewhere"
	e := editing(t, run)
	e.remove("gpu")
	e.change("Made_Elsewhere", "Taints", "a=b:Never")
	problems := e.Problems()
	if len(problems) != 1 {
		t.Fatalf("got %v", problems)
	}
	q := e.Owner(problems[0].Path)
	if entry, _ := q.Entry(); q.Label != "Taints" || entry.Name != "Made_Elsewhere" {
		t.Errorf("%v goes to %s of %s", problems, q.Label, entry.Name)
	}
}
