package questions_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/questions/questionstest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func specOf(t *testing.T, text string) spec.Spec {
	t.Helper()
	file, err := spec.Load("c.yaml", strings.NewReader(text), "")
	if err != nil {
		t.Fatal(err)
	}
	return file.Spec
}

func fromSpec(t *testing.T, setup questions.Setup, text string) *questions.Interview {
	t.Helper()
	return (&editor{Interview: questions.FromSpec(setup, specOf(t, text)), t: t}).load().Interview
}

func resets(iv *questions.Interview) (all []string) {
	for _, q := range iv.Questions() {
		if q.Reset() != "" {
			all = append(all, string(q.Key)+": "+q.Reset())
		}
	}
	return all
}

// resolved is a spec with its defaults, and with one spelling for what can be written in several ways.
func resolved(t *testing.T, s spec.Spec) string {
	t.Helper()
	if s = s.WithDefaults(); len(s.Network.Subnets) > 0 || len(s.Network.Zones) > 0 || !spec.On(s.Network.MultiAZ) {
		s.Network.MultiAZ = nil
	}
	slices.SortFunc(s.Ingress, func(a, b spec.Ingress) int { return strings.Compare(a.Name, b.Name) })
	return encoded(t, s)
}

const (
	existingRoles = onAWSIn + `product: rosa-classic
roles:
  existing:
    installerRoleARN: arn:aws:iam::123456789012:role/installer
    supportRoleARN: arn:aws:iam::123456789012:role/support
    workerRoleARN: arn:aws:iam::123456789012:role/worker
    controlPlaneRoleARN: arn:aws:iam::123456789012:role/control
`
	// everyList can be answered from the test catalog.
	everyList = onAWSIn + `product: rosa-hcp
version: "4.19"
tags: {owners: "ann=b"}
aws: {accountID: "123456789012", metadataTokens: Optional}
network: {zones: [us-east-2a, us-east-2b, us-east-2c]}
ingress: [{name: edge, domain: edge.example.org}, {name: default, visibility: Private}]
pools:
  - {name: main, labels: {tier: web}}
  - {name: gpu, machineType: c5.2xlarge, minReplicas: 1, maxReplicas: 4, taints: ["gpu=true:NoSchedule"], zones: [us-east-2b]}
identityProviders:
  - {name: cluster-admin, htpasswd: {users: [{name: root}]}}
  - {name: staff, htpasswd: {users: [{name: ann}, {name: ci, password: {env: CI_PASSWORD}}]}}
  - {name: hub, github: {clientID: abc, clientSecret: {file: from_spec_test.go}, teams: [example/sre]}}
  - name: sso
    openid: {clientID: def, clientSecret: {env: SSO}, issuer: "https://sso.example.org", claims: {email: [mail]},
      extraAuthorizeParameters: {prompt: login}}
groups: {cluster-admins: [ann, root], dedicated-admins: ["cn=ops,dc=example", ci]}
`
)

