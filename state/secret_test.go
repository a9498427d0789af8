package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

func TestASecretPrintsAsRedacted(t *testing.T) {
	secret := NewSecret("hunter2")
	holder := struct{ Shown, hidden Secret }{secret, secret}
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %s %q %x", holder, holder, holder, secret, secret, secret)
	slog.New(slog.NewTextHandler(&out, nil)).Info("m", "secret", secret, "holder", holder)
	err := json.NewEncoder(&out).Encode(holder)
	if err != nil || strings.Contains(out.String(), "hunter2") || !strings.Contains(out.String(), `{"Shown":"[redacted]"}`) {
		t.Errorf("got %s, %v", &out, err)
	}
}

func TestNoSecretsNameLeavesTheRunsFolder(t *testing.T) {
	home := InDirectory(t.TempDir())
	for _, names := range [][2]string{{"..", "a"}, {"run", "../journal.jsonl"}, {"run", ""}} {
		if path, err := home.SaveSecret(names[0], names[1], NewSecret("x")); err == nil {
			t.Errorf("%v went to %s", names, path)
		}
	}
}
