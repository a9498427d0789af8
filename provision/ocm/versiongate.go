package ocm

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// gateError is an error reply that lists the version gates that still need an agreement.
type gateError struct {
	fault *provision.Fault
	gates []provision.UpgradeGate
}

func (g *gateError) Error() string { return g.fault.Error() }

func (g *gateError) Unwrap() error { return g.fault }

// withGates returns a gateError if the reply lists version gates, and otherwise the fault.
func withGates(fault *provision.Fault, body []byte) error {
	var reply struct {
		Details []struct {
			Kind, ID, Description string
			Warning               string `json:"warning_message"`
			URL                   string `json:"documentation_url"`
		}
	}
	if json.Unmarshal(body, &reply) != nil {
		return fault
	}
	refusal := &gateError{fault: fault}
	for _, d := range reply.Details {
		// The id is validated because it appears in a command that the user is told to run.
		if gateID.MatchString(d.ID) && (d.Kind == "" || d.Kind == cmv1.VersionGateKind) {
			refusal.gates = append(refusal.gates, upgradeGate(d.ID, d.Description, d.Warning, d.URL))
		}
	}
	if len(refusal.gates) == 0 {
		return fault
	}
	return refusal
}

var gateID = regexp.MustCompile(`^\w[-\w.]*$`)

func upgradeGate(id, description, warning, url string) provision.UpgradeGate {
	return provision.UpgradeGate{ID: id, URL: url, Description: strings.TrimSpace(description + " " + warning)}
}

// ListedGates lists the version's gates that the cluster has no agreement for. It is for upgrades that are not available
// yet, where a dry run is impossible. It omits gates that have a condition, which only the service can evaluate.
func (c *Client) ListedGates(ctx context.Context, cluster, version string) (missing []provision.UpgradeGate, err error) {
	gates, err := listAll(ctx, c.clusters.VersionGates().List())
	if err != nil {
		return nil, err
	}
	agreements, err := listAll(ctx, c.cluster(cluster).GateAgreements().List())
	for _, g := range gates {
		applies := g.VersionRawIDPrefix() == minorOf(version) && g.ClusterCondition() == "" && (!g.STSOnly() || c.product.rosa())
		agreed := slices.ContainsFunc(agreements, func(a *cmv1.VersionGateAgreement) bool { return a.VersionGate().ID() == g.ID() })
		if applies && !agreed && gateID.MatchString(g.ID()) {
			missing = append(missing, upgradeGate(g.ID(), g.Description(), g.WarningMessage(), g.DocumentationURL()))
		}
	}
	return missing, err
}

// MissingGates sends a dry run of a cluster's upgrade, and returns the gates that the cluster has no agreement for.
func (c *Client) MissingGates(ctx context.Context, cluster, version string) ([]provision.UpgradeGate, error) {
	_, err := c.schedule(ctx, UpgradeIn{Cluster: cluster, Version: version}, earliestStart(), true)
	if refusal, ok := errors.AsType[*gateError](err); ok {
		return refusal.gates, nil
	}
	return nil, err
}

// agreeToGates records the user's agreements, but only if the user has agreed to every gate.
func (k Upgrade) agreeToGates(ctx context.Context, in UpgradeIn) error {
	gates, err := k.MissingGates(ctx, in.Cluster, in.Version)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(gates, func(g provision.UpgradeGate) bool { return !slices.Contains(k.Agree, g.ID) }) {
		var reasons, flags []string
		for _, gate := range gates {
			reasons, flags = append(reasons, gate.String()), append(flags, "--agree "+gate.ID)
		}
		reason := "the upgrade to " + in.Version + " needs your agreement to " + strings.Join(reasons, ", and to ")
		return &provision.ActionRequired{Reason: reason, Flags: strings.Join(flags, " "), HoldsDeletes: k.BlocksNewPools}
	}
	for _, gate := range gates {
		agreement := cmv1.NewVersionGateAgreement().VersionGate(cmv1.NewVersionGate().ID(gate.ID))
		if err := write(ctx, k.cluster(in.Cluster).GateAgreements().Add(), agreement); err != nil {
			return err
		}
	}
	return nil
}
