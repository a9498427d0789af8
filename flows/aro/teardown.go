package aro

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

// Teardown implements flows.Product.
func (p *Product) Teardown(ctx context.Context, req flows.Request) flows.PreflightResult {
	s, found := p.signIn(ctx, req, req.Before.Resolved)
	if s == nil || !req.Run.Nodes[clusterNode(req.Typed.Name)].Live() {
		return found
	}
	// The grant may have been someone else's, and removed by them. It is only a warning, since
	// the principal could have its rights through a group.
	check := flows.Check{Name: "Free to destroy"}
	vnet, _ := s.vnet()
	if has, err := s.azure.ProviderHasRole(ctx, vnet); err == nil && !has {
		check.Warn(fmt.Sprintf("ARO has lost its role on the vnet, and cannot delete the cluster without it; run: az role assignment create --assignee %s --role %s --scope %s",
			azure.ProviderClientID, azure.NetworkContributor, spec.ShellWord(string(vnet))))
	}
	found.Checks = append(found.Checks, check)
	return found
}

// guard keeps a group that anything else stands on. Role assignments and links ask for themselves, scope by scope.
func (s *session) guard(ctx context.Context, group string, keys []string) (string, error) {
	if group == rolesGroup {
		return s.principalsUser(ctx)
	}
	if len(keys) == 0 || !slices.Contains([]string{resourceGroupGroup, networkGroup, identityGroup}, group) {
		return "", nil
	}
	return s.user(ctx, keys)
}

// principalsUser names a cluster that has the service principal of the run's, once that one is gone. It needs the principal's roles.
func (s *session) principalsUser(ctx context.Context) (string, error) {
	run, err := s.Home.Read(s.spec.Name)
	if err != nil || run.Operation != state.Destroy {
		return "", err
	}
	var clientIDs []string
	for _, n := range run.LiveNodes() {
		if n.Group == identityGroup && n.CloudID != "" {
			clientIDs = append(clientIDs, n.CloudID)
		}
	}
	return s.tenant(ctx, clientIDs)
}

func (s *session) usedBy(ctx context.Context, id azure.ID) (string, error) {
	return s.user(ctx, []string{id.Key()})
}

// user names another cluster or run that stands on any of the resources, or is empty.
func (s *session) user(ctx context.Context, keys []string) (string, error) {
	if tenant, err := s.tenant(ctx, keys); tenant != "" || err != nil {
		return tenant, err
	}
	return s.OtherRun(keys, flows.Active)
}

func (s *session) tenant(ctx context.Context, keys []string) (string, error) {
	tenants, err := s.azure.Tenants(ctx, s.subscriptionID())
	if err != nil {
		return "", fmt.Errorf("list the clusters: %w", err)
	}
	run, err := s.Home.Read(s.spec.Name)
	if err != nil {
		return "", err
	}
	own := run.Nodes[clusterNode(s.spec.Name)]
	_, made, _ := provision.Stored(own, azure.Cluster{})
	attachments := slices.ContainsFunc(keys, func(key string) bool {
		return strings.Contains(key, "/microsoft.network/") && !strings.Contains(key, "/virtualnetworks/")
	})
	for _, tenant := range tenants {
		switch {
		case !tenant.ID.Is(s.clusterID()) || tenant.Run != run.RunID && (made.Birth == "" || made.Birth != tenant.Birth):
		case own.Live():
			// The graph's edges keep what the run's own cluster needs.
			continue
		default:
			return "", &provision.Fault{Class: provision.Lagging, Message: "Azure still lists the cluster " + tenant.ID.Name()}
		}
		uses, err := s.footprint(ctx, tenant, attachments)
		if err != nil {
			return "", fmt.Errorf("read the network of cluster %s: %w", tenant.ID.Name(), err)
		}
		if slices.ContainsFunc(uses, func(id azure.ID) bool { return slices.Contains(keys, id.Key()) }) {
			return "cluster " + tenant.ID.Name(), nil
		}
	}
	return "", nil
}

// footprint lists what a cluster stands on. What is attached to its subnets takes a request, so that is read only on demand.
func (s *session) footprint(ctx context.Context, tenant azure.Tenant, attachments bool) ([]azure.ID, error) {
	vnet := tenant.Subnets[0].Parent()
	uses := append([]azure.ID{vnet, tenant.EncryptionSet, azure.ID(tenant.ClientID)}, tenant.Subnets...)
	if !attachments {
		return uses, nil
	}
	network, err := s.azure.Network(ctx, vnet)
	if provision.Is(err, provision.Missing) {
		return uses, nil
	}
	for _, subnet := range network.Subnets {
		if slices.ContainsFunc(tenant.Subnets, subnet.ID.Is) {
			uses = append(uses, subnet.RouteTable, subnet.NATGateway, subnet.SecurityGroup)
		}
	}
	return uses, err
}

func (s *session) managedGroupID() azure.ID {
	return s.subscriptionID().Group(s.spec.Azure.ManagedResourceGroup)
}
