package progress

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const usualUninstall = 10 * time.Minute

// usual returns how long the service usually takes for the work that the step is waiting for, or 0.
func (m *model) usual(step provision.Step) (usual time.Duration) {
	deleting := strings.HasPrefix(step.ID, "cluster/") && (step.Detail == "uninstalling" || step.Detail == "deleting")
	switch start := m.board.start; {
	case start.Operation == state.Apply && strings.HasPrefix(step.Detail, "installing"):
		usual = spec.Product(start.Product).Offering().InstallTime
	case start.Operation == state.Destroy && deleting:
		usual = usualUninstall
	}
	if m.Pace != nil {
		return m.Pace(usual)
	}
	return usual
}

// estimate describes the time left for a cluster's install or uninstall, or returns "".
func (m *model) estimate(step provision.Step) string {
	usual, began := m.usual(step), m.board.written[step.ID]
	if began.IsZero() && m.board.start.Operation == state.Apply {
		began = m.Sent[step.ID]
	}
	switch left := usual - m.board.now.Sub(began); {
	case usual == 0:
		return ""
	case began.IsZero():
		return "about " + roughly(usual) + " in total"
	case left > 0:
		return "about " + roughly(left) + " left"
	default:
		return "past the usual " + roughly(usual)
	}
}

func roughly(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.0f s", math.Ceil(d.Seconds()))
	}
	return fmt.Sprintf("%.0f min", math.Ceil(d.Minutes()))
}
