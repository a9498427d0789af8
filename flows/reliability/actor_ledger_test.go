package reliability

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

var (
	clusterTypes = []string{"cluster", "aro-cluster"}
	// entryTypes maps the types of the resources inside a cluster to the entry types of a storyFile.
	entryTypes = map[string]string{"node-pool": "pool", "machine-pool": "pool", "identity-provider": "provider", "htpasswd-user": "user",
		"group-member": "member", "ingress-controller": "ingress"}
	// untaggedOutside are the resource types outside a cluster that do not support tags.
	untaggedOutside = []string{"oidc-config", "access-key", "vnet-subnet", "role-assignment"}
	networkTypes    = []string{"vpc", "subnet", "internet-gateway", "natgateway", "elastic-ip", "route-table"}
)

// ledger records who really owns each resource. Its keys are a resourceKey or an entry of the file.
type ledger struct {
	// prepared existed before the story. theirs belongs to the actor. released was created by the actor, but shiftwiz may delete it.
	prepared, theirs, released resourceSet
	// parents has the resource whose deletion also deletes one of the actor's. parentIsOurs says whether the run owns that parent.
	parents      map[string]string
	parentIsOurs map[string]bool
	// dependencies has the resources that each live cluster needs.
	dependencies map[string]resourceSet

	// undecided entries were no longer in the file when the run was recovered. excused entries may exist although the file omits them.
	undecided, excused map[string]bool
	pruneAnswer        *bool
	// stateWasLost is set after a recovery or a restore of an old copy. outOfDate is set only after a restore.
	stateWasLost, outOfDate     bool
	destroyBegun, configRemoved bool
	// actorsKey is IAM's reply, with the secret.
	actorsKey string
}

func newLedger(prepared resourceSet) ledger {
	return ledger{prepared: prepared, theirs: resourceSet{}, released: resourceSet{}, parents: map[string]string{},
		parentIsOurs: map[string]bool{},
		undecided:    map[string]bool{}, excused: map[string]bool{}}
}

func hasRunTag(r sandbox.Resource) bool { return r.Tags["shiftwiz-run"] != "" }

func lastSegment(id string) string { return id[strings.LastIndex(id, "/")+1:] }

// entryOf returns "" for a resource that a storyFile cannot describe.
func entryOf(r sandbox.Resource) string {
	if entryType := entryTypes[r.Type]; entryType != "" && r.Name != "default" && !serviceName.MatchString(r.Name) {
		return entryType + " " + r.Name
	}
	return ""
}

func describe(resources []sandbox.Resource) string {
	var all []string
	for _, r := range resources {
		if all = append(all, r.Type+" "+lastSegment(r.ID)); r.Name != "" && !strings.Contains(r.ID, r.Name) {
			all[len(all)-1] += " (" + r.Name + ")"
		}
	}
	return strings.Join(inOrder(all), ", ")
}

func (l *ledger) pruning() bool { return l.pruneAnswer != nil && *l.pruneAnswer }

func (l *ledger) createdByRun(key string, r sandbox.Resource) bool {
	untagged := slices.Contains(untaggedOutside, r.Type) || entryOf(r) != ""
	return hasRunTag(r) || untagged && !l.prepared.has(key) && !l.theirs.has(key) && !l.released.has(key)
}

// runResources lists the run's resources of a type.
func (l *ledger) runResources(now resourceSet, resourceType string) []sandbox.Resource {
	return slices.DeleteFunc(now.of(resourceType), func(r sandbox.Resource) bool { return !l.createdByRun(resourceKey(r.Type, r.ID), r) })
}

func (l *ledger) release(which func(key string) bool) {
	for key, r := range l.theirs {
		if which(key) {
			l.released.add(r)
			delete(l.theirs, key)
		}
	}
}

