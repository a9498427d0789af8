//go:build unix

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	longSecret     = "MARKER0123456789abcdefghijMARKER0123456789"
	providersInEnv = `region: us-east-2
identityProviders:
  - {name: local, htpasswd: {users: [{name: given, password: {env: SHORT}}]}}
  - {name: github, github: {clientID: abc, clientSecret: {env: LONG}, organizations: [example]}}
`
)

// quotingProduct is a spec that reads its secrets from variables.
type quotingProduct struct {
	spec string
	// sent and rotated are the variables in two shells, and quoted is what the service says of the first.
	sent, rotated []string
	quoted        string
}

func quotingProducts() map[string]quotingProduct {
	onOCM := func(product string) quotingProduct {
		return quotingProduct{spec: "product: " + product + "\n" + providersInEnv,
			sent: []string{"SHORT=MARKER-password-1", "LONG=" + longSecret}, rotated: []string{"SHORT=Another-password-2", "LONG=another"},
			quoted: "MARKER-password-1, " + longSecret + ", " + longSecret[3:33]}
	}
	return map[string]quotingProduct{"rosa-hcp": onOCM("rosa-hcp"), "rosa-classic": onOCM("rosa-classic"), "osd": onOCM("osd"),
		"aro": {spec: "product: aro\nregion: eastus\nazure: {pullSecret: {env: LONG}}\n",
			sent:    []string{`LONG={"auths": {"quay.io": {"auth": "` + longSecret + `"}}}`},
			rotated: []string{`LONG={"auths": {"quay.io": {"auth": "another"}}}`},
			quoted:  longSecret + ", " + longSecret[3:33]}}
}

// says runs a command whatever its exit code, and expects each text in its output.
func (w *leakCheck) says(variables []string, line string, texts ...string) {
	w.Helper()
	output, _ := w.with(variables...).command(line + " --debug").CombinedOutput()
	w.printed.Write(output)
	for _, text := range texts {
		if !strings.Contains(string(output), text) {
			w.Errorf("with %q, %s does not say %q:\n%s", variables, line, text, output)
		}
	}
}

// quotes has the service quote the secrets in the reply to each later command, which must show the texts.
func (w *leakCheck) quotes(p quotingProduct, variables []string, texts ...string) {
	w.Helper()
	w.must(w.cloud().AddFault(sandbox.Fault{Kinds: []string{"deny"}, Action: "GetCluster", Message: "It failed at " + p.quoted}))
	w.says(variables, "status c --refresh", texts...)
	w.says(variables, "plan -f given/c.yaml --sandbox -o json")
	w.says(variables, "resume c")
	w.says(variables, "logs c")
	w.must(w.cloud().ClearFaults())
	w.search()
}

func (w *leakCheck) failsToDestroy(p quotingProduct, variables []string, texts ...string) {
	w.Helper()
	w.must(w.cloud().AddFault(sandbox.Fault{Kinds: []string{"error"}, Action: "DeleteCluster", Times: 1,
		Message: "It failed at " + p.quoted}))
	w.must(w.cloud().AddFault(sandbox.Fault{Kinds: []string{"deny"}, Action: "DeleteCluster", Message: "It failed at " + p.quoted}))
	w.says(variables, "destroy c --yes", texts...)
	w.must(w.cloud().ClearFaults())
	w.search()
}

func TestLaterCommandsRedactSecretsThatAreSetUnsetOrRotated(t *testing.T) {
	for name, p := range quotingProducts() {
		t.Run(name, func(t *testing.T) {
			w := newLeakCheck(t, p.spec)
			w.must(w.cloud().AddFault(sandbox.Fault{Kinds: []string{"fail-install"}, Times: 1, Message: "It failed at " + p.quoted}))
			w.says(p.sent, "apply -f given/c.yaml --sandbox --yes --no-wait")
			const shown = "It failed at [redacted]"
			shells := [][]string{nil, p.rotated, p.sent}
			for _, variables := range shells {
				w.says(variables, "status c --refresh", shown)
				if name != "aro" {
					w.says(variables, "logs c", shown)
				}
				w.says(variables, "plan -f given/c.yaml --sandbox")
				w.says(variables, "resume c")
				w.quotes(p, variables, shown)
			}
			for _, variables := range shells {
				w.failsToDestroy(p, variables, shown)
			}
			w.debug(exitDone, "resume c")
			w.search()
		})
	}
}

func TestARunWithoutFingerprintsWithholdsWhatItCannotRedact(t *testing.T) {
	for name, p := range quotingProducts() {
		t.Run(name, func(t *testing.T) {
			w := newLeakCheck(t, p.spec)
			w.with(p.sent...).run(exitDone, "apply -f given/c.yaml --sandbox --yes")
			forget := func() { w.must(os.RemoveAll(w.path("state/sandbox/runs/c/secrets/fingerprints"))) }
			withheld := []string{"[withheld", "$LONG", map[bool]string{true: "(request ", false: "(operation "}[name == "aro"]}
			forget()
			w.quotes(p, nil, withheld...)
			w.quotes(p, p.rotated, withheld...)
			w.quotes(p, p.sent, "It failed at [redacted]")
			if name != "aro" {
				w.says(nil, "logs c", "[withheld")
			}

			// One apply with the secrets is enough for every later command.
			w.with(p.sent...).run(exitDone, "apply -f given/c.yaml --sandbox --yes")
			w.quotes(p, nil, "It failed at [redacted]")

			forget()
			w.failsToDestroy(p, nil, withheld...)
			w.failsToDestroy(p, p.rotated, withheld...)
		})
	}
}