func specsToStartFrom(t *testing.T) map[string]string {
	t.Helper()
	specs := map[string]string{
		"ROSA with vaults": rosaWithVaults,
		"ARO with vaults":  aroWithVaults,
		"every list":       everyList,
		"every provider":   fullSpec(spec.ROSAClassic.Offering()),
		"two pools":        onAWSIn + "product: rosa-hcp\npools: [{name: a}, {name: b}]",
		"OSD with CCS":     onAWSIn + "product: osd\naws: {ccs: true}\npools: [{name: a}, {name: b}]",
		"OSD in 3 zones":   onAWSIn + "product: osd\nnetwork: {multiAZ: true}",
		"imported":         imported,
		"imported ARO":     importedARO,
		"account roles":    existingRoles,
		"operator roles": existingRoles + "    oidcID: 2abc\n" +
			"    operatorRoles: [{namespace: a, name: b, arn: 'arn:aws:iam::123456789012:role/b'}]",
		"roles for 4.19": "{apiVersion: shiftwiz/v1, kind: RoleConfig, name: pay, product: rosa-classic, " +
			"region: us-east-2, version: '4.19'}",
		"ARO's secrets": inAzure + "ingress: [{name: edge, domain: edge.example.org}]\nazure: {pullSecret: {env: PULL}, " +
			"servicePrincipal: {clientID: " + clientID + ", clientSecret: {env: S}}, dnsZone: {name: example.net, resourceGroup: rg}}",
		"new workers": inAzure + "azure: {workerSubnet: 10.30.8.0/23, controlPlaneSubnet: " + questionstest.Vnet + "/subnets/masters}",
		"new control": inAzure + "azure: {controlPlaneSubnet: 10.30.8.0/23, workerSubnet: " + questionstest.Vnet + "/subnets/bastion}",
		"ARO with a private zone": inAzure + "domain: aro.corp.example.org\n" +
			"azure: {routeTable: egress, preconfiguredNSG: true, dnsZone: {name: corp.example.org, resourceGroup: rg-dns, private: true}}",
	}
	files, _ := filepath.Glob(filepath.Join("..", "..", "assets", "examples", "*.yaml"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		specs[filepath.Base(file)] = string(text)
	}
	if len(files) == 0 {
		t.Fatal("there are no examples")
	}
	return specs
}

func TestStartingFromASpecAndFromItsDraftGivesThatSpec(t *testing.T) {
	for name, text := range specsToStartFrom(t) {
		t.Run(name, func(t *testing.T) {
			iv := fromSpec(t, questions.Setup{Offline: true, DefaultName: "other"}, text)
			want := resolved(t, specOf(t, text))
			if got := resolved(t, iv.Spec()); got != want || resets(iv) != nil {
				t.Errorf("%v\n got %s\nwant %s", resets(iv), got, want)
			}
			if got := resolved(t, offline(iv.Answers()).Spec()); got != want {
				t.Errorf("the draft gives\n%s\nwant\n%s", got, want)
			}
			// Offline, the zones of existing subnets must be typed.
			if ps := iv.Problems(); len(ps) > 0 && (len(ps) > 1 || ps[0].Path != "network.zones") {
				t.Errorf("the problems are %v", ps)
			}
		})
	}
}

func TestOnlineEachValueOfASpecIsKeptOrItsQuestionSaysWhyNot(t *testing.T) {
	for name, text := range specsToStartFrom(t) {
		t.Run(name, func(t *testing.T) {
			iv := fromSpec(t, questions.Setup{DefaultName: "other"}, text)
			got := textsOf(iv.Spec().WithDefaults())
			for path, want := range textsOf(specOf(t, text)) {
				f := spec.FieldAt(anyIndex.ReplaceAllString(path, "[]"))
				// The default profile is listed first, and the service's list of subnets decides the zones.
				decided := strings.HasPrefix(path, "ingress") || slices.Contains([]string{"network.zones", "network.multiAZ"}, path) &&
					iv.Value("networkLayout") == "existing"
				if got[path] == want || len(f.Children()) > 0 || decided {
					continue
				}
				if q := cmp.Or(iv.Owner(path), iv.Find("roleSource")); q.Reset() == "" {
					t.Errorf("%s went from %q to %q without a word", path, want, got[path])
				}
			}
		})
	}
	iv := fromSpec(t, questions.Setup{}, everyList)
	if resets(iv) != nil || len(iv.Problems()) > 0 || iv.Value("administratorName") != "root" {
		t.Errorf("got %v and %v for %v", resets(iv), iv.Problems(), iv.Answers())
	}
}

func TestTheSubnetsOfASpecChooseTheirNetwork(t *testing.T) {
	for key, text := range map[questions.Key]string{
		"vpc": onAWSIn + "product: rosa-hcp\nnetwork: {subnets: [subnet-0c000001], podCIDR: 10.64.0.0/14}\napi: {visibility: Private}",
		"vnet": inAzure + fmt.Sprintf("azure: {controlPlaneSubnet: %[1]s/subnets/masters, workerSubnet: %[1]s/subnets/bastion}",
			questionstest.Vnet),
	} {
		iv := fromSpec(t, questions.Setup{}, text)
		if got := iv.Value(key); got != "vpc-2" && got != questionstest.Vnet || resets(iv) != nil || len(iv.Problems()) > 0 {
			t.Errorf("%s is %q, with %v and %v", key, got, resets(iv), iv.Problems())
		}
	}
}

func TestACopyGetsAnotherNameAndWhatFollowsIt(t *testing.T) {
	setup := questions.Setup{DefaultName: "copy", NameInUse: func(name string) *spec.Problem {
		return map[string]*spec.Problem{"pay": {Message: "exists"}}[name]
	}}
	iv := fromSpec(t, setup, onAWSIn+"product: rosa-hcp\ndomain: pay\nroles: {accountPrefix: shared, operatorPrefix: pay, path: /}")
	if iv.Find(questions.Name).Answer("shop"); !iv.Find("roles.path").Hidden() {
		t.Error("the default IAM path is asked for")
	}
	if s := iv.Spec(); s.Domain != "" || s.Roles.AccountPrefix != "shared" || s.Roles.OperatorPrefix != "shop" || resets(iv) != nil {
		t.Errorf("got %s, with %v", encoded(t, s), resets(iv))
	}
	if s := fromSpec(t, setup, inAzure+"azure: {resourceGroup: rg-pay}").Spec(); s.Name != "copy" || s.Azure.ResourceGroup != "rg-copy" {
		t.Errorf("got %s", encoded(t, s))
	}
}

func TestAProxysPasswordComesFromAFileButNotFromAStoredSpec(t *testing.T) {
	text := onAWSIn + "product: rosa-hcp\nnetwork: {proxy: {http: 'http://b%40b:" + marker + "@proxy.example.org:3128'}}"
	iv := fromSpec(t, questions.Setup{}, text)
	lacksMarker(t, iv)
	proxy := iv.Spec().Network.Proxy.HTTP
	if password, _ := proxy.Password(); password != marker || proxy.Bare() != "http://b%40b@proxy.example.org:3128" {
		t.Errorf("got %s with %q", proxy, password)
	}
	stored := questions.FromSpec(questions.Setup{}, questionstest.Stored(text).Typed)
	if stored.Find("network.proxy.http.password").Problem() == nil {
		t.Errorf("the password is not asked for: %v", stored.Problems())
	}
}

func TestWhatCannotBeCopiedIsReported(t *testing.T) {
	iv := fromSpec(t, questions.Setup{Offline: true}, onAWSIn+"product: osd\ngroups: {cluster-admins: ['eve\\', bob]}")
	if got := resets(iv); len(got) != 1 || !strings.HasSuffix(got[0], "not copied from the spec: groups") {
		t.Errorf("got %v", got)
	}
	iv = fromSpec(t, questions.Setup{}, strings.Replace(everyList, "from_spec_test.go", "gone", 1))
	if ps := iv.Problems(); len(ps) != 1 || iv.Owner(ps[0].Path).Label != "File" {
		t.Errorf("a missing file gives %v", ps)
	}
}

func TestACopyDoesNotReferToTheSecretsThatWereTypedForAnotherRun(t *testing.T) {
	home := state.InDirectory(t.TempDir())
	file, err := home.SaveSecret("pay", "typed", state.NewSecret(marker))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.NewReplacer("from_spec_test.go", "'"+file+"'", "env: CI_PASSWORD", "file: '"+file+"'").Replace(everyList)
	iv := fromSpec(t, questions.Setup{Home: home}, text)
	ps := iv.Problems()
	if len(ps) != 1 || iv.Owner(ps[0].Path).Kind != questions.Secret || strings.Contains(fmt.Sprint(iv.Answers()), file) {
		t.Errorf("the problems are %v, for %v", ps, iv.Answers())
	}
	if got := resets(iv); len(got) != 1 || !strings.HasSuffix(got[0], "users[1].password") {
		t.Errorf("the notices are %v", got)
	}
}

func TestAnExportCanNameASecretsFileThatIsElsewhere(t *testing.T) {
	const key = "identityProviders[1].github.clientSecret.file"
	iv := fromSpec(t, questions.Setup{Offline: true}, strings.Replace(everyList, "from_spec_test.go", "/run/secrets/hub", 1))
	if len(iv.Problems()) > 0 || iv.Answers()[key] != "/run/secrets/hub" {
		t.Errorf("got %v for %v", iv.Problems(), iv.Answers())
	}
	for _, pasted := range []string{marker, "/K9x/" + marker} {
		if iv.Find(key).Answer(pasted); len(iv.Problems()) != 1 || strings.Contains(fmt.Sprint(iv.Answers(), iv.Spec()), marker) {
			t.Errorf("got %v for %v", iv.Problems(), iv.Answers())
		}
	}
}
