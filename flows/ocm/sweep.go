package ocm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Sweep implements flows.Product.
func (p *Product) Sweep(ctx context.Context, req flows.Request) ([]provision.Tagged, []flows.Check) {
	s, err := p.session(req)
	if err != nil {
		return nil, flows.Unreachable(err).Checks
	}
	// The listings go out beside the sign-in, and are not waited for if that fails.
	listing, stop := context.WithCancel(ctx)
	defer stop()
	var onAWS flows.Check
	var all []provision.Tagged
	var sweeping sync.WaitGroup
	if s.product != ocm.Dedicated {
		sweeping.Go(func() { all = s.sweepAWS(listing, &onAWS) })
	}
	named := provision.Later(ctx, func(ctx context.Context) ([]ocm.LiveCluster, error) { return s.ocm.LiveClusters(ctx, req.Typed.Name) })
	checks := s.signIn(s.caller(ctx), provision.Later(ctx, s.ocm.Account)).Checks
	signedIn := s.identity.Account != "" && len(checks[0].Problems) == 0
	if !signedIn {
		stop()
	}
	if sweeping.Wait(); signedIn {
		onAWS.Name, onAWS.Found = checks[0].Name, s.identity.Caller
		checks[0] = onAWS
	} else {
		all = nil
	}
	clusters, err := named()
	if check := &checks[len(checks)-1]; s.account.User != "" {
		check.Found = fmt.Sprintf("%s of organization %s, at %s", s.account.User, s.account.Organization, s.gateway.URL)
		check.Fail("list the clusters", err)
		for _, c := range clusters {
			all = provision.AppendTagged(all, provision.ClusterType, c.Out.ID, c.In.Region, c.Properties)
		}
	}
	return all, checks
}

// mayBeUnrecorded suits a stored run's sweep. It rules out what the journal has, and names that the spec cannot give.
func (s *session) mayBeUnrecorded(name, id string) bool {
	roles := s.Typed.Roles
	named := name == "" || strings.HasSuffix(name, "-oidc-"+s.RunID[:8]) ||
		strings.HasPrefix(name, roles.AccountPrefix+"-") || strings.HasPrefix(name, roles.OperatorPrefix+"-")
	return named && !slices.ContainsFunc(s.Run.LiveNodes(), func(n state.Node) bool { return n.CloudID == id })
}

// describes reports whether a stored run's spec has resources of the sort that a sweep lists. Without a run, it may have any.
func (s *session) describes(sort string) bool {
	switch typed := s.Typed; {
	case s.Run.Seq == 0 || s.Adopting != provision.NotAdopting:
		return true
	case sort == "roles", sort == "policies", sort == "OIDC providers":
		return typed.Roles.OperatorPrefix != ""
	case sort == "buckets", sort == "secrets":
		return typed.Roles.OIDC.Type == spec.Unmanaged && typed.Roles.OIDC.ID == ""
	default:
		return typed.Kind == spec.KindCluster && len(typed.Network.Subnets) == 0
	}
}

func (s *session) liveClusters(ctx context.Context, name string) ([]ocm.LiveCluster, error) {
	return provision.Read(ctx, func(ctx context.Context) ([]ocm.LiveCluster, error) { return s.ocm.LiveClusters(ctx, name) })
}

// sweepAWS only warns of a listing that is denied. Accounts often forbid whole regions, and a
// recovery looks up all that its spec describes anyway.
func (s *session) sweepAWS(ctx context.Context, check *flows.Check) []provision.Tagged {
	in := func(region string) *aws.Client { return s.AWS.In(region, s.log) }
	sweeper := aws.Sweeper{Client: s.aws, Only: aws.Everything}
	if s.Run.Seq > 0 && s.Adopting == provision.NotAdopting {
		sweeper.Only = s.mayBeUnrecorded
	}
	sweeps, regions := sweeper.GlobalSweeps(in), []string{s.Typed.Region}
	maps.DeleteFunc(sweeps, func(what string, _ aws.Sweep) bool { return !s.describes(what) })
	if s.Typed.Region == "" {
		var err error
		if regions, err = provision.Read(ctx, s.aws.Regions); err != nil {
			regions = []string{cmp.Or(s.AWS.Region(), "us-east-1")}
			check.Warn(fmt.Sprintf("could not list the regions, so only %s was searched: %v", regions[0], err))
		}
	}
	for _, region := range regions {
		for what, sweep := range in(region).RegionalSweeps() {
			if s.describes(what) {
				sweeps[what+" of "+region] = sweep
			}
		}
	}
	names := slices.Sorted(maps.Keys(sweeps))
	found, errs := make([][]provision.Tagged, len(names)), make([]error, len(names))
	var all sync.WaitGroup
	for i, what := range names {
		all.Go(func() { found[i], errs[i] = sweeps[what](ctx) })
	}
	all.Wait()
	var missed []string
	var why error
	for i, err := range errs {
		if provision.Is(err, provision.Permanent) || err != nil && s.Typed.Region == "" {
			missed, why = append(missed, names[i]), cmp.Or(why, err)
		} else {
			check.Fail("list the "+names[i], err)
		}
	}
	if shown := 3; len(missed) > shown {
		missed = append(missed[:shown], fmt.Sprintf("%d more", len(missed)-shown))
	}
	if why != nil {
		check.Warn(fmt.Sprintf("could not search the %s: %v", strings.Join(missed, ", "), why))
	}
	return slices.Concat(found...)
}
