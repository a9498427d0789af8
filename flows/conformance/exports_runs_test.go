//go:build conformance

package conformance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/teamtest"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// exportedRuns each use their own sandbox.
var exportedRuns = []func(*testing.T, *exportSet){
	exportHCPExamples, exportClassicExamples, exportRichHCP, exportRichClassic, exportHCPWithKeys, exportOnExistingRoles,
	exportBareAccount, exportGovCloud, exportOSD, exportAROExamples, exportRichARO, exportVaults,
}

// rosaSandbox also reaches the Kubernetes API of its clusters.
type rosaSandbox struct {
	product
	box *sandbox.Sandbox
}

func startROSA(t *testing.T, bare bool) rosaSandbox {
	s := startAzure(t, "instant", bare)
	clouds := ocmflow.Clouds{
		AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, s.Transport()),
		OCM: ocm.Access{URL: sandbox.OCMURL, TokenURL: sandbox.OCMTokenURL, Tokens: []string{sandbox.OCMToken},
			Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: s.Transport()},
		GovOCM: govAccess(s.Sandbox), Kube: kube.Access{Dial: s.Dial, Roots: s.Roots()}}
	return rosaSandbox{newProduct(t, spec.CloudAWS, ocmflow.New(func() (ocmflow.Clouds, error) { return clouds, nil }, noLog)), s.Sandbox}
}

// loggedIn applies a spec until it waits for a kubeconfig, and returns a product that has the kubeconfig.
func (s rosaSandbox) loggedIn(name, yaml string) product {
	s.applyWaiting(yaml)
	text, err := s.box.Kubeconfig(name)
	must(s.t, err)
	runner := *s.runner
	runner.Kubeconfig = writeFile(s.t, s.t.TempDir(), "kubeconfig", string(text))
	return product{t: s.t, runner: &runner}
}

// withFiles fills in the secrets and certificates of a spec.
func withFiles(t *testing.T, yaml string) string {
	dir := t.TempDir()
	return strings.NewReplacer(
		"SECRET", "{file: "+string(encoded(t, writeFile(t, dir, "secret", "The-first-secret-1")))+"}",
		"AUTHORITY", string(encoded(t, writeFile(t, dir, "ca.pem", newAuthority(t)))),
	).Replace(yaml)
}

func specOf(kind, name, product, region string) string {
	return fmt.Sprintf("apiVersion: shiftwiz/v1\nkind: %s\nname: %s\nproduct: %s\nregion: %s\n", kind, name, product, region)
}

func exportHCPExamples(t *testing.T, set *exportSet) {
	s := startROSA(t, false)
	for _, title := range []string{"rosa-hcp", "rosa-role-config", "rosa-hcp-role-ref"} {
		set.apply(title, s.product, example(t, title))
	}
	s.team = teamtest.New(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey,
		roundTripper(func(r *http.Request) (*http.Response, error) { return served(s.box, r), nil })).Act
	set.apply("rosa-hcp-manual-iam", s.product, example(t, "rosa-hcp-manual-iam"))
	set.apply("hcp-existing-account-roles", s.product,
		specOf("Cluster", "second", "rosa-hcp", "us-east-2")+"roles: {accountPrefix: demo}\npools: [{name: main}, {name: worker}]\n")
	set.apply("hcp-short-name", s.product, specOf("RoleConfig", "qa", "rosa-hcp", "us-east-2")+"roles: {oidc: {type: Unmanaged}}\n")
}

func exportClassicExamples(t *testing.T, set *exportSet) {
	s := startROSA(t, false)
	set.apply("rosa-classic-private", s.product, example(t, "rosa-classic-private"))
	set.apply("classic-existing-account-roles", s.product,
		specOf("Cluster", "second", "rosa-classic", "us-east-2")+"roles: {accountPrefix: ManagedOpenShift}\n")
	set.apply("classic-role-config", s.product,
		specOf("RoleConfig", "classic-roles", "rosa-classic", "us-east-2")+"roles: {path: /teams/, oidc: {type: Unmanaged}}\n")
	set.apply("classic-role-ref", s.product, specOf("Cluster", "third", "rosa-classic", "us-east-2")+"roles: {ref: classic-roles}\n")
}

func exportRichHCP(t *testing.T, set *exportSet) {
	s := startROSA(t, false)
	client := iam.New(iam.Options{Region: "us-east-2", BaseEndpoint: new(serve(t, s.box)), HTTPClient: &http.Client{Transport: loopback(t)},
		Credentials: credentials.NewStaticCredentialsProvider(sandbox.AccessKeyID, sandbox.SecretAccessKey, "")})
	boundary, err := client.CreatePolicy(t.Context(),
		&iam.CreatePolicyInput{PolicyName: new("boundary"), PolicyDocument: new(earlierDocument)})
	must(t, err)
	yaml := withFiles(t, fmt.Sprintf(hcpInThreeZones, *boundary.Policy.Arn)+everyProvider)
	set.apply("hcp-three-zones", s.loggedIn("wide", yaml), yaml)
	set.imported("hcp-three-zones", s.product, "wide")
	set.apply("hcp-every-setting", s.product,
		withFiles(t, strings.Replace(everySetting, "network:\n", "network:\n"+proxyWithPassword, 1)+sparePool))
}

