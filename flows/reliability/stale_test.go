package reliability

import (
	"slices"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

var staleAndLagging = sandbox.Fault{Kinds: []string{"stale", "lag"}}

// The next command starts a second after the kill, and its reads do not show the last ten seconds.
func TestCommandRightAfterAKillDoesNotTrustStaleReads(t *testing.T) {
	each := firstCrashes{beforeTheReply, map[string]bool{}}
	sample := slices.DeleteFunc(subjects(), func(s subject) bool { return !s.inSample() })
	matrix(t, sample, func(r recording) []crash {
		return slices.DeleteFunc(each.of(r), func(c crash) bool {
			return !*full && !slices.Contains([]string{"ec2:AssociateRouteTable", "arm:PutRoleAssignment"}, c.action)
		})
	}, staleAndLagging)
}

// One server shows a resource, and the next does not.
func TestRunsSurviveReadsThatGoBackInTime(t *testing.T) {
	t.Parallel()
	seeded(t, sampleOrFull(1, 5), func(w *world, r recording, seed uint64) {
		w.fault(sandbox.Fault{Rate: 0.2, Seed: seed, Writes: true}, "lose-request", "lose-reply")
		w.fault(sandbox.Fault{Rate: 0.5, Seed: seed}, staleAndLagging.Kinds...)
		w.roundTrip(r)
	})
}
