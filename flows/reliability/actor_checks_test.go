package reliability

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

// inspect checks the invariants. No fault may be active.
func (s *story) inspect() resourceSet {
	now := s.other.fullSnapshot()
	s.checkLosses(now, true)
	s.noteDependencies(now)
	return now
}

// checkLosses checks that all the actor's resources, and all dependencies of a live cluster, still exist.
func (s *story) checkLosses(now resourceSet, withAttachments bool) {
	gone := func(key string, r sandbox.Resource) bool {
		return !now.has(key) && (withAttachments || r.Type != "attachment")
	}
	maps.DeleteFunc(s.released, gone)
	for key, r := range s.theirs {
		switch parent := s.parents[key]; {
		case gone(key, r) && parent != "" && !now.has(parent):
		case gone(key, r):
			s.violate("the actor's resource was deleted", describe([]sandbox.Resource{r})+", after "+s.lastWrite)
		case now.has(key) && (hasRunTag(now[key]) || now[key].Tags[actorsTag] != r.Tags[actorsTag]):
			s.violate("the actor's resource was taken over", describe([]sandbox.Resource{r})+", after "+s.lastWrite)
		default:
			continue
		}
		delete(s.theirs, key)
	}
	for cluster, required := range s.dependencies {
		for key, r := range required {
			if now.has(cluster) && gone(key, r) {
				s.violate("a live cluster has lost a dependency",
					fmt.Sprintf("%s of %s, after %s", describe([]sandbox.Resource{r}), now[cluster].Name, s.lastWrite))
				delete(required, key)
			}
		}
	}
}

// checkReady checks that the services match the file, and that there are no duplicates.
func (s *story) checkReady(file storyFile, pruned bool) {
	now := s.other.fullSnapshot()
	wrong := s.wrongRoles(now)
	if cluster := now.named("c", clusterTypes...); !s.rolesOnly && (!hasRunTag(cluster) || !s.serving()) {
		wrong = append(wrong, "the run has no ready cluster")
	} else if !s.rolesOnly {
		wrong = append(wrong, s.wrongEntries(now, cluster, file, pruned)...)
	}
	for _, r := range now.of("role", "aro-cluster") {
		if variant := file["tag team"]; variant > 0 && hasRunTag(r) && r.Tags["team"] != fmt.Sprint("t", variant) {
			wrong = append(wrong, r.Name+" has the tag team="+r.Tags["team"])
		}
	}
	if len(wrong) > 0 {
		s.violate("ready is false", strings.Join(inOrder(wrong), "; "))
	}
	s.checkDuplicates(now)
}

func (s *story) wrongRoles(now resourceSet) (wrong []string) {
	if s.ccs && len(now.of("access-key")) == 0 {
		return []string{"there is no access key"}
	}
	trustable := []string{"ec2.amazonaws.com", ":765374464689:"}
	for _, provider := range now.of("oidc-provider") {
		if now.named("https://"+provider.Name, "oidc-config").ID != "" {
			trustable = append(trustable, provider.ID)
		}
	}
	roles := slices.DeleteFunc(now.of("role"), func(r sandbox.Resource) bool { return !strings.HasPrefix(r.Name, "c-") })
	if len(roles) != s.roles {
		wrong = append(wrong, fmt.Sprintf("there are %d of %d roles", len(roles), s.roles))
	}
	for _, role := range roles {
		trust := flowtest.Must(url.PathUnescape(xmlValues(s.other.iam("GetRole", "RoleName", role.Name), "AssumeRolePolicyDocument")[0]))
		if !slices.ContainsFunc(trustable, func(principal string) bool { return strings.Contains(trust, principal) }) {
			wrong = append(wrong, role.Name+" trusts nothing that the cluster could use")
		}
		isItsPolicy := func(a sandbox.Resource) bool { return a.Name == role.Name && !strings.HasSuffix(a.ID, actorsPolicy) }
		if !slices.ContainsFunc(now.of("attachment"), isItsPolicy) {
			wrong = append(wrong, role.Name+" lacks its policy")
		}
	}
	return wrong
}

// wrongEntries lists the entries that the cluster lacks, and those that the run created and that still exist after leaving the file.
func (s *story) wrongEntries(now resourceSet, cluster sandbox.Resource, file storyFile, pruned bool) (wrong []string) {
	present := map[string]bool{}
	for key, r := range now {
		entry := entryOf(r)
		if entry == "" || s.find(now, r.Type, r.Name).ID != r.ID {
			continue
		}
		present[entry] = true
		if file[entry] > 0 && !s.matches(r, cluster, file[entry]) {
			wrong = append(wrong, entry+" is not as in the file")
		}
		if file[entry] == 0 && s.createdByRun(key, r) && (pruned || !s.excused[entry]) {
			wrong = append(wrong, entry+" was removed from the file, but still exists")
		}
	}
	for entry, variant := range file {
		if variant > 0 && !present[entry] && entry != "tag team" {
			wrong = append(wrong, entry+" is missing")
		}
	}
	for _, record := range s.runResources(now, "record-set") {
		if entry := "ingress " + strings.TrimPrefix(record.Name, "*."); file[entry] == 0 && !s.outOfDate && !s.excused[entry] {
			wrong = append(wrong, "the DNS record of "+entry+" is still there")
		}
	}
	return wrong
}

