package plain

import (
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestASummarySaysThatTheConsoleIsNotThereYet(t *testing.T) {
	var out strings.Builder
	err := Summary(&out, flows.Status{Name: "c", Phase: state.PhaseReady, Outputs: provision.Outputs{APIURL: "https://api.example.org"}})
	if err != nil || !strings.Contains(out.String(), "not available yet; check with: shiftwiz status c --refresh") {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
