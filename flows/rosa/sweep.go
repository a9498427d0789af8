package rosa

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

// Sweep implements flows.Surveyor.
func (p *Product) Sweep(ctx context.Context, req flows.Request) ([]provision.Tagged, []flows.Check) {
	s, err := p.session(req)
	if err != nil {
		return nil, flows.Unreachable(err).Checks
	}
	checks := s.signIn(s.caller(ctx), provision.Later(ctx, s.ocm.Account)).Checks
	var all []provision.Tagged
	if check := &checks[0]; s.identity.Account != "" && len(check.Problems) == 0 {
		check.Found = provision.Printable(s.identity.Caller)
		all = s.sweepAWS(ctx, check)
	}
	if check := &checks[len(checks)-1]; s.account.User != "" {
		check.Found = provision.Printable(fmt.Sprintf("%s of organization %s, at %s", s.account.User, s.account.Organization, s.gateway.URL))
		clusters, err := s.liveClusters(ctx, req.Typed.Name)
		check.Fail("list the clusters", err)
		for _, c := range clusters {
			all = provision.AppendTagged(all, provision.ClusterType, c.Out.ID, c.In.Region, c.Properties)
		}
	}
	return all, checks
}

func (s *session) liveClusters(ctx context.Context, name string) ([]ocm.LiveCluster, error) {
	return provision.Read(ctx, func(ctx context.Context) ([]ocm.LiveCluster, error) { return s.ocm.LiveClusters(ctx, name) })
}

// sweepAWS only warns of a listing that is denied. Accounts often forbid whole regions, and a
// recovery looks up all that its spec describes anyway.
func (s *session) sweepAWS(ctx context.Context, check *flows.Check) []provision.Tagged {
	in := func(region string) *aws.Client { return s.AWS.In(region, s.log) }
	sweeps, regions := s.aws.GlobalSweeps(in), []string{s.Typed.Region}
	if s.Typed.Region == "" {
		var err error
		if regions, err = provision.Read(ctx, s.aws.Regions); err != nil {
			regions = []string{cmp.Or(s.AWS.Region(), "us-east-1")}
			check.Warn(fmt.Sprintf("could not list the regions, so only %s was searched: %v", regions[0], err))
		}
	}
	for _, region := range regions {
		for what, sweep := range in(region).RegionalSweeps() {
			sweeps[what+" of "+region] = sweep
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
