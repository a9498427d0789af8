package reliability

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
)

// In these stories, a second actor works in the same accounts and uses the same names. Meanwhile reads are stale,
// replies are lost, commands are interrupted, and the state is lost or replaced with an old copy.
//
// The stories exclude only the cases that no client could defend against:
//
//  1. A change by the actor that every read hides. A stale read never shows a time before the actor's last change.
//     For the same reason, the actor deletes nothing during a command, because the delete could fall between a read
//     and the write that relies on it. During a command, it creates only resources that support a conditional create.
//  2. A replacement that no read can distinguish from the run's own resource. The actor's pools, providers and subnets
//     have different settings, and it never uses a member or user name that the file has had. A recovery may claim an
//     untagged resource whose name is in the file.
//  3. Resources that an out-of-date state has no record of and cannot find. A stale read never shows a time before the
//     state was lost or replaced. After that, an OIDC config, access key, subnet or role assignment may be left behind,
//     because these have no tags. An old copy also cannot know that a password has changed.

// actorSubject is a product, and the names that its runs use.
type actorSubject struct {
	name, header string
	// services lists the services whose reads may all be stale at once.
	services string
	// roles is how many IAM roles a run has. The actor competes for roleNames and policyNames.
	roles                  int
	roleNames, policyNames []string
	// clusterType and poolType are resource types in the inventory.
	clusterType, poolType string
	// pools is the path of the pools in OCM's API, if the product has pools there.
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
		{name: "role-config", services: "iam ocm", header: "kind: RoleConfig\nproduct: rosa-hcp" + region,
			hosted: true, rolesOnly: true, roles: 11, roleNames: hostedRoles},
	}
}

// runStories runs the given number of stories for each subject. A story's seed is its round plus -seed.
func runStories(t *testing.T, rounds int, play func(*story)) {
	var mu sync.Mutex
	totals, secrets := map[string]int{}, saveUserFiles(t).secrets
	t.Cleanup(func() {
		var figures []string
		for _, what := range slices.Sorted(maps.Keys(totals)) {
			figures = append(figures, fmt.Sprint(totals[what], " ", what))
		}
		printFigure(t, strings.Join(figures, ", "))
	})
	for _, subject := range actorSubjects() {
		for round := range rounds {
			seed := *firstSeed + uint64(round)
			simulated(t, fmt.Sprint(subject.name, "/seed ", seed), func(t *testing.T) {
				s := newStory(t, subject, secrets, seed)
				defer func() {
					if len(s.violations) > 0 {
						t.Errorf("%s\n\nto repeat: go test ./flows/reliability -seed %d -run '%s$'",
							strings.Join(s.violations, "\n"), seed, t.Name())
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
				play(s)
			})
		}
	}
}

func TestSecondActorCausesNoWrongDeleteOrFalseSuccess(t *testing.T) {
	t.Parallel()
	runStories(t, sampleOrFull(2, 18), func(s *story) {
		for step := 0; step < 9 && len(s.violations) == 0; step++ {
			s.disturb()
			s.nextCommand()
		}
		s.finish()
	})
}

// This tests the checks themselves: they must report nothing, and every command must finish.
func TestAStoryWithNoActorAndNoFaultBreaksNoRule(t *testing.T) {
	t.Parallel()
	if !*full {
		t.Skip("runs with -full")
	}
	runStories(t, 2, func(s *story) {
		s.noFaults = true
		for step := range 6 {
			if s.file.edit(s.random); !s.apply() {
				s.violate("stopped", "an undisturbed apply did not end ready")
			}
			if step == 1 && !s.loseAndRecover() {
				s.violate("stopped", "an undisturbed recover was refused")
			}
		}
		s.finish()
	})
}
