package reliability

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// userFiles are two secrets that are valid passwords, and two certificates.
type userFiles struct{ secrets, certificates [2]spec.Path }

func saveUserFiles(t *testing.T) (files userFiles) {
	save := func(text []byte) spec.Path {
		path := filepath.Join(t.TempDir(), "file")
		flowtest.Must(0, os.WriteFile(path, text, 0o600))
		return spec.Path(path)
	}
	for i, secret := range []string{"The-first-secret-1", "The-second-secret-2"} {
		public, private, err := ed25519.GenerateKey(nil)
		template := flowtest.Must(&x509.Certificate{SerialNumber: big.NewInt(1), IsCA: true, BasicConstraintsValid: true}, err)
		certificate := flowtest.Must(x509.CreateCertificate(rand.Reader, template, template, public, private))
		files.secrets[i] = save([]byte(secret))
		files.certificates[i] = save(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	}
	return files
}

func (u userFiles) parse(text string) spec.Spec {
	return parse(strings.NewReplacer("SECRET1", "{file: "+string(u.secrets[0])+"}", "SECRET2", "{file: "+string(u.secrets[1])+"}",
		"CERTS1", string(u.certificates[0]), "CERTS2", string(u.certificates[1])).Replace(text))
}

// change is one broad edit, with creates, updates and deletes together.
type change struct {
	name          string
	before, after spec.Spec
}

const (
	inOneZone = "subnets: [subnet-0a000000000000001, subnet-0b000000000000001]"

	managedBefore = `
region: us-east-2
deleteProtection: false
network:
  ` + inOneZone + `
  proxy: {http: "http://me:first@proxy.example.org:3128", noProxy: [old.example.org, same.example.org]}
pools:
  - {name: base, machineType: m5.xlarge, replicas: 2, labels: {old: x}}
  - {name: stays, machineType: m5.xlarge, replicas: 2, taints: ["old=x:NoSchedule"]}
  - {name: goes, machineType: m5.xlarge, replicas: 1}
identityProviders:
  - {name: local, htpasswd: {users: [{name: stays, password: SECRET1}, {name: goes}]}}
  - {name: hub, github: {clientID: a, clientSecret: SECRET1, organizations: [acme], hostname: git.example.org, caFile: CERTS1}}
  - {name: goes, ldap: {url: "ldap://ldap.example.org/dc=example"}}
groups: {dedicated-admins: [stays, goes]}
ingress:
  - {name: stays, visibility: Private, domain: stays.example.org, routeSelector: type=a}
  - {name: goes, visibility: Public, domain: goes.example.org}
  - {name: default, visibility: Public}
`
	managedAfter = `
region: us-east-2
deleteProtection: true
network:
  ` + inOneZone + `
  proxy:
    http: "http://me:second@proxy.example.org:3128"
    https: "http://tls.example.org"
    noProxy: [new.example.org, same.example.org]
    trustBundleFile: CERTS2
pools:
  - {name: base, machineType: m5.xlarge, replicas: 3, labels: {new: x}}
  - {name: stays, machineType: m5.xlarge, minReplicas: 1, maxReplicas: 4, taints: ["new=x:NoExecute"]}
  - {name: comes, machineType: m5.2xlarge, replicas: 1, labels: {new: x}}
identityProviders:
  - {name: local, htpasswd: {users: [{name: stays, password: SECRET2}, {name: comes}]}}
  - {name: hub, github: {clientID: b, clientSecret: SECRET2, teams: [acme/sre]}}
  - {name: comes, openid: {clientID: a, clientSecret: SECRET1, issuer: "https://sso.example.org", claims: {email: [email]}}}
groups: {dedicated-admins: [stays], cluster-admins: [comes]}
ingress:
  - {name: stays, visibility: Public, domain: stays.example.org, replicas: 3}
  - {name: comes, visibility: Private, domain: comes.example.org}
  - {name: default, visibility: Private`

	aroInAZone = "product: aro\nregion: eastus\nazure: {dnsZone: {name: example.org, resourceGroup: rg-dns}}\n"
)

func roleConfigOf(rest string) spec.Spec {
	const head = "apiVersion: shiftwiz/v1\nkind: RoleConfig\nname: c\nregion: us-east-2\n"
	return flowtest.Must(spec.Load("c.yaml", strings.NewReader(head+rest), "")).Spec
}

func (u userFiles) changes() []change {
	managed := func(name, product, selector string) change {
		return change{name, u.parse(product + managedBefore), u.parse(product + managedAfter + selector + "}")}
	}
	upgrade := func(product string) change {
		const rest = "\nregion: us-east-2\nnetwork: {" + inOneZone + "}\ningress: [{name: default, visibility: Public}]\n" +
			"pools: [{name: base, machineType: m5.xlarge, replicas: 2}]\nversion: "
		head := "product: " + product + rest
		return change{product + "-upgrade", parse(head + "4.19.18"), parse(head + "4.20.10")}
	}
	const plainARO = "product: aro\nregion: eastus\ningress: [{name: default, visibility: Public}]\n"
	settings := func(visibility, boundary, team string) spec.Spec {
		return parse("product: rosa-hcp\nregion: us-east-2\nversion: 4.19.18\n" +
			"pools: [{name: base, machineType: m5.xlarge, replicas: 2}]\n" +
			"api: {visibility: " + visibility + "}\ningress: [{name: default, visibility: " + visibility + "}]\n" +
			"roles: {permissionsBoundary: " + boundary + "}\ntags: {" + team + ": x}")
	}
	const ownIssuer = "product: rosa-classic\nroles: {oidc: {type: Unmanaged}}\n"
	return []change{
		managed("rosa-hcp", "product: rosa-hcp", ""),
		managed("rosa-classic", "product: rosa-classic", ", routeSelector: type notin (internal)"),
		managed("osd", "product: osd\naws: {ccs: true}", ", routeSelector: type notin (internal)"),
		{"aro", u.parse(aroInAZone + `tags: {old: x, team: a}
ingress:
  - {name: default, visibility: Public, namespaceSelector: zone=old}
  - {name: stays, visibility: Private, domain: stays.example.org, routeSelector: type=a}
  - {name: goes, visibility: Public, domain: goes.example.org}`), u.parse(aroInAZone + `tags: {new: x, team: b}
ingress:
  - {name: default, visibility: Public, routeSelector: type notin (a)}
  - {name: stays, visibility: Public, domain: stays.example.org, replicas: 3}
  - {name: comes, visibility: Private, domain: comes.example.org}`)},
		{"aro-network", u.parse(plainARO + "azure: {routeTable: first}"),
			u.parse(plainARO + "azure: {routeTable: second}\nnetwork: {cidr: 10.0.0.0/15}")},
		upgrade("rosa-hcp"),
		upgrade("rosa-classic"),
		{"rosa-hcp-settings", settings("Public", spec.NoBoundary, "old"), settings("Private", administratorAccess, "new")},
		{"rosa-hcp-expiry", settings("Public", spec.NoBoundary, "a"), flowtest.Expiring(settings("Public", spec.NoBoundary, "a"), "3d")},
		{"role-config", roleConfigOf(ownIssuer + "tags: {old: x, team: a}"), roleConfigOf(ownIssuer + "tags: {new: x, team: b}")},
	}
}

// useKubeconfig makes later commands use the kubeconfig that applyNew saved, if there is one.
func (w *world) useKubeconfig() {
	path := filepath.Join(w.dir, "kubeconfig")
	if _, err := os.Stat(path); err == nil {
		w.Kubeconfig = path
	}
}

// applyNew applies a new run, and supplies the kubeconfig that ROSA and OSD need from the user. It returns the cluster's id.
func (w *world) applyNew(s spec.Spec) string {
	w.Helper()
	status := w.Apply(s)
	if s.Kind == spec.KindCluster && s.Product != spec.ARO && status.Outputs.ClusterID != "" {
		flowtest.Must(0, os.WriteFile(filepath.Join(w.dir, "kubeconfig"), flowtest.Must(w.box.Kubeconfig(s.Name)), 0o600))
		w.useKubeconfig()
	}
	if status.Phase == state.PhaseWaiting {
		status = w.Resume(s.Name)
	}
	return w.Expect(status, state.PhaseReady).Outputs.ClusterID
}
