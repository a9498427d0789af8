package reliability

import (
	"slices"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

var trailing = sandbox.Fault{Kinds: []string{"stale", "lag"}}

// The next command comes a second after the kill, and its reads do not show the last ten.
func TestACommandStraightAfterAKillBelievesNoStaleRead(t *testing.T) {
	each := firsts{beforeTheReply, map[string]bool{}}
	matrix(t, func(r recording) []crash {
		return slices.DeleteFunc(each.of(r), func(c crash) bool {
			return !*full && !slices.Contains([]string{"ec2:AssociateRouteTable", "arm:PutRoleAssignment"}, c.action)
		})
	}, trailing)
}

// One server shows a resource, and the next does not.
func TestReadsThatGoBackInTime(t *testing.T) {
	t.Parallel()
	seeded(t, either(1, 5), func(w *world, r recording, seed uint64) {
		w.fault(sandbox.Fault{Rate: 0.2, Seed: seed, Writes: true}, "lose-request", "lose-reply")
		w.fault(sandbox.Fault{Rate: 0.5, Seed: seed}, trailing.Kinds...)
		w.roundTrip(r)
	})
}
