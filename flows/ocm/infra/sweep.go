package infra

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

// Sweep lists the AWS resources that have the tags of any run. A listing that is denied is only a warning, because accounts
// often forbid whole regions, and a recovery looks up everything that its spec describes anyway.
func Sweep(ctx context.Context, env base.Env, in func(region string) *aws.Client, defaultRegion func() string) (
	_ []provision.Tagged, check flows.Check,
) {
	// For a stored run, the sweep looks only for resources that its spec describes and its journal lacks.
	stored := env.Run.Seq > 0 && env.Adopting == provision.NotAdopting
	sweeper := aws.Sweeper{Client: env.AWS}
	if stored {
		sweeper.Only = func(resourceType, id string) bool { return mayBelongToRun(env, resourceType, id) }
	}
	sweeps, regions := sweeper.GlobalSweeps(in), []string{env.Typed.Region}
	maps.DeleteFunc(sweeps, func(what string, _ aws.Sweep) bool { return stored && !describes(env.Typed, what) })
	if env.Typed.Region == "" {
		var err error
		if regions, err = provision.Read(ctx, env.AWS.Regions); err != nil {
			regions = []string{cmp.Or(defaultRegion(), "us-east-1")}
			check.Warn(fmt.Sprintf("could not list the regions, so only %s was searched: %v", regions[0], err))
		}
	}
	for _, region := range regions {
		for what, sweep := range in(region).RegionalSweeps() {
			if !stored || describes(env.Typed, what) {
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
		if provision.Is(err, provision.Permanent) || err != nil && env.Typed.Region == "" {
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
	return slices.Concat(found...), check
}

// mayBelongToRun rules out the resources that the journal contains, and the names that the spec cannot produce.
func mayBelongToRun(env base.Env, resourceType, id string) bool {
	roles, name := env.Typed.Roles, path.Base(id)
	named := resourceType == aws.ProviderType || strings.HasSuffix(name, issuerSuffix(env.RunID)) ||
		strings.HasPrefix(name, roles.AccountPrefix+"-") || strings.HasPrefix(name, roles.OperatorPrefix+"-")
	return named && !slices.ContainsFunc(env.Run.LiveNodes(), func(n state.Node) bool { return n.CloudID == id })
}

// describes reports whether a spec has resources of the type that a sweep lists.
func describes(s spec.Spec, sweep string) bool {
	switch sweep {
	case "roles", "policies", "OIDC providers":
		return s.Roles.OperatorPrefix != ""
	case "buckets", "secrets":
		return s.Roles.OIDC.Type == spec.Unmanaged && s.Roles.OIDC.ID == ""
	default:
		return s.Kind == spec.KindCluster && len(s.Network.Subnets) == 0
	}
}