// recordMove records a move by the actor, and reports whether it changed anything.
func (s *story) recordMove(before, after resourceSet) (changed bool) {
	for key, r := range before {
		if !after.has(key) {
			changed, s.configRemoved = true, s.configRemoved || r.Type == "oidc-config"
			delete(s.theirs, key)
			delete(s.released, key)
		}
	}
	for key, r := range after {
		// The services create the other resources themselves during an install.
		untagged := r.Type == "attachment" || slices.Contains(untaggedOutside, r.Type) || entryOf(r) != ""
		if before.has(key) || r.Tags[actorsTag] == "" && !untagged {
			continue
		}
		var parent sandbox.Resource
		switch {
		case r.Type == "attachment":
			parent = after.named(r.Name, "role")
		case entryOf(r) != "":
			parent = after.named("c", clusterTypes...)
		}
		changed, s.theirs[key], s.parents[key], s.parentIsOurs[key] = true, r, "", hasRunTag(parent)
		if parent.ID != "" {
			s.parents[key] = resourceKey(parent.Type, parent.ID)
		}
		// An apply with --prune may be under way.
		s.release(func(made string) bool { return made == key && s.pruning() && s.parentIsOurs[key] })
	}
	s.noteDependencies(after)
	return changed
}

// forgetState records that the run has been recovered, or that an old copy has replaced its state.
func (s *story) forgetState(oldCopy bool) {
	s.stateWasLost, s.outOfDate = true, s.outOfDate || oldCopy
	if oldCopy {
		s.oldestRead = time.Now()
	}
	for _, r := range s.other.snapshot() {
		if entry := entryOf(r); entry != "" && oldCopy {
			// The copy may have no record that the run created this entry, which then counts as unmanaged.
			s.excused[entry] = true
		} else if entry != "" && s.file[entry] == 0 {
			s.undecided[entry] = true
		}
	}
	if !oldCopy {
		s.release(func(key string) bool {
			r := s.theirs[key]
			hasNoFixedSetting := slices.Contains([]string{"identity-provider", "htpasswd-user", "group-member"}, r.Type)
			return hasNoFixedSetting && s.parentIsOurs[key] && s.file[entryOf(r)] > 0 || r.Type == "vnet-subnet" && r.Name == "c-workers"
		})
	}
}

// noteDependencies reads from the services which resources each cluster uses.
func (s *story) noteDependencies(now resourceSet) {
	s.dependencies = map[string]resourceSet{}
	for _, cluster := range now.of(clusterTypes...) {
		needed := s.awsDependencies
		if s.aro {
			needed = s.azureDependencies
		}
		required, needs := maps.Clone(now), needed(cluster, now)
		maps.DeleteFunc(required, func(_ string, r sandbox.Resource) bool { return !needs(r) })
		s.dependencies[resourceKey(cluster.Type, cluster.ID)] = required
	}
}

func (s *story) awsDependencies(cluster sandbox.Resource, now resourceSet) func(sandbox.Resource) bool {
	document := s.other.ocm(http.MethodGet, "/clusters/"+cluster.ID, "")
	names := func(text string) bool { return strings.Contains(document, text+`"`) }
	inRunsVPC := slices.ContainsFunc(now.of("subnet"), func(r sandbox.Resource) bool { return hasRunTag(r) && names(r.ID) })
	return func(r sandbox.Resource) bool {
		switch r.Type {
		case "role", "oidc-config", "access-key":
			return names(r.ID)
		case "oidc-provider":
			return names(r.Name)
		case "attachment":
			return names("role/"+r.Name) && !strings.HasSuffix(r.ID, actorsPolicy)
		}
		return inRunsVPC && hasRunTag(r) && slices.Contains(networkTypes, r.Type)
	}
}

func (s *story) azureDependencies(cluster sandbox.Resource, _ resourceSet) func(sandbox.Resource) bool {
	document := s.other.arm(http.MethodGet, cluster.ID, "")
	client := flowtest.Field(document, "clientId")
	application, principal := s.other.graphID("applications", client), s.other.graphID("servicePrincipals", client)
	provider := s.other.graphID("servicePrincipals", aroClientID)
	return func(r sandbox.Resource) bool {
		switch r.Type {
		case "virtual-network", "vnet-subnet":
			return strings.Contains(document, r.ID+"/") || strings.Contains(document, r.ID+`"`)
		case "role-assignment":
			grantee := flowtest.Field(s.other.arm(http.MethodGet, r.ID, ""), "principalId")
			return grantee == principal || grantee == provider
		}
		return r.ID == application || r.ID == principal
	}
}
