package aro_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/script"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/internal/teamtest"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	ownNetwork = subscription + "/resourceGroups/rg-c/providers/Microsoft.Network"
	networkAPI = "2025-03-01"
)

// handOff is a world in which another team runs the scripts of the cluster named c.
type handOff struct {
	*world
	az  *teamtest.Az
	dir string
	// printed is all that the scripts have printed, and byTeam has the positions of their writes in the request log.
	printed string
	byTeam  map[int]bool
}

func newHandOff(t *testing.T) *handOff {
	h := &handOff{world: newWorld(t), az: teamtest.NewAz(t), dir: t.TempDir(), byTeam: map[int]bool{}}
	login, arm, graph := sandbox.AzureEndpoints("AzurePublicCloud")
	h.az.SignIn(h.box, teamtest.AzureLogin{TokenURL: login + "/" + sandbox.AzureTenantID + "/oauth2/v2.0/token", ARM: arm, Graph: graph,
		ClientID: sandbox.AzureClientID, Secret: sandbox.AzureClientSecret}, azure.ID(subscription).Name())
	return h
}

func (h *handOff) export() {
	bundle := flowtest.Must(script.Render(flowtest.Must(export.Existing(flowtest.Must(h.Home.Read("c"))))))
	flowtest.Must(bundle.Save(h.dir, false))
}

// try runs a script with a trace, which shows every command with its arguments.
func (h *handOff) try(name string) (string, error) {
	before := len(h.Writes())
	output, err := h.az.Run("-x", filepath.Join(h.dir, name))
	for i, after := before, len(h.Writes()); i < after; i++ {
		h.byTeam[i] = true
	}
	h.printed += output
	return regexp.MustCompile(`(?m)^\++ .*\n`).ReplaceAllString(output, ""), err
}

// team exports the scripts and runs one twice. The second run must change nothing.
func (h *handOff) team(name string) {
	h.Helper()
	h.export()
	var after []string
	for range 2 {
		if output, err := h.try(name); err != nil {
			h.Fatalf("%s: %v\n%s", name, err, output)
		} else if after == nil {
			after = h.Inventory()
		}
	}
	h.Holds(after)
}

// fails checks that a script stops with the phrase, and changes nothing.
func (h *handOff) fails(name, phrase string) {
	h.Helper()
	before := h.Inventory()
	output, err := h.try(name)
	if err == nil {
		h.Errorf("%s succeeded", name)
	}
	h.Mentions(output, phrase)
	h.Holds(before)
}

// secretFile returns the file that the script's last message names, or "".
func (h *handOff) secretFile() string {
	text := string(flowtest.Must(os.ReadFile(filepath.Join(h.dir, "apply.sh"))))
	if match := regexp.MustCompile(`shiftwiz resume c --client-secret-file ([\w.-]+)`).FindStringSubmatch(text); match != nil {
		return filepath.Join(h.dir, match[1])
	}
	return ""
}

func (h *handOff) previewWith(secretFile string) *flows.Preview {
	h.ClientSecretFile = secretFile
	defer func() { h.ClientSecretFile = "" }()
	return flowtest.Must(h.PreviewResume(h.Context(), "c"))
}

// finishApply has the team run apply.sh, and resumes as its last message says.
func (h *handOff) finishApply() {
	h.Helper()
	h.team("apply.sh")
	h.Expect(h.Operate(h.previewWith(h.secretFile())), state.PhaseReady)
}

func (h *handOff) finishDestroy() flows.Status {
	h.Helper()
	h.team("destroy.sh")
	return h.Expect(h.Resume("c"), state.PhaseDestroyed)
}

// ownWrites lists the writes that match the pattern, other than the scripts'.
func (h *handOff) ownWrites(pattern string) (writes []string) {
	for i, write := range h.Writes() {
		if !h.byTeam[i] && regexp.MustCompile(pattern).MatchString(write) {
			writes = append(writes, write)
		}
	}
	return writes
}

// checkSecret checks that the secret is in a private file, in one of the run's secret files, and nowhere else.
func (h *handOff) checkSecret(file string) {
	h.Helper()
	secret := strings.TrimSpace(string(flowtest.Must(os.ReadFile(file))))
	if mode := flowtest.Must(os.Stat(file)).Mode().Perm(); mode != 0o600 || len(secret) < 40 {
		h.Errorf("the file has the mode %v and %d characters", mode, len(secret))
	}
	if stored := h.filesWith(secret); len(stored) != 1 || !strings.Contains(stored[0], "/secrets/client-secret-") {
		h.Errorf("the secret is in %q", stored)
	}
	h.export()
	shown := h.printed + strings.Join(slices.Concat(h.az.Calls()...), " ") +
		string(flowtest.Must(os.ReadFile(filepath.Join(h.dir, "apply.sh")))) +
		string(flowtest.Must(os.ReadFile(filepath.Join(h.dir, "destroy.sh"))))
	if strings.Contains(shown, secret) {
		h.Error("the secret is in a script, its output or a command line")
	}
}

func (h *handOff) runID() string { return flowtest.Must(h.Home.Read("c")).RunID }
