//go:build unix

package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

// forbidden matches what must never show: a marker, a token, a key, a password's hash, and a control character.
var forbidden = regexp.MustCompile(`MARKER|eyJ[\w-]{16}|MII[\w+/]{20}|\$2a\$|[\x00-\x08\x0b-\x1f\x7f\x{80}-\x{9f}]`)

// hostile is a service's text that quotes secrets, clears the screen, sets the title and writes to the clipboard.
const hostile = "\x1b[2J\x1b]0;title\a\x1b]52;c;eA==\a\u009b2J\rIt failed at "

// leakCheck keeps all that commands print, and every secret that the run has had in a file.
type leakCheck struct {
	shell
	printed bytes.Buffer
	secrets []string
	// quoted is what an echo has besides the request.
	quoted string
}

func (w *leakCheck) files(visit func(path string, text []byte)) {
	w.must(fs.WalkDir(os.DirFS(w.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(path, w.read(path))
		}
		return err
	}))
}

// debug runs a command with --debug, and returns all that it prints.
func (w *leakCheck) debug(want exitCode, line string) string {
	w.Helper()
	command := w.command(line + " --debug")
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != int(want) {
		w.Fatalf("%s: %v, want %v:\n%s", line, err, want, output)
	}
	w.printed.Write(output)
	w.files(func(path string, text []byte) {
		if strings.Contains(path, "/secrets/") && filepath.Base(path) != "fingerprints" {
			// An access key's file has its id first.
			words := strings.FieldsFunc(string(text), func(r rune) bool { return r == ' ' || r == '\n' || r == ':' })
			w.secrets = append(w.secrets, words[len(words)-1])
		}
	})
	return string(output)
}

// echoed has one request refused with an error that quotes it, and expects a secret to have been taken out of that.
func (w *leakCheck) echoed(service, action string, want exitCode, line string) {
	w.Helper()
	w.must(w.cloud().AddFault(sandbox.Fault{Kinds: []string{"echo"}, Service: service, Action: action,
		Message: "It failed at " + w.quoted + hostile}))
	if output := w.debug(want, line); !strings.Contains(output, "It failed at") || !strings.Contains(output, "[redacted]") {
		w.Errorf("nothing was redacted from the error of %s:\n%s", action, output)
	}
	w.must(w.cloud().ClearFaults())
}

// failsLate has an install fail with a text that quotes secrets, in a process other than the one that sent them.
func (w *leakCheck) failsLate(apply, secrets string) {
	w.Helper()
	w.must(w.cloud().AddFault(sandbox.Fault{Kinds: []string{"fail-install"}, Times: 1, Message: hostile + secrets}))
	w.debug(exitDone, apply+" --no-wait")
	if output := w.debug(exitFailed, "resume c"); !strings.Contains(output, "It failed at [redacted]") {
		w.Errorf("nothing was redacted from the install's error:\n%s", output)
	}
	w.debug(exitFailed, strings.NewReplacer("apply", "plan", " --yes", "").Replace(apply))
	w.search()
	w.debug(exitDone, "destroy c --yes")
}

func (w *leakCheck) export(formats ...string) {
	w.Helper()
	for _, format := range formats {
		w.debug(exitDone, "export c --format "+format+" --out existing-"+format)
		w.debug(exitDone, "export c --fresh --format "+format)
		w.debug(exitDone, "export -f given/c.yaml --format "+format)
	}
}

// search looks through the output so far, and every file but the user's own, the secrets' and the services'.
func (w *leakCheck) search() {
	w.Helper()
	for _, line := range []string{"status c", "status c -o json", "list", "sandbox requests"} {
		w.debug(exitDone, line)
	}
	look := func(where string, text []byte) {
		for line := range strings.Lines(string(text)) {
			quotes := func(secret string) bool { return strings.Contains(line, secret) }
			if forbidden.MatchString(line) || slices.ContainsFunc(w.secrets, quotes) {
				w.Errorf("%s has: %q", where, line)
			}
		}
	}
	look("the output", w.printed.Bytes())
	w.files(func(path string, text []byte) {
		if !strings.HasPrefix(path, "given/") && !strings.Contains(path, "/secrets/") && !strings.Contains(path, "/cloud/") {
			look(path, text)
		}
	})
	w.printed.Reset()
}

func newLeakCheck(t *testing.T, rest string) *leakCheck {
	t.Parallel()
	w := &leakCheck{shell: newShell(t), secrets: []string{sandbox.SecretAccessKey, sandbox.OCMClientSecret, sandbox.AzureClientSecret}}
	w.write("given/c.yaml", []byte("apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\n"+rest))
	return w
}

