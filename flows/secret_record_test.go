package flows

import (
	"fmt"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// secretsOf opens the secrets of a run whose stored spec reads one variable.
func secretsOf(home state.Home, stored bool) *Preview {
	req := Request{Home: home, Typed: spec.Spec{Name: "c", Azure: spec.Azure{PullSecret: spec.Secret{Env: "ROTATING"}}}}
	if stored {
		req.Before.Typed = req.Typed
	}
	return &Preview{Resolved: req.Typed, begin: state.Begin{Operation: state.Apply},
		known: OpenSecrets(req, func(spec.Secret, state.Secret) bool { return false })}
}

func TestNightlyRotationKeepsTheRecordBounded(t *testing.T) {
	home := state.InDirectory(t.TempDir())
	for night := range maxRetired + 5 {
		t.Setenv("ROTATING", fmt.Sprintf("night%03dabcdefghijklmnopqrstuvwxyz", night))
		if err := secretsOf(home, night > 0).retireSecrets(); err != nil {
			t.Fatal(err)
		}
	}
	known := secretsOf(home, true).known
	if count := len(known.record.saved); count != maxRetired+1 {
		t.Errorf("the record has %d fingerprints", count)
	}
	// Only the whole of a retired secret is looked for, so an id of the same shape stays.
	const id = "2abcd3efgh4ijkl5mnop6qrst7uvwx8y"
	if got := known.Quote(id + " night050abcdefghijklmnopqrstuvwxyz"); got != id+" [redacted]" {
		t.Error(got)
	}
}

func TestUnsentSecretOfAStoppedApplyCountsAsChanged(t *testing.T) {
	const key = "azure.pullSecret"
	home := state.InDirectory(t.TempDir())
	stopped := secretsOf(home, false)
	stopped.known.Sending(key, state.NewSecret("new value"), "new mark")
	if err := stopped.saveRecord(false); err != nil {
		t.Fatal(err)
	}
	if known := secretsOf(home, true).known; known.Unchanged(key, "old mark") == nil || known.Unchanged(key, "new mark") != nil {
		t.Errorf("the record has the marks %v", known.record.Marks)
	}
}
