package reliability

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
)

// In these stories a second actor works in the same accounts, with the same names, while reads go stale,
// replies are lost, commands are cut short and the state is lost or out of date.
//
// They leave out only what no client could defend against:
//
//  1. A change of the actor's that every read hides. No stale read reaches back past the actor's last change.
//     For the same reason the actor deletes nothing during a command, since that could fall between a read and
//     the write that relies on it, and then creates only what the service lets a client create conditionally.
//  2. A replacement that no read can tell from the run's own. The actor's pools, providers and subnets have
//     other settings, and it takes no member's or user's name that the file has had. What a recover finds
//     without tags, under a name in the file, may count as the run's.
//  3. What an out-of-date state does not know and cannot read. No stale read reaches back past the moment at
//     which the state was lost or replaced. After that, an OIDC config, access key, subnet or role assignment
//     may be left behind, since none has tags, and an old copy cannot know that a password has changed.

// actorSubject is a product, and the names that its runs use.
type actorSubject struct {
	name, header string
	// services are those that may lag as a whole.
	services string
	// roles is how many IAM roles a run has. The actor competes for roleNames and policyNames.
	roles                  int
	roleNames, policyNames []string
	// clusterType and poolType are as in the inventory.
	clusterType, poolType string
	// pools is OCM's collection of them, if the product has one.
	pools                       string
	hosted, ccs, aro, rolesOnly bool
}

func actorSubjects() []actorSubject {
	const cluster, region = "kind: Cluster\nproduct: ", "\nregion: us-east-2\n"
	hostedRoles := []string{"c-HCP-ROSA-Worker-Role", "c-HCP-ROSA-Support-Role", "c-kube-system-kms-provider"}
	return []actorSubject{
		{name: "rosa-hcp", services: "iam ocm ocm ec2 kube", header: cluster + "rosa-hcp" + region + "network: {zones: [us-east-2a]}\n",
			clusterType: "cluster", poolType: "node-pool", pools: "/node_pools", hosted: true, roles: 11, roleNames: hostedRoles},
		{name: "rosa-classic", services: "iam ocm ocm kube", header: cluster + "rosa-classic" + region + "network: {" + inOneZone + "}\n",
			clusterType: "cluster", poolType: "machine-pool", pools: "/machine_pools", roles: 10,
			roleNames:   []string{"c-Worker-Role", "c-openshift-ingress-operator-cloud-credentials"},
			policyNames: []string{"c-Worker-Role-Policy", "c-openshift-machine-api-aws-cloud-credentials"}},
		{name: "osd", services: "ocm ocm kube", header: cluster + "osd" + region,
			clusterType: "cluster", poolType: "machine-pool", pools: "/machine_pools"},
		{name: "osd-in-the-users-account", services: "iam ocm ec2", header: cluster + "osd" + region + "aws: {ccs: true}\n",
			clusterType: "cluster", poolType: "machine-pool", pools: "/machine_pools", ccs: true},
		{name: "aro", services: "arm arm graph kube", header: "kind: Cluster\n" + aroInAZone, clusterType: "aro-cluster", aro: true},
		{name: "role-config", services: "iam ocm", header: "kind: RoleConfig\nproduct: rosa-hcp" + region, hosted: true, rolesOnly: true, roles: 11, roleNames: hostedRoles},
	}
}

// tellStories runs so many for each subject. A story's seed is its round, plus -seed.
func tellStories(t *testing.T, rounds int, tell func(*story)) {
	var mu sync.Mutex
	totals, secrets := map[string]int{}, saveUserFiles(t).secrets
	t.Cleanup(func() {
		var figures []string
		for _, what := range slices.Sorted(maps.Keys(totals)) {
			figures = append(figures, fmt.Sprint(totals[what], " ", what))
		}
		count(t, strings.Join(figures, ", "))
	})
	for _, subject := range actorSubjects() {
		for round := range rounds {
			seed := *firstSeed + uint64(round)
			simulated(t, fmt.Sprint(subject.name, "/seed ", seed), func(t *testing.T) {
				s := newStory(t, subject, secrets, seed)
				defer func() {
					if len(s.violations) > 0 {
						t.Errorf("%s\n\nto repeat: go test ./flows/reliability -seed %d -run '%s$'", strings.Join(s.violations, "\n"), seed, t.Name())
					}
					if t.Failed() || testing.Verbose() {
						t.Logf("seed %d:\n%s", seed, strings.Join(s.steps, "\n"))
					}
					mu.Lock()
					defer mu.Unlock()
					for what, n := range s.tally {
						totals[what] += n
					}
				}()
				tell(s)
			})
		}
	}
}

func TestBesideASecondActorNothingIsWronglyDeletedAndSuccessIsTrue(t *testing.T) {
	t.Parallel()
	tellStories(t, either(2, 18), func(s *story) {
		for step := 0; step < 9 && len(s.violations) == 0; step++ {
			s.disturb()
			s.nextCommand()
		}
		s.finish()
	})
}

// This checks the checks: they must find nothing, and no command may stop.
func TestAStoryWithNoActorAndNoFaultBreaksNoRule(t *testing.T) {
	t.Parallel()
	if !*full {
		t.Skip("runs with -full")
	}
	tellStories(t, 2, func(s *story) {
		s.calm = true
		for step := range 6 {
			if s.file.edit(s.dice); !s.apply() {
				s.violate("stopped", "an undisturbed apply did not end ready")
			}
			if step == 1 && !s.loseAndRecover() {
				s.violate("stopped", "an undisturbed recover was refused")
			}
		}
		s.finish()
	})
}
