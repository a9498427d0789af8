package infra

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Guard returns the function that keeps a destroy from deleting a group that something else uses.
func Guard(env base.Env) func(ctx context.Context, group string, ids []string) (usedBy string, err error) {
	return func(ctx context.Context, group string, ids []string) (string, error) {
		if group == base.ClusterGroup || len(ids) == 0 {
			return "", nil
		}
		clusters := func() ([]ocm.Tenant, error) { return env.OCM.ClusterSummaries(ctx) }
		if env.DryRun() {
			// The run's own cluster still has its instance profile and network interfaces, so they would prove nothing.
			return usedBy(env, clusters, ids, startOtherRun(ctx, env, ids))
		}
		// OCM does not list the clusters of another organization, but their nodes use the worker role through an instance profile.
		profile := provision.Later(ctx, func(ctx context.Context) (string, error) {
			for _, n := range env.Run.LiveNodes() {
				if in, _, ok := provision.Stored(n, aws.Role{}); ok && n.Group == group && in.Purpose == accountPurpose(spec.Worker) {
					return env.AWS.InstanceProfile(ctx, in.Name)
				}
			}
			return "", nil
		})
		user, err := usedBy(env, clusters, ids, startOtherRun(ctx, env, ids))
		if name, profileErr := profile(); user == "" && err == nil {
			if err = profileErr; name != "" {
				user = "instance profile " + name
			}
		}
		vpc := slices.IndexFunc(ids, func(id string) bool { return strings.HasPrefix(id, "vpc-") })
		if vpc >= 0 && user == "" && err == nil {
			err = env.AWS.CheckVPCUnused(ctx, ids[vpc], ids)
		}
		return user, err
	}
}

// startOtherRun starts to look for another run that needs any of the ids, because shared state takes round trips too.
func startOtherRun(ctx context.Context, env base.Env, ids []string) (wait func() (string, error)) {
	return provision.Later(ctx, func(context.Context) (string, error) { return env.OtherUser(ids) })
}

// usedBy names a cluster that uses any of ids, or else the other run. It is empty if there is neither.
func usedBy(env base.Env, list func() ([]ocm.Tenant, error), ids []string, otherRun func() (string, error)) (string, error) {
	tenants, err := list()
	other, otherErr := otherRun()
	if err != nil {
		return "", fmt.Errorf("list the clusters: %w", err)
	}
	own, err := env.Home.Read(env.Typed.Name)
	if err != nil {
		return "", err
	}
	cluster := own.Nodes[base.ClusterNode(env.Typed.Name)]
	for _, tenant := range tenants {
		provider := env.Identity.ProviderARN(tenant.Issuer)
		switch uses := slices.ContainsFunc(ids, func(id string) bool { return id == provider || slices.Contains(tenant.Uses, id) }); {
		case env.Leaves(tenant.ID):
		case uses && (tenant.ID == cluster.CloudID && !cluster.Live() || env.Peer.Deleted(tenant.ID)):
			return "", &provision.Fault{Class: provision.Lagging, Message: "OCM still lists the cluster " + tenant.Name}
		case uses:
			return "cluster " + tenant.Name, nil
		}
	}
	return other, otherErr
}

func anyRun(*state.Run) bool { return true }

// adopted returns the id that the user named with --adopt, and whether the user answered at all.
func adopted(answers, ids []string) (id string, answered bool) {
	if at := slices.IndexFunc(ids, func(id string) bool { return slices.Contains(answers, id) }); at >= 0 {
		return ids[at], true
	}
	return "", slices.Contains(answers, provision.AdoptNone)
}

// mayExistUnrecorded reports whether a node's resource could exist without a record. A journal that has no record of
// the node is trusted, unless tagged resources show that the journal is incomplete.
func mayExistUnrecorded(run *state.Run, node string, resources []provision.Tagged) bool {
	return run.Nodes[node].Stage == "" && slices.ContainsFunc(resources, func(t provision.Tagged) bool {
		return !slices.ContainsFunc(run.LiveNodes(), func(n state.Node) bool { return n.CloudID == t.ID || n.Stage == state.Intended })
	})
}
