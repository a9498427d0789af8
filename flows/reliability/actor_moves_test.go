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

// actorDoes records what a move makes as the actor's, and what it deletes as no fault of shiftwiz's.
// In a slow story the move takes some time.
func (s *story) actorDoes(what string, takes time.Duration, move func()) {
	before := s.other.survey()
	if move(); s.slow {
		time.Sleep(takes)
	}
	if !s.enter(before, s.other.survey()) {
		s.say("the actor, to no effect: " + what)
		return
	}
	s.say("the actor: " + what)
	s.tally["moves of the actor"]++
	s.horizon = time.Now()
}

func (s *story) actorsTurn() {
	if s.destroyBegun {
		// A cluster that is put on a network whose deletion is under way would lose it.
		time.Sleep(2 * time.Minute)
	}
	s.inspect()
	for range 1 + s.dice.IntN(2) {
		moves := s.moves()
		moves[s.dice.IntN(len(moves))]()
	}
}

// moves lists those that suit the product.
func (s *story) moves() []func() {
	all := []func(){s.actorWithdraws, s.actorWithdraws, s.actorAddsCluster}
	contest := func(resourceType string, create func(name string), names ...string) {
		all = append(all, func() { s.contest(resourceType, oneOf(s.dice, names...), create) })
	}
	if !s.rolesOnly {
		contest(s.clusterType, s.actorCreatesCluster, "c")
		contest("ingress-controller", s.actorCreatesController, "one", "one", "two")
	}
	if s.pools != "" {
		contest(s.poolType, s.actorCreatesPool, "a", "b")
		contest(s.poolType, s.actorCreatesPool, "a")
		contest("identity-provider", s.actorCreatesProvider, "hub")
		contest("group-member", s.actorAddsMember, "ann", "bob", "eve")
		contest("htpasswd-user", s.actorAddsUser, "bob", "eve")
	}
	if s.roles > 0 {
		contest("role", s.actorCreatesRole, s.roleNames...)
		all = append(all, s.actorAddsCluster, s.actorAttachesPolicy, s.actorCreatesConfig, func() { s.actorRemovesOneOfOurs("oidc-config", "oidc-provider") })
	}
	if len(s.policyNames) > 0 {
		contest("policy", s.actorCreatesPolicy, s.policyNames...)
	}
	if s.ccs {
		all = append(all, s.actorCreatesKey, func() { s.actorRemovesOneOfOurs("access-key") })
	}
	if s.aro {
		contest("resource-group", s.actorCreatesGroup, "rg-c")
		contest("virtual-network", s.actorCreatesVNet, "c-vnet", "theirs")
		contest("vnet-subnet", s.actorCreatesSubnet, "c-workers", "theirs")
		contest("record-set", s.actorCreatesRecord, "*.one", "*.two")
	}
	return all
}

// races lists the creates that the next command may send, and that a service can refuse as duplicates.
func (s *story) races() (all []race) {
	now := s.other.glance()
	free := func(action, resourceType string, create func(string), names ...string) {
		for _, name := range names {
			if s.find(now, resourceType, name).ID == "" {
				all = append(all, race{action, func() {
					if s.find(s.other.glance(), resourceType, name).ID == "" {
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
		// Kubernetes refuses a duplicate in a create, though not in an apply.
		free("*IngressController", "ingress-controller", s.actorCreatesController, profile)
		if s.aro {
			free("PutRecordSet", "record-set", s.actorCreatesRecord, "*."+profile)
		}
	}
	if s.roles > 0 && len(s.runs(now, "oidc-config")) == 0 {
		all = append(all, race{"CreateOIDCConfig", s.actorCreatesConfig}, race{"CreateOIDCConfig", s.actorCreatesConfig})
	}
	if s.ccs && len(s.runs(now, "access-key")) == 0 {
		all = append(all, race{"CreateAccessKey", s.actorCreatesKey}, race{"CreateAccessKey", s.actorCreatesKey})
	}
	return all
}

// find looks for what is inside a cluster only in the one named c.
func (s *story) find(now holdings, resourceType, name string) sandbox.Resource {
	for _, r := range now.of(resourceType) {
		if r.Name == name && (s.aro || entrySorts[r.Type] == "" || strings.HasPrefix(r.ID, now.named("c", "cluster").ID+"/")) {
			return r
		}
	}
	return sandbox.Resource{}
}

// contest creates something under a name that is free. If it is taken, the actor deletes what has it, and mostly puts its own there.
func (s *story) contest(resourceType, name string, create func(string)) {
	if r := s.find(s.other.glance(), resourceType, name); r.ID != "" {
		if s.actorRemoves(r); s.chance(3) || s.find(s.other.glance(), resourceType, name).ID != "" {
			return
		}
	}
	create(name)
}

func (s *story) actorWithdraws() {
	own := s.theirs.of("cluster", "aro-cluster", "role", "policy", "node-pool", "machine-pool", "identity-provider", "ingress-controller",
		"record-set", "vnet-subnet", "virtual-network", "resource-group")
	if which := int(s.dice.Uint32() >> 1); len(own) > 0 {
		s.actorRemoves(own[which%len(own)])
	}
}

func (s *story) actorRemovesOneOfOurs(types ...string) {
	now := s.other.glance()
	// OCM cannot uninstall a cluster whose key is gone.
	if all := s.runs(now, oneOf(s.dice, types...)); len(all) > 0 && (all[0].Type != "access-key" || len(s.runs(now, "cluster")) == 0) {
		s.actorRemoves(all[0])
	}
}

func (s *story) actorRemoves(r sandbox.Resource) {
	takes := time.Minute
	if slices.Contains(clusterTypes, r.Type) || r.Type == "resource-group" {
		takes = 25 * time.Minute
	}
	s.actorDoes("delete "+describe([]sandbox.Resource{r}), takes, func() {
		b, parts := s.other, strings.Split(r.ID, "/")
		cluster := "/clusters/" + parts[0]
		switch r.Type {
		case "role", "policy":
			for _, attachment := range b.survey().of("attachment") {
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
			s.other.inCluster(http.MethodPatch, controllersPath+"/"+name, fmt.Sprintf(`{"apiVersion":"operator.openshift.io/v1","kind":"IngressController",`+
				`"metadata":{"name":%q,"labels":{%q:"actor"}},"spec":{"domain":"%[1]s.theirs.example.org"}}`, name, actorsTag))
		}
	})
}

func (s *story) actorAddsCluster() { s.actorCreatesCluster("theirs") }
