package ocm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Cluster is a cluster of any product. It is looked up by name, and its properties record its owner.
type Cluster struct{ *Client }

// ClusterOut contains a cluster's id and URLs.
type ClusterOut struct {
	ID         string `json:"id"`
	APIURL     string `json:"apiURL,omitzero"`
	ConsoleURL string `json:"consoleURL,omitzero"`
	// Hibernating means that the service rejects changes and deletion until the cluster is resumed.
	Hibernating bool `json:"hibernating,omitzero"`
	// Proxy contains the settings that the cluster was created with, if they are known.
	Proxy *ProxySettings `json:"proxy,omitzero"`
}

type (
	clusterOp   = provision.Op[ClusterOut]
	clusterSeen = provision.Observation[ClusterOut]
)

func (Cluster) Name() string { return "ocm.cluster" }

func (Cluster) Traits() provision.Traits { return provision.Traits{UniqueID: true, Cluster: true} }

// searchClusters lists the clusters that match the search, or all clusters if it is empty.
func (c *Client) searchClusters(ctx context.Context, search string) ([]*cmv1.Cluster, error) {
	request := c.clusters.Clusters().List()
	optional(request.Search, search)
	return listAll(ctx, request)
}

func (k Cluster) Observe(ctx context.Context, op clusterOp, in ClusterIn) (clusterSeen, error) {
	cluster, err := k.find(ctx, op, in.Name)
	if cluster == nil {
		return clusterSeen{}, err
	}
	seen := k.seen(cluster, op)
	switch {
	case op.Known != nil:
		seen.Out.Proxy = op.Known.Proxy
	case op.Adopting && in.Proxy != nil:
		seen.Out.Proxy = new(in.Proxy.unconfirmed())
	case op.Adopting:
	case op.Intent != nil && op.Intent.Token == op.Token:
		seen.Out.Proxy = in.Proxy
	case op.Intent != nil && seen.Owner == provision.Us:
		seen.Out.Proxy = liveProxy(cluster)
	}
	if seen.Owner != provision.Us {
		return seen, nil
	}
	logs := k.cluster(cluster.ID()).Logs()
	switch cluster.State() {
	case cmv1.ClusterStateInstalling:
		seen.Log = newLines(ctx, logs.Install(), op.LogSeen)
	case cmv1.ClusterStateUninstalling:
		seen.Log = newLines(ctx, logs.Uninstall(), op.LogSeen)
	case cmv1.ClusterStateError:
		if !op.Removing {
			seen.Log, seen.Detail = newLines(ctx, logs.Install(), op.LogSeen), k.failureReason(ctx, cluster)
		}
	case cmv1.ClusterStateReady:
		if op.LogSeen > 0 && !op.Removing {
			seen.Log = newLines(ctx, logs.Install(), op.LogSeen)
		}
	}
	return seen, nil
}

func (k Cluster) find(ctx context.Context, op clusterOp, name string) (*cmv1.Cluster, error) {
	if op.Known != nil {
		return get(ctx, k.cluster(op.Known.ID).Get())
	}
	found, err := k.searchClusters(ctx, "name = "+quote(name))
	var named *cmv1.Cluster
	for _, cluster := range found {
		if named == nil || op.OwnerOf(cluster.Properties()) == provision.Us {
			named = cluster
		}
	}
	return named, err
}

func (k Cluster) Listed(ctx context.Context, op clusterOp, in ClusterIn) (bool, error) {
	found, err := k.searchClusters(ctx, "name = "+quote(in.Name))
	return slices.ContainsFunc(found, func(cluster *cmv1.Cluster) bool { return cluster.ID() == op.Known.ID }), err
}

// Probe reads the cluster's subscription, which remains after deletion. A stale read cannot show it as deprovisioned too early.
func (k Cluster) Probe(ctx context.Context, op clusterOp, in ClusterIn) (provision.Evidence, error) {
	if op.Known == nil {
		return k.probeName(ctx, op, in), nil
	}
	reply, err := k.accounts.Subscriptions().List().Search("cluster_id = " + quote(op.Known.ID)).SendContext(ctx)
	for _, subscription := range reply.Items().Slice() {
		if subscription.ClusterID() == op.Known.ID && subscription.Status() == "Deprovisioned" {
			return provision.IsGone, nil
		}
	}
	return provision.NoEvidence, unlessMissing(err)
}

