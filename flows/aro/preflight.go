package aro

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/classic"
	"github.com/shiftwiz/shiftwiz/flows/aro/identity"
	"github.com/shiftwiz/shiftwiz/flows/aro/network"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

func (p *Product) Preflight(ctx context.Context, req flows.Request) flows.PreflightResult {
	signed, result := p.signIn(ctx, req, classic.Resolve(req))
	if signed == nil {
		return result
	}
	s := signed.Session
	result.Resolved = s.Spec
	// The pointer is valid only until the next check is added.
	add := func(name string) *flows.Check {
		result.Checks = append(result.Checks, flows.Check{Name: name})
		return &result.Checks[len(result.Checks)-1]
	}
	tolerated := classic.Tolerated(s)
	// Stop here, because an id in another subscription would send the checks to that subscription.
	if problems := spec.ValidateExisting(s.Spec, "").Besides(tolerated); len(problems) > 0 {
		add("Defaults").Problems = problems
		return result
	}
	cluster := classic.Read(ctx, s)
	limits := spec.Validate(s.Spec).Besides(tolerated)
	if len(limits) > 0 && !cluster.Submitted && s.Adopting == provision.NotAdopting {
		add("Limits of a new cluster").Problems = limits
		return result
	}

	// Start all the reads.
	stored, secrets := cluster.StoredPrincipal(), flows.Check{Name: "Secrets and service principal"}
	region := subscription.CheckRegion(ctx, s, cluster.Submitted)
	routeTable, encryptionSet := network.CheckRouteTable(ctx, s), classic.CheckEncryptionSet(ctx, s, cluster)
	vnet := network.Check(ctx, s, network.Needs{Subnets: classic.Subnets(s.Spec), Submitted: cluster.Submitted,
		AtInstall: cluster.AtInstall})
	pullSecret, clientSecret := classic.ReadPullSecret(&secrets, s, cluster), identity.ReadSecret(&secrets, s, stored)
	login := identity.CheckSignIn(ctx, s, signed.chosen.Tenant, clientSecret, stored)
	dns, version := classic.CheckDNS(ctx, s, cluster), classic.CheckVersion(ctx, s, cluster)
	var capacity, names func(*flows.Check)
	if !cluster.Submitted {
		capacity, names = classic.CheckCapacity(ctx, s), classic.CheckNames(ctx, s, cluster)
	}

	// Report the results in order. The regional checks mean nothing in an unknown region.
	check := add("Region")
	if region(check); len(check.Problems) == 0 {
		s.Spec.Version = version(add("Version"))
		if !cluster.Submitted {
			capacity(add("Sizes and quota"))
			names(add("Other clusters"))
		}
	}
	check = add("Network")
	routeTable(check)
	encryptionSet(check)
	found := vnet(check)
	login(&secrets)
	if clientSecret.Received = identity.Receive(ctx, &secrets, s, signed.chosen.Tenant); clientSecret.Received.KeyID != "" {
		result.Secrets = map[string]state.Secret{clientSecret.Received.File(): clientSecret.Received.Text}
	}
	result.Checks = append(result.Checks, secrets)
	linkZone := dns(add("DNS"), found.Vnet)
	profiles := signed.profiles.Check(s.Spec)
	for _, problem := range tolerated {
		profiles.Warn(problem.String())
	}
	result.Checks, result.Resolved = append(result.Checks, profiles), s.Spec
	if !found.Complete {
		return result
	}

	// Journals store the order of the nodes, so it must not change.
	g, roles := subscription.NewGraph(s), azure.Assignment{Client: s.Azure, UsedBy: usedBy(s)}
	provider := identity.AddProvider(g, s)
	scopes := network.Add(g, s, subscription.AddResourceGroup(g, s), found.Subnets)
	scopes = append(scopes, classic.AddEncryptionSet(g, s.Spec)...)
	principal := identity.AddPrincipal(g, s, clientSecret, stored)
	identity.AddRoles(g, roles, provider, scopes)
	identity.AddRoles(g, roles, principal.Grantee, scopes)
	classic.AddEndpoints(g, s, signed.profiles, classic.Add(g, s, cluster, found, principal, pullSecret))
	if linkZone {
		classic.AddLink(g, s.Spec, azure.ZoneLink{Client: s.Azure, UsedBy: usedBy(s)}, scopes[0])
	}
	result.Graph = g.Graph
	result.Headroom = func(plan *provision.Plan) flows.Check { return subscription.CheckPermissions(ctx, s.Azure, g, plan) }
	return result
}