func TestNoSecretOfROSAShows(t *testing.T) {
	w := newLeakCheck(t, `product: rosa-hcp
region: us-east-2
roles: {oidc: {type: Unmanaged}}
network:
  subnets: [subnet-0a000000000000001, subnet-0b000000000000001]
  proxy: {http: "http://me:MARKER%26proxy@proxy.example.org:3128"}
identityProviders:
  - {name: local, htpasswd: {users: [{name: made}, {name: given, password: {env: PASSWORD}}]}}
  - {name: github, github: {clientID: abc, clientSecret: {file: github}, organizations: [example]}}
  - {name: ldap, ldap: {url: "ldaps://ldap.example.org/o=a?uid", bindDN: cn=a, bindPassword: {env: BIND}}}
`)
	w.write("given/github", []byte("MARKER-github\n"))
	// The real path, because that takes its credentials from the environment.
	w.serve(sandbox.Options{})
	served, err := sandbox.Env(filepath.Join(w.dir, "state", "sandbox", "cloud"))
	w.must(err)
	w.shell = w.with(served...).with("PASSWORD=MARKER-password-1", `BIND=MARKER<"bind">.`, "AWS_SESSION_TOKEN=MARKER-session")
	const apply = "apply -f given/c.yaml --yes"

	w.echoed("sts", "", exitBadInput, apply)
	w.echoed("sso", "", exitBadInput, apply)
	w.shell = w.with("ROSA_TOKEN=", "OCM_TOKEN=", "RHCS_TOKEN=",
		"RHCS_CLIENT_ID="+sandbox.OCMClientID, "RHCS_CLIENT_SECRET="+sandbox.OCMClientSecret)
	// The service account's secret in a Basic header.
	w.secrets = append(w.secrets, "NhbmRib3gtc2VydmljZS1")
	w.echoed("sso", "", exitBadInput, apply)
	w.echoed("secretsmanager", "CreateSecret", exitFailed, apply)
	w.echoed("ocm", "CreateCluster", exitFailed, apply+" -o json")
	w.echoed("ocm", "CreateIdentityProvider", exitFailed, "resume c")
	w.debug(exitDone, "resume c")
	w.debug(exitDone, "plan -f given/c.yaml -o json")
	w.export("spec", "hcl", "manifests")
	w.debug(exitDone, "export c --format capi")
	w.search()
	w.quoted = "MARKER&proxy"
	w.echoed("ocm", "DeleteCluster", exitFailed, "destroy c --yes --force")
	w.debug(exitDone, "resume c")
	w.search()
}

func TestNoSecretOfOSDShows(t *testing.T) {
	w := newLeakCheck(t, `product: osd
region: us-east-2
aws: {ccs: true}
network:
  subnets: [subnet-0a000000000000001, subnet-0b000000000000001]
  proxy: {https: "http://me:MARKER-proxy@proxy.example.org:3128"}
`)
	const apply = "apply -f given/c.yaml --sandbox --yes"
	w.echoed("ocm", "CreateCluster", exitFailed, apply)
	w.failsLate(apply, "MARKER-proxy")
	w.debug(exitDone, apply)
	w.export("spec", "hcl")
	w.search()
}

func TestNoSecretOfAROShows(t *testing.T) {
	w := newLeakCheck(t, "product: aro\nregion: eastus\nazure: {pullSecret: {file: pull.json}}\n"+
		"ingress: [{name: b, domain: b.example.org, routeSelector: a=b}]\n")
	w.write("given/pull.json", []byte(`{"auths": {"quay.io": {"auth": "TUFSS0VSMARKERcHVsbC1zZWNyZXQ="}, `+
		`"b.example.org": {"auth": "MARKERc2hvcnQ="}}}`))
	const apply = "apply -f given/c.yaml --sandbox --yes"
	w.quoted = sandbox.AzureClientSecret
	w.echoed("login", "Token", exitBadInput, apply)
	w.quoted = ""
	w.echoed("graph", "AddPassword", exitFailed, apply)
	w.echoed("arm", "PutCluster", exitFailed, apply)
	w.failsLate(apply, "MARKERc2hvcnQ= "+w.secrets[len(w.secrets)-1])

	w.debug(exitDone, apply+" --no-wait")
	w.write("given/kubeconfig", []byte(w.run(exitDone, "sandbox kubeconfig c")))
	w.secrets = append(w.secrets, regexp.MustCompile(`token"?: "?([^"\s]+)`).FindStringSubmatch(string(w.read("given/kubeconfig")))[1])
	w.echoed("kube", "ApplyIngressController", exitFailed, "resume c --kubeconfig given/kubeconfig")
	w.debug(exitDone, "resume c")
	w.export("spec", "hcl", "manifests")
	w.search()
}