func exportRichClassic(t *testing.T, set *exportSet) {
	s := startROSA(t, false)
	key := sandboxKey(t, s.box)
	authority := writeFile(t, t.TempDir(), "ca.pem", newAuthority(t))
	yaml := fmt.Sprintf(everyClassicSetting, key.arn, authority) + sparePool + withFiles(t, everyProvider)
	s.applyWaiting(yaml)
	key.grant(classicGrants)
	set.apply("classic-every-setting", s.product, yaml)
	set.apply("classic-three-zones", s.loggedIn("wide", classicInThreeZones), classicInThreeZones)
	set.imported("classic-three-zones", s.product, "wide")
}

func exportHCPWithKeys(t *testing.T, set *exportSet) {
	s := startROSA(t, false)
	key := sandboxKey(t, s.box)
	yaml := example(t, "rosa-hcp") + fmt.Sprintf("fips: true\naws: {kmsKeyARN: %q, etcdKMSKeyARN: %[1]q}\n", key.arn)
	s.applyWaiting(yaml)
	key.grant(hcpGrants)
	set.apply("hcp-keys", s.product, yaml)
}

func exportOnExistingRoles(t *testing.T, set *exportSet) {
	s := startROSA(t, false)
	issuer := func(name, product string) string {
		return s.run(s.plan(specOf("RoleConfig", name, product, "us-east-2")), state.PhaseReady).Outputs.OIDCID
	}
	hcp, classic := issuer("demo", "rosa-hcp"), issuer("old", "rosa-classic")
	set.apply("hcp-existing-roles", s.product, specOf("Cluster", "first", "rosa-hcp", "us-east-2")+fmt.Sprintf(existingHCPRoles, hcp))
	set.apply("classic-existing-roles", s.product,
		specOf("Cluster", "second", "rosa-classic", "us-east-2")+fmt.Sprintf(existingClassicRoles, classic))
	set.apply("hcp-existing-issuer", s.product,
		specOf("Cluster", "third", "rosa-hcp", "us-east-2")+fmt.Sprintf("roles: {oidc: {id: %q}}\n", hcp))
}

func exportBareAccount(t *testing.T, set *exportSet) {
	set.apply("hcp-bare-account", startROSA(t, true).product,
		specOf("Cluster", "bare", "rosa-hcp", "us-east-1")+"api: {visibility: Private}\n")
}

func exportGovCloud(t *testing.T, set *exportSet) {
	set.apply("classic-govcloud", startROSA(t, false).product, classicInGovCloud)
}

func exportOSD(t *testing.T, set *exportSet) {
	s := startROSA(t, false)
	set.apply("osd", s.product, example(t, "osd"))
	set.apply("osd-ccs", s.product, ccsCluster)
	yaml := withFiles(t, osdWithEverySetting+everyProvider)
	set.apply("osd-every-setting", s.loggedIn("dedicated", yaml), yaml)
	set.imported("osd", s.product, "my-cluster")
	set.imported("osd-every-setting", s.product, "dedicated")
}

func exportAROExamples(t *testing.T, set *exportSet) {
	box := startAzure(t, "instant", false)
	shiftwiz := box.newARO(box.Transport())
	for _, title := range []string{"aro", "aro-two-ingresses", "aro-private"} {
		set.apply(title, shiftwiz, example(t, title))
	}
	set.imported("aro-private", shiftwiz, "aro-gov")
}

func exportRichARO(t *testing.T, set *exportSet) {
	box, dir := startAzure(t, "instant", false), t.TempDir()
	shiftwiz, app := box.newARO(box.Transport()), box.addToDirectory("/applications", `{"displayName": "rare"}`)
	box.addToDirectory("/servicePrincipals", `{"appId": "`+app.AppID+`"}`)
	created := box.addToDirectory("/applications/"+app.ID+"/addPassword", `{"passwordCredential": {"displayName": "rare"}}`)
	writeFile(t, dir, "client-secret", created.SecretText)
	writeFile(t, dir, "pull-secret", `{"auths": {"registry.example.org": {"auth": "YTpi"}}}`)
	set.apply("aro-own-principal", shiftwiz, strings.NewReplacer("$DIR", dir, "$CLIENT", app.AppID).Replace(uncommonSettings))
	set.apply("aro-existing-subnets", shiftwiz, aroInExistingSubnets)
	set.apply("aro-route-table", shiftwiz, aroWithARouteTable)
	set.apply("aro-mixed-subnets", shiftwiz, aroInMixedSubnets)
	set.apply("aro-existing-route-table", shiftwiz, aroWithExistingRouteTable)
}
