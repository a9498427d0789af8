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

var usualInstall = map[spec.Product]time.Duration{
	spec.ROSAHCP:     10 * time.Minute,
	spec.ROSAClassic: 40 * time.Minute,
	spec.OSD:         40 * time.Minute,
	spec.ARO:         50 * time.Minute,
}

// estimate tells how long a cluster that is installing has to go, or is empty. The sandbox has a speed of its own.
func (m *model) estimate(step provision.Step) string {
	b := &m.board
	usual := usualInstall[spec.Product(b.start.Product)]
	if usual == 0 || m.sandbox() || b.start.Operation != state.Apply || !strings.HasPrefix(step.Detail, "installing") {
		return ""
	}
	created, seen := b.written[step.ID]
	switch left := usual - b.now.Sub(created); {
	case !seen:
		// A resumed run does not tell when the install began.
		return fmt.Sprintf("about %.0f min in all", usual.Minutes())
	case left > 0:
		return fmt.Sprintf("about %.0f min left", math.Ceil(left.Minutes()))
	default:
		return fmt.Sprintf("past the usual %.0f min", usual.Minutes())
	}
}
