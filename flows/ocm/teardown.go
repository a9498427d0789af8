package ocm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// SignIn implements flows.Product.
func (p *Product) SignIn(ctx context.Context, req flows.Request) flows.PreflightResult {
	_, found := p.signedIn(ctx, req)
	return found
}

// signedIn gives a session that can be used if the findings have a Caller.
func (p *Product) signedIn(ctx context.Context, req flows.Request) (*session, flows.PreflightResult) {
	s, err := p.session(req)
	if err != nil {
		return nil, flows.Unreachable(err)
	}
	return s, s.signInStored(ctx)
}

func (s *session) signInStored(ctx context.Context) flows.PreflightResult {
	return s.signIn(s.caller(ctx), provision.Later(ctx, s.ocm.Account))
}

// Teardown implements flows.Product.
func (p *Product) Teardown(ctx context.Context, req flows.Request) flows.PreflightResult {
	s, err := p.session(req)
	if err != nil {
		return flows.Unreachable(err)
	}
	// It is sent beside the sign-in, and not waited for if that fails.
	listing, stop := context.WithCancel(ctx)
	defer stop()
	var tenants func() ([]ocm.Tenant, error)
	if req.Run.Operation == state.Apply && req.Typed.Kind == spec.KindRoleConfig {
		tenants = provision.Later(listing, s.ocm.Tenants)
	}
	_ = s.holdSavedKey() // Only a dry run of the cluster's create needs it, and a destroy can wait instead.
	found := s.signInStored(ctx)
	if found.Caller != "" && req.Run.Operation == state.Apply {
		found.Checks = append(found.Checks, s.mayDestroy(ctx, tenants))
	}
	return found
}

// mayDestroy refuses before anything is touched what would otherwise stop halfway.
func (s *session) mayDestroy(ctx context.Context, tenants func() ([]ocm.Tenant, error)) flows.Check {
	check := flows.Check{Name: "Free to destroy"}
	name := s.Typed.Name
	if s.Typed.Kind == spec.KindRoleConfig {
		var all, referred []string
		for _, n := range s.Run.LiveNodes() {
			if n.Owner == "" || n.CloudID == "" {
				continue
			}
			// Two RoleConfigs can each hold an account role that the other made, and one must go first.
			if all = append(all, n.CloudID); n.Group != accountRolesGroup {
				referred = append(referred, n.CloudID)
			}
		}
		user, err := s.user(tenants, all, referred)
		if !check.Fail("find out whether it is in use", err) && user != "" {
			check.Problems.Add("", fmt.Sprintf("the RoleConfig %s is used by %s", name, user), "destroy that first")
		}
	}
	if cluster := s.Run.Nodes[clusterNode(name)]; cluster.Live() && cluster.CloudID != "" {
		tool := "rosa edit cluster -c "
		if s.Typed.Offering().Subscription {
			tool = "ocm edit cluster "
		}
		// If this cannot be read, the service still refuses the delete itself.
		if protected, _ := s.ocm.Protected(ctx, cluster.CloudID); protected {
			check.Problems.Add("deleteProtection", name+" is protected from deletion",
				"set it to false in the spec and apply that first, or run: "+tool+name+" --enable-delete-protection=false")
		}
		if s.Typed.Offering().Hibernation {
			if hibernating, _ := s.ocm.Hibernating(ctx, cluster.CloudID); hibernating {
				check.Problems.Add("", "cluster "+name+" is hibernating, and cannot be deleted", s.howToWake())
			}
		}
	}
	return check
}

// clusterID is that of the run's own cluster, deleted or not, or empty.
func (s *session) clusterID() string {
	// Read afresh, since a destroy may just have found a cluster whose reply was lost.
	run, err := s.Home.Read(s.Typed.Name)
	if err != nil {
		return ""
	}
	return run.Nodes[clusterNode(s.Typed.Name)].CloudID
}

// guard keeps a group that anything else stands on.
func (s *session) guard(ctx context.Context, group string, ids []string) (string, error) {
	if group == clusterGroup || len(ids) == 0 {
		return "", nil
	}
	// OCM does not list another organization's clusters, but the nodes of each have the worker role through an instance profile.
	profile := provision.Later(ctx, func(ctx context.Context) (string, error) {
		for _, n := range s.Run.LiveNodes() {
			if in, _, ok := provision.Stored(n, aws.Role{}); ok && n.Group == group && in.Purpose == accountPurpose(spec.Worker) {
				return s.aws.InstanceProfile(ctx, in.Name)
			}
		}
		return "", nil
	})
	user, err := s.user(func() ([]ocm.Tenant, error) { return s.ocm.Tenants(ctx) }, ids, ids)
	if name, unread := profile(); user == "" && err == nil {
		if err = unread; name != "" {
			user = "instance profile " + name
		}
	}
	if vpc := slices.IndexFunc(ids, func(id string) bool { return strings.HasPrefix(id, "vpc-") }); vpc >= 0 && user == "" && err == nil {
		err = s.aws.Vacant(ctx, ids[vpc], ids)
	}
	return user, err
}

// user names a cluster that uses any of ids, or another run that uses any of runIDs, or is empty.
func (s *session) user(list func() ([]ocm.Tenant, error), ids, runIDs []string) (string, error) {
	tenants, err := list()
	if err != nil {
		return "", fmt.Errorf("list the clusters: %w", err)
	}
	own, err := s.Home.Read(s.Typed.Name)
	if err != nil {
		return "", err
	}
	cluster := own.Nodes[clusterNode(s.Typed.Name)]
	for _, tenant := range tenants {
		switch uses := slices.Contains(ids, s.identity.ProviderARN(tenant.Issuer)) || overlap(ids, tenant.Uses); {
		case uses && tenant.ID == cluster.CloudID && !cluster.Live():
			return "", &provision.Fault{Class: provision.Lagging, Message: "OCM still lists the cluster " + tenant.Name}
		case uses:
			return "cluster " + tenant.Name, nil
		}
	}
	return s.OtherRun(runIDs, flows.Active)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(id string) bool { return slices.Contains(b, id) })
}

// configUser names what shows that an OIDC config is someone else's, or is empty.
func (s *session) configUser(ctx context.Context, config ocm.OIDCConfig) (string, error) {
	provider := s.identity.ProviderARN(config.Issuer)
	if exists, err := s.aws.HasProvider(ctx, provider); exists || err != nil {
		return provider, err
	}
	return s.OtherRun([]string{config.ID}, func(*state.Run) bool { return true })
}
