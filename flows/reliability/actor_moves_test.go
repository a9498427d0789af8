package reliability

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	actorsPolicy = "arn:aws:iam::aws:policy/ReadOnlyAccess"
	actorsTag    = "owner"
)

// actorDoes runs a move. It records new resources as the actor's, and does not blame shiftwiz for
// deleted resources. In a slow story, the move takes the given duration.
func (s *story) actorDoes(what string, duration time.Duration, move func()) {
	before := s.other.fullSnapshot()
	if move(); s.slow {
		time.Sleep(duration)
	}
	if !s.recordMove(before, s.other.fullSnapshot()) {
		s.logStep("the actor, to no effect: " + what)
		return
	}
	s.logStep("the actor: " + what)
	s.tally["moves by the actor"]++
	s.oldestRead = time.Now()
}

func (s *story) actorsTurn() {
	if s.destroyBegun {
		// A cluster that is created in a network that is being deleted would lose that network.
		time.Sleep(2 * time.Minute)
	}
	s.inspect()
	for range 1 + s.random.IntN(2) {
		moves := s.moves()
		moves[s.random.IntN(len(moves))]()
	}
}

// moves lists the actor's moves that apply to the product.
func (s *story) moves() []func() {
	all := []func(){s.actorDeletesItsOwn, s.actorDeletesItsOwn, s.actorAddsCluster}
	compete := func(resourceType string, create func(name string), names ...string) {
		all = append(all, func() { s.compete(resourceType, oneOf(s.random, names...), create) })
	}
	if !s.rolesOnly {
		compete(s.clusterType, s.actorCreatesCluster, "c")
		compete("ingress-controller", s.actorCreatesController, "one", "one", "two")
	}
	if s.pools != "" {
		compete(s.poolType, s.actorCreatesPool, "a", "b")
		compete(s.poolType, s.actorCreatesPool, "a")
		compete("identity-provider", s.actorCreatesProvider, "hub")
		compete("group-member", s.actorAddsMember, "ann", "bob", "eve")
		compete("htpasswd-user", s.actorAddsUser, "bob", "eve")
	}
	if s.roles > 0 {
		compete("role", s.actorCreatesRole, s.roleNames...)
		all = append(all, s.actorAddsCluster, s.actorAttachesPolicy, s.actorCreatesConfig,
			func() { s.actorRemovesOneOfOurs("oidc-config", "oidc-provider") })
	}
	if len(s.policyNames) > 0 {
		compete("policy", s.actorCreatesPolicy, s.policyNames...)
	}
	if s.ccs {
		all = append(all, s.actorCreatesKey, func() { s.actorRemovesOneOfOurs("access-key") })
	}
	if s.aro {
		compete("resource-group", s.actorCreatesGroup, "rg-c")
		compete("virtual-network", s.actorCreatesVNet, "c-vnet", "theirs")
		compete("vnet-subnet", s.actorCreatesSubnet, "c-workers", "theirs")
		compete("record-set", s.actorCreatesRecord, "*.one", "*.two")
	}
	return all
}

// races lists the creates that the next command may send, and that a service can reject as duplicates.
func (s *story) races() (all []race) {
	now := s.other.snapshot()
	free := func(action, resourceType string, create func(string), names ...string) {
		for _, name := range names {
			if s.find(now, resourceType, name).ID == "" {
				all = append(all, race{action, func() {
					if s.find(s.other.snapshot(), resourceType, name).ID == "" {
						create(name)
					}
				}})
			}
		}
	}
	free("CreateRole", "role", s.actorCreatesRole, s.roleNames[:min(len(s.roleNames), 1)]...)
	free("CreatePolicy", "policy", s.actorCreatesPolicy, s.policyNames[:min(len(s.policyNames), 1)]...)
	if s.hosted {
		free("CreateNodePool", "node-pool", s.actorCreatesPool, s.file.names("pool")...)
	} else {
		free("CreateMachinePool", "machine-pool", s.actorCreatesPool, s.file.names("pool")...)
	}
	if s.file["provider hub"] > 0 {
		free("CreateIdentityProvider", "identity-provider", s.actorCreatesProvider, "hub")
	}
	for _, profile := range s.file.names("ingress") {
		// Kubernetes rejects a duplicate in a create, but not in an apply.
		free("*IngressController", "ingress-controller", s.actorCreatesController, profile)
		if s.aro {
			free("PutRecordSet", "record-set", s.actorCreatesRecord, "*."+profile)
		}
	}
	if s.roles > 0 && len(s.runResources(now, "oidc-config")) == 0 {
		all = append(all, race{"CreateOIDCConfig", s.actorCreatesConfig}, race{"CreateOIDCConfig", s.actorCreatesConfig})
	}
	if s.ccs && len(s.runResources(now, "access-key")) == 0 {
		all = append(all, race{"CreateAccessKey", s.actorCreatesKey}, race{"CreateAccessKey", s.actorCreatesKey})
	}
	return all
}

