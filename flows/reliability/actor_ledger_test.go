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
	// entrySorts are the file's words for what a cluster holds.
	entrySorts = map[string]string{"node-pool": "pool", "machine-pool": "pool", "identity-provider": "provider", "htpasswd-user": "user",
		"group-member": "member", "ingress-controller": "ingress"}
	// untaggedOutside are made outside a cluster, and take no tags.
	untaggedOutside = []string{"oidc-config", "access-key", "vnet-subnet", "role-assignment"}
	networkTypes    = []string{"vpc", "subnet", "internet-gateway", "natgateway", "elastic-ip", "route-table"}
)

// ledger is the truth about whose everything is. Its keys are a holdingKey, or an entry of the file.
type ledger struct {
	// prepared was there first. theirs is the actor's, and released is what of that shiftwiz may now delete.
	prepared, theirs, released holdings
	// parents has what takes something of the actor's with it, and insideTheRuns whether that is the run's.
	parents       map[string]string
	insideTheRuns map[string]bool
	// foundations has what each live cluster stands on.
	foundations map[string]holdings

	// undecided entries had left the file when the run was recovered. excused ones may stay although they have left it.
	undecided, excused map[string]bool
	pruneAnswer        *bool
	// forgot says that the state has been recovered or replaced, and outOfDate that it has been replaced.
	forgot, outOfDate           bool
	destroyBegun, configRemoved bool
	// actorsKey is IAM's reply, with the secret.
	actorsKey string
}

func newLedger(prepared holdings) ledger {
	return ledger{prepared: prepared, theirs: holdings{}, released: holdings{}, parents: map[string]string{}, insideTheRuns: map[string]bool{},
		undecided: map[string]bool{}, excused: map[string]bool{}}
}

func ofTheRun(r sandbox.Resource) bool { return r.Tags["shiftwiz-run"] != "" }

func lastSegment(id string) string { return id[strings.LastIndex(id, "/")+1:] }

// entryOf is empty for what the file has no entry for.
func entryOf(r sandbox.Resource) string {
	if sort := entrySorts[r.Type]; sort != "" && r.Name != "default" && !serviceName.MatchString(r.Name) {
		return sort + " " + r.Name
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

func (l *ledger) madeByTheRun(key string, r sandbox.Resource) bool {
	untagged := slices.Contains(untaggedOutside, r.Type) || entryOf(r) != ""
	return ofTheRun(r) || untagged && !l.prepared.has(key) && !l.theirs.has(key) && !l.released.has(key)
}

// runs lists the run's resources of a type.
func (l *ledger) runs(now holdings, resourceType string) []sandbox.Resource {
	return slices.DeleteFunc(now.of(resourceType), func(r sandbox.Resource) bool { return !l.madeByTheRun(holdingKey(r.Type, r.ID), r) })
}

func (l *ledger) release(which func(key string) bool) {
	for key, r := range l.theirs {
		if which(key) {
			l.released.add(r)
			delete(l.theirs, key)
		}
	}
}

// enter records a move of the actor's, and reports whether it changed anything.
func (s *story) enter(before, after holdings) (changed bool) {
	for key, r := range before {
		if !after.has(key) {
			changed, s.configRemoved = true, s.configRemoved || r.Type == "oidc-config"
			delete(s.theirs, key)
			delete(s.released, key)
		}
	}
	for key, r := range after {
		// The services make the rest by themselves, as an install goes on.
		if before.has(key) || r.Tags[actorsTag] == "" && r.Type != "attachment" && !slices.Contains(untaggedOutside, r.Type) && entryOf(r) == "" {
			continue
		}
		var parent sandbox.Resource
		switch {
		case r.Type == "attachment":
			parent = after.named(r.Name, "role")
		case entryOf(r) != "":
			parent = after.named("c", clusterTypes...)
		}
		changed, s.theirs[key], s.parents[key], s.insideTheRuns[key] = true, r, "", ofTheRun(parent)
		if parent.ID != "" {
			s.parents[key] = holdingKey(parent.Type, parent.ID)
		}
		// An apply with --prune may be under way.
		s.release(func(made string) bool { return made == key && s.pruning() && s.insideTheRuns[key] })
	}
	s.noteFoundations(after)
	return changed
}

// forgetState records that the run has been recovered, or that an old copy has replaced its state.
func (s *story) forgetState(oldCopy bool) {
	s.forgot, s.outOfDate = true, s.outOfDate || oldCopy
	if oldCopy {
		s.horizon = time.Now()
	}
	for _, r := range s.other.glance() {
		if entry := entryOf(r); entry != "" && oldCopy {
			// The copy may not know that the run made it, and then it is unmanaged.
			s.excused[entry] = true
		} else if entry != "" && s.file[entry] == 0 {
			s.undecided[entry] = true
		}
	}
	if !oldCopy {
		s.release(func(key string) bool {
			r := s.theirs[key]
			hasNoFixedSetting := slices.Contains([]string{"identity-provider", "htpasswd-user", "group-member"}, r.Type)
			return hasNoFixedSetting && s.insideTheRuns[key] && s.file[entryOf(r)] > 0 || r.Type == "vnet-subnet" && r.Name == "c-workers"
		})
	}
}

// noteFoundations asks each cluster's service what it was made with.
func (s *story) noteFoundations(now holdings) {
	s.foundations = map[string]holdings{}
	for _, cluster := range now.of(clusterTypes...) {
		needed := s.awsFoundation
		if s.aro {
			needed = s.azureFoundation
		}
		foundation, needs := maps.Clone(now), needed(cluster, now)
		maps.DeleteFunc(foundation, func(_ string, r sandbox.Resource) bool { return !needs(r) })
		s.foundations[holdingKey(cluster.Type, cluster.ID)] = foundation
	}
}

func (s *story) awsFoundation(cluster sandbox.Resource, now holdings) func(sandbox.Resource) bool {
	document := s.other.ocm(http.MethodGet, "/clusters/"+cluster.ID, "")
	names := func(text string) bool { return strings.Contains(document, text+`"`) }
	inRunsVPC := slices.ContainsFunc(now.of("subnet"), func(r sandbox.Resource) bool { return ofTheRun(r) && names(r.ID) })
	return func(r sandbox.Resource) bool {
		switch r.Type {
		case "role", "oidc-config", "access-key":
			return names(r.ID)
		case "oidc-provider":
			return names(r.Name)
		case "attachment":
			return names("role/"+r.Name) && !strings.HasSuffix(r.ID, actorsPolicy)
		}
		return inRunsVPC && ofTheRun(r) && slices.Contains(networkTypes, r.Type)
	}
}

func (s *story) azureFoundation(cluster sandbox.Resource, _ holdings) func(sandbox.Resource) bool {
	document := s.other.arm(http.MethodGet, cluster.ID, "")
	client := flowtest.Field(document, "clientId")
	application, principal, provider := s.other.graphID("applications", client), s.other.graphID("servicePrincipals", client), s.other.graphID("servicePrincipals", aroClientID)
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
