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

// gated is a refusal whose details list the gates that have yet to be agreed to.
type gated struct {
	fault *provision.Fault
	gates []provision.UpgradeGate
}

func (g *gated) Error() string { return g.fault.Error() }

func (g *gated) Unwrap() error { return g.fault }

// withGates is the fault itself unless the reply lists some.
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
	refusal := &gated{fault: fault}
	for _, d := range reply.Details {
		// The id goes into a command that the user is told to run.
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

// ListedGates is for an upgrade that is not on offer yet, and so cannot be tried. It lists the gates of the version that the
// cluster lacks agreements to. Only the service can evaluate a gate's condition, so one that has a condition is left out.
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

// MissingGates tries a cluster's upgrade as a dry run, which changes nothing, and lists the gates that it lacks agreements to.
func (c *Client) MissingGates(ctx context.Context, cluster, version string) ([]provision.UpgradeGate, error) {
	_, err := Upgrade{Client: c}.schedule(ctx, UpgradeIn{Cluster: cluster, Version: version}, soonest(), true)
	if refusal, ok := errors.AsType[*gated](err); ok {
		return refusal.gates, nil
	}
	return nil, err
}

// passGates records the user's agreements, but only once there is one to every gate.
func (k Upgrade) passGates(ctx context.Context, in UpgradeIn) error {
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
		return &provision.ActionRequired{Reason: reason, Flags: strings.Join(flags, " "), HoldsDeletes: k.HoldsUpPools}
	}
	for _, gate := range gates {
		agreement := cmv1.NewVersionGateAgreement().VersionGate(cmv1.NewVersionGate().ID(gate.ID))
		if err := write(ctx, k.cluster(in.Cluster).GateAgreements().Add(), agreement); err != nil {
			return err
		}
	}
	return nil
}