// find returns a resource by type and name. For resources inside a cluster, it searches only the cluster named c.
func (s *story) find(now resourceSet, resourceType, name string) sandbox.Resource {
	for _, r := range now.of(resourceType) {
		if r.Name == name && (s.aro || entryTypes[r.Type] == "" || strings.HasPrefix(r.ID, now.named("c", "cluster").ID+"/")) {
			return r
		}
	}
	return sandbox.Resource{}
}

// compete creates a resource with the name. If the name is in use, the actor deletes that resource, and usually replaces it.
func (s *story) compete(resourceType, name string, create func(string)) {
	if r := s.find(s.other.snapshot(), resourceType, name); r.ID != "" {
		if s.actorRemoves(r); s.chance(3) || s.find(s.other.snapshot(), resourceType, name).ID != "" {
			return
		}
	}
	create(name)
}

func (s *story) actorDeletesItsOwn() {
	own := s.theirs.of("cluster", "aro-cluster", "role", "policy", "node-pool", "machine-pool", "identity-provider", "ingress-controller",
		"record-set", "vnet-subnet", "virtual-network", "resource-group")
	if which := int(s.random.Uint32() >> 1); len(own) > 0 {
		s.actorRemoves(own[which%len(own)])
	}
}

func (s *story) actorRemovesOneOfOurs(types ...string) {
	now := s.other.snapshot()
	// OCM cannot uninstall a cluster whose access key was deleted.
	all := s.runResources(now, oneOf(s.random, types...))
	if len(all) > 0 && (all[0].Type != "access-key" || len(s.runResources(now, "cluster")) == 0) {
		s.actorRemoves(all[0])
	}
}

func (s *story) actorRemoves(r sandbox.Resource) {
	duration := time.Minute
	if slices.Contains(clusterTypes, r.Type) || r.Type == "resource-group" {
		duration = 25 * time.Minute
	}
	s.actorDoes("delete "+describe([]sandbox.Resource{r}), duration, func() {
		b, parts := s.other, strings.Split(r.ID, "/")
		cluster := "/clusters/" + parts[0]
		switch r.Type {
		case "role", "policy":
			for _, attachment := range b.fullSnapshot().of("attachment") {
				if role, policy, _ := strings.Cut(attachment.ID, " "); r.Type == "role" && role == r.Name || policy == r.ID {
					b.iam("DetachRolePolicy", "RoleName", role, "PolicyArn", policy)
				}
			}
			if r.Type == "role" {
				b.iam("DeleteRole", "RoleName", r.Name)
			} else {
				b.iam("DeletePolicy", "PolicyArn", r.ID)
			}
		case "oidc-provider":
			b.iam("DeleteOpenIDConnectProvider", "OpenIDConnectProviderArn", r.ID)
		case "access-key":
			b.iam("DeleteAccessKey", "UserName", r.Name, "AccessKeyId", r.ID)
		case "oidc-config":
			b.ocm(http.MethodDelete, "/oidc_configs/"+r.ID, "")
		case "cluster":
			b.ocm(http.MethodDelete, cluster+"?best_effort=true", "")
		case "node-pool", "machine-pool":
			b.ocm(http.MethodDelete, cluster+s.pools+"/"+r.Name, "")
		case "identity-provider":
			b.ocm(http.MethodDelete, cluster+"/identity_providers/"+parts[1], "")
		case "htpasswd-user":
			b.ocm(http.MethodDelete, cluster+"/identity_providers/"+parts[1]+"/htpasswd_users/"+parts[2], "")
		case "group-member":
			b.ocm(http.MethodDelete, cluster+"/groups/"+parts[1]+"/users/"+r.Name, "")
		case "ingress-controller":
			if s.serving() {
				b.inCluster(http.MethodDelete, controllersPath+"/"+r.Name, "")
			}
		default:
			b.arm(http.MethodDelete, r.ID, "")
		}
	})
}

func (s *story) serving() bool {
	_, err := s.other.box.Kubeconfig("c")
	return err == nil
}

func (s *story) actorCreatesController(name string) {
	s.actorDoes("create ingress controller "+name, 0, func() {
		if s.serving() {
			s.other.inCluster(http.MethodPatch, controllersPath+"/"+name,
				fmt.Sprintf(`{"apiVersion":"operator.openshift.io/v1","kind":"IngressController",`+
					`"metadata":{"name":%q,"labels":{%q:"actor"}},"spec":{"domain":"%[1]s.theirs.example.org"}}`, name, actorsTag))
		}
	})
}

func (s *story) actorAddsCluster() { s.actorCreatesCluster("theirs") }
