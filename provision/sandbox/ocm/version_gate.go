package ocm

import (
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

type versionGate struct {
	link
	Prefix      string `json:"version_raw_id_prefix"`
	Label       string `json:"label"`
	Value       string `json:"value"`
	Description string `json:"description"`
	Warning     string `json:"warning_message"`
	URL         string `json:"documentation_url"`
	STSOnly     bool   `json:"sts_only"`
}

// versionGates has no gate from 4.18 to 4.19, so that upgrades with and without a gate can both be tried.
var versionGates = []versionGate{{
	link:   linkTo("VersionGate", clustersAPI+"/version_gates", "00000000-0000-4000-8000-000000000420"),
	Prefix: "4.20", Label: "api.openshift.com/gate-ocp", Value: "4.20",
	Description: "OpenShift 4.20 removes Kubernetes APIs that were deprecated.",
	Warning:     "Move your workloads off those APIs before you upgrade.",
	URL:         "https://docs.sandbox.invalid/gates/4.20",
}}

type gateAgreement struct {
	link
	Gate   versionGate `json:"version_gate"`
	Agreed time.Time   `json:"agreed_timestamp"`
}

// gateFault is an error whose details list the gates that an upgrade needs agreements for.
type gateFault struct {
	fault
	missing []versionGate
}

func (f *gateFault) Unwrap() error { return &f.fault }

func (k *cluster) hasAgreed(gate versionGate) bool {
	return slices.ContainsFunc(k.Agreements, func(a gateAgreement) bool { return a.Gate.ID == gate.ID })
}

// missingGates returns the gates of the target minor version that the cluster has not agreed to.
func (k *cluster) missingGates(to string) []versionGate {
	return slices.DeleteFunc(slices.Clone(versionGates), func(g versionGate) bool {
		return !strings.HasPrefix(to, g.Prefix+".") || strings.HasPrefix(k.Spec.Version.RawID, g.Prefix+".") || k.hasAgreed(g)
	})
}

func listGates(c *call) (wire.Reply, error) { return list(c, versionGates, "id version_raw_id_prefix") }

func listAgreements(c *call, k *cluster) (wire.Reply, error) { return list(c, k.Agreements, "") }

func createAgreement(c *call, k *cluster) (wire.Reply, error) {
	in, err := decode[gateAgreement](c)
	if err != nil {
		return wire.Reply{}, err
	}
	i := slices.IndexFunc(versionGates, func(g versionGate) bool { return g.ID == in.Gate.ID })
	switch {
	case i < 0:
		return wire.Reply{}, notFound("Version gate '%s' not found", in.Gate.ID)
	case k.hasAgreed(in.Gate):
		return wire.Reply{}, invalid("An agreement to version gate '%s' already exists for cluster '%s'", in.Gate.ID, k.Spec.ID)
	}
	agreement := gateAgreement{linkTo("VersionGateAgreement", k.Spec.Href+"/gate_agreements", wire.UUID()), versionGates[i], c.Now}
	k.Agreements = append(k.Agreements, agreement)
	return created(agreement)
}