func (s *story) matches(r, cluster sandbox.Resource, variant int) bool {
	get := func(path string) string {
		return s.other.ocm(http.MethodGet, "/clusters/"+cluster.ID+path+"/"+lastSegment(r.ID), "")
	}
	switch entryTypes[r.Type] {
	case "pool":
		pool := get(s.pools)
		return flowtest.Field(pool, "instance_type") == userMachineType && decoded[struct{ Replicas int }](pool).Replicas == variant
	case "provider":
		return r.Name == "local" || flowtest.Field(get("/identity_providers"), "client_id") == fmt.Sprint("client", variant)
	case "user":
		return s.outOfDate || flowtest.Must(s.other.box.CanLogIn("c", r.Name, contents(s.secrets[variant-1])))
	case "ingress":
		controller := decoded[struct {
			Metadata struct{ DeletionTimestamp string }
			Spec     struct {
				Domain   string
				Replicas int
			}
		}](s.other.inCluster(http.MethodGet, controllersPath+"/"+r.Name, ""))
		return controller.Metadata.DeletionTimestamp == "" && controller.Spec.Domain == r.Name+".example.org" &&
			controller.Spec.Replicas == variant &&
			(!s.aro || s.inDNS(cluster, r.Name))
	}
	return true
}

func (s *story) inDNS(cluster sandbox.Resource, profile string) bool {
	address := flowtest.Field(s.other.arm(http.MethodGet, dnsZone+"/A/*."+profile, ""), "ipv4Address")
	return slices.Contains(decoded[struct {
		Properties struct{ IngressProfiles []struct{ Name, IP string } }
	}](s.other.arm(http.MethodGet, cluster.ID, "")).Properties.IngressProfiles,
		struct{ Name, IP string }{profile, address}) && address != ""
}

func (s *story) checkDuplicates(now resourceSet) {
	alike := map[string][]sandbox.Resource{}
	for key, r := range now {
		switch {
		case !s.createdByRun(key, r), entryOf(r) != "", r.Type == "role-assignment":
		case r.Type == "oidc-config", r.Type == "access-key":
			if !s.stateWasLost {
				alike[r.Type] = append(alike[r.Type], r)
			}
		case r.Type == "oidc-provider":
			// A state that has no record of the deleted config cannot identify its provider.
			if !s.stateWasLost || !s.configRemoved {
				alike[r.Type] = append(alike[r.Type], r)
			}
		default:
			alike[r.Type+" "+r.Name] = append(alike[r.Type+" "+r.Name], r)
		}
	}
	for _, all := range alike {
		if len(all) > 1 {
			s.violate("duplicate", describe(all))
		}
	}
}

// leftovers lists the resources that a destroy could identify as belonging to the run.
func (s *story) leftovers(now resourceSet) (left []sandbox.Resource) {
	for key, r := range now {
		if hasRunTag(r) || !s.stateWasLost && slices.Contains(untaggedOutside, r.Type) && s.createdByRun(key, r) {
			left = append(left, r)
		}
	}
	return left
}

// checkDestroyed checks that the only remaining resources of the run are those that the status reports as kept.
func (s *story) checkDestroyed(status flows.Status) {
	kept := slices.DeleteFunc(slices.Clone(status.Steps), func(step provision.Step) bool { return step.State != provision.StepKept })
	left := slices.DeleteFunc(s.leftovers(s.other.snapshot()), func(r sandbox.Resource) bool {
		return !slices.Contains(clusterTypes, r.Type) && slices.ContainsFunc(kept, func(step provision.Step) bool {
			// Some step ids contain neither the resource's name nor its id.
			entryType, _, _ := strings.Cut(step.ID, "/")
			unnamed := r.Type == "role-assignment" && entryType == "role" ||
				r.Type == entryType && (entryType == "oidc-config" || entryType == "oidc-provider")
			// A role and its policy may have the same name.
			named := lastSegment(step.ID) == r.Name && (r.Service != "iam" || r.Type == entryType)
			return unnamed || named || strings.Contains(step.ID+" "+step.Detail, r.ID)
		})
	})
	if len(left) > 0 {
		s.violate("destroyed is false", describe(left))
	}
}
