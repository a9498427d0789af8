package outline

import (
	"cmp"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

func (b *builder) cluster(e *entry) Line {
	s, line := b.preview.Resolved, Line{Subject: "cluster " + e.name}
	switch {
	case e.action == provision.Create:
		line.Text = join(release(s), when(s.Version == "", "default version"), settings(s), foundations(s),
			labelled("billed to account", when(s.AWS.BillingAccount != b.preview.Target.AWSAccount, s.AWS.BillingAccount)))
	case e.action == provision.Update:
		line.Edits, line.Effects = edits(e.changes, "", "azure.", "network.proxy."), clusterEffects(s, e.changes)
	case b.destroying:
		line.Text = release(s) + ", and all data in it"
	default:
		line.Text = "the failed install, which is deleted first"
	}
	return line
}

func release(s spec.Spec) string {
	return join(strings.TrimSpace(s.Product.Title()+" "+s.Version), s.Region)
}

func settings(s spec.Spec) string {
	return join(
		when(s.API.Visibility != "", strings.ToLower(string(s.API.Visibility))+" API"),
		when(spec.On(s.AWS.PrivateLink), "PrivateLink"),
		when(spec.On(s.FIPS), "FIPS"),
		labelled("disks encrypted with", lastPart(cmp.Or(s.AWS.KMSKeyARN, s.Azure.DiskEncryptionSet))),
		labelled("etcd encrypted with", lastPart(s.AWS.EtcdKMSKeyARN)),
		when(s.AWS.MetadataTokens == "Optional", "IMDSv1 allowed"),
		when(spec.On(s.Azure.EncryptionAtHost), "encryption at host"),
		when(spec.On(s.DeleteProtection), "delete protection"),
		labelled("expires after", s.ExpiresAfter),
		labelled("channel", when(s.Channel != "stable", string(s.Channel))),
		labelled("domain", when(s.CustomDomain(), s.Domain)),
		labelled("control plane on", s.Azure.ControlPlaneMachineType),
		named("tag", pairs(s.Tags), " "),
	)
}

// foundations are what the cluster uses and the plan does not create, so that no other line shows them.
func foundations(s spec.Spec) string {
	proxy := s.Network.Proxy
	return join(
		when(len(s.Network.Subnets) > 0, "in "+count(len(s.Network.Subnets), "existing subnet")),
		when(spec.IsAzureID(s.Azure.WorkerSubnet), "in an existing vnet"),
		when(s.Azure.OutboundType == spec.UserDefinedRouting, "egress through your route table"),
		labelled("proxy", cmp.Or(proxy.HTTPS.String(), proxy.HTTP.String())),
		when(proxy.TrustBundleFile != "", "additional trusted CAs"),
		when(spec.On(s.Azure.PreconfiguredNSG), "your own security groups"),
		labelled("roles from", s.Roles.Ref),
		when(s.Roles.Existing != nil, "existing roles"),
		labelled("service principal", s.Azure.ServicePrincipal.ClientID),
	)
}

func clusterEffects(s spec.Spec, changes []provision.Change) (effects []string) {
	switch {
	case upgrades(changes) && s.Offering().Hosted:
		effects = append(effects, "Upgrades the control plane. This cannot be undone.")
	case upgrades(changes):
		effects = append(effects, "Upgrades the cluster, which restarts every node in turn. This cannot be undone.")
	}
	if len(slice.First(changes, isOf("proxy")).Fields) > 0 {
		effects = append(effects, proxyEffect(s))
	}
	return effects
}

// proxyEffect follows HyperShift's list of what rolls out a node pool, and Red Hat's instructions for changing a proxy.
func proxyEffect(s spec.Spec) string {
	if s.Offering().Hosted {
		return "A change of the proxy replaces every node in turn."
	}
	return "A change of the proxy restarts every node in turn."
}

func ingressOf(s spec.Spec, name string) spec.Ingress {
	return slice.First(s.Ingress, func(in spec.Ingress) bool { return in.Name == name })
}

func (b *builder) ingress(e *entry) Line {
	line := Line{Subject: "ingress " + e.name}
	if e.action == provision.Update {
		line.Edits = edits(e.changes, "ingress[].")
		if e.name != spec.DefaultIngress && fieldOf(e.changes, "ingress", "visibility").Path != "" {
			line.Effects = []string{"Gets a new address, and is down until DNS has that address."}
		}
		return line
	}
	in := ingressOf(b.specOf(e), e.name)
	line.Text = join(strings.ToLower(string(in.Visibility)), when(in.Domain != "", "*."+in.Domain),
		labelled("routes with", in.RouteSelector), labelled("namespaces with", in.NamespaceSelector),
		when(in.Replicas != nil, count(number(in.Replicas), "replica")), labelled("certificate from", in.CertificateSecret))
	return line
}

func number(n *int) int { return *cmp.Or(n, new(0)) }