// probeName handles a create that got no reply. A dry run of the create only succeeds if no cluster has the name.
func (k Cluster) probeName(ctx context.Context, op clusterOp, in ClusterIn) provision.Evidence {
	in.Proxy = nil
	body, err := k.body(in, op.Tags())
	if err != nil || write(ctx, k.clusters.Clusters().Add().Parameter("dryRun", true), body) != nil {
		return provision.NoEvidence
	}
	return provision.IsGone
}

func (k Cluster) seen(cluster *cmv1.Cluster, op clusterOp) clusterSeen {
	seen := clusterSeen{Status: provision.Pending, Owner: op.OwnerOf(cluster.Properties()), CloudID: cluster.ID(),
		Out: clusterOut(cluster), Detail: string(cluster.State())}
	if op.Known != nil {
		// A known id proves ownership: ids are never reused, whereas anyone can edit the properties.
		seen.Owner = provision.Us
	}
	switch cluster.State() {
	case cmv1.ClusterStateReady, cmv1.ClusterStateHibernating, cmv1.ClusterStatePoweringDown:
		// Hibernation does not end by itself, so the engine must not wait. Preflight rejects the changes instead.
		seen.Status = provision.Ready
	case cmv1.ClusterStateError:
		seen.Status = provision.Failed
	case cmv1.ClusterStateUninstalling:
		if seen.Status = provision.Leaving; !op.Removing {
			seen.Status, seen.Detail = provision.Failed, "someone is deleting the cluster"
		}
	case cmv1.ClusterStateWaiting:
		if reason := cluster.Status().Description(); reason != "" {
			seen.Detail += ": " + k.vault.Quote(reason)
		}
	}
	return seen
}

func clusterOut(cluster *cmv1.Cluster) ClusterOut {
	return ClusterOut{ID: cluster.ID(), APIURL: cluster.API().URL(), ConsoleURL: cluster.Console().URL(), Hibernating: hibernating(cluster)}
}

func hibernating(cluster *cmv1.Cluster) bool {
	return cluster.State() == cmv1.ClusterStateHibernating || cluster.State() == cmv1.ClusterStatePoweringDown
}

// Hibernating reports whether a cluster is hibernating or powering down.
func (c *Client) Hibernating(ctx context.Context, id string) (bool, error) {
	cluster, err := get(ctx, c.cluster(id).Get())
	return hibernating(cluster), err
}

// newLines ignores errors, because an unreadable log must not fail an observation.
func newLines(ctx context.Context, log *cmv1.LogClient, seen int) []string {
	lines, _ := logLines(ctx, log, seen)
	return lines
}

// failureReason includes the names of failed inflight checks, if they can be read.
func (k Cluster) failureReason(ctx context.Context, cluster *cmv1.Cluster) string {
	status := cluster.Status()
	if latest, err := get(ctx, k.cluster(cluster.ID()).Status().Get()); err == nil {
		status = latest
	}
	reason := "the install failed: " + strings.TrimSpace(status.ProvisionErrorCode()+" "+
		cmp.Or(k.vault.Quote(cmp.Or(status.ProvisionErrorMessage(), status.Description())), "the service reported no reason"))
	reply, _ := k.cluster(cluster.ID()).InflightChecks().List().SendContext(ctx)
	for _, check := range reply.Items().Slice() {
		if check.State() == cmv1.InflightCheckStateFailed {
			reason += fmt.Sprintf(" (the %s check failed)", check.Name())
		}
	}
	return reason
}

func (k Cluster) Create(ctx context.Context, op clusterOp, in ClusterIn) (clusterSeen, error) {
	body, err := k.body(in, op.Tags())
	if err != nil {
		return clusterSeen{}, err
	}
	reply, err := send(ctx, k.clusters.Clusters().Add(), body)
	if err != nil {
		return clusterSeen{}, err
	}
	seen := k.seen(reply.Body(), op)
	seen.Owner, seen.Out.Proxy = provision.Us, in.Proxy
	return seen, nil
}

func (k Cluster) Delete(ctx context.Context, op clusterOp, _ ClusterIn) (bool, error) {
	_, err := k.cluster(op.Known.ID).Delete().SendContext(ctx)
	return false, err
}

// ClusterWithDomain returns the name of a cluster, other than the named one, that uses the domain prefix, or "".
func (c *Client) ClusterWithDomain(ctx context.Context, domain, name string) (string, error) {
	found, err := c.searchClusters(ctx, "domain_prefix = "+quote(domain))
	for _, cluster := range found {
		if cluster.Name() != name {
			return cluster.Name(), nil
		}
	}
	return "", err
}
