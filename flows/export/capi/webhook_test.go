package capi_test

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// admitted has the fields that the provider's webhooks read, of all kinds together. It shares no type with the writer.
type admitted struct {
	Kind     string
	Metadata struct {
		Name      string
		Namespace *string
		Labels    map[string]string
	}
	Spec struct {
		Version                                         string
		RosaRoleConfigRef, RosaNetworkRef               *struct{ Name string }
		OIDCID, TrustPolicyExternalID                   string
		InstallerRoleARN, SupportRoleARN, WorkerRoleARN string
		RolesRef, AdditionalTags                        map[string]string
		Subnets, AvailabilityZones                      []string
		AvailabilityZoneCount                           int
		Network                                         struct{ MachineCIDR, PodCIDR, ServiceCIDR string }
		FIPS, EtcdEncryptionKMSARN                      string
		EnableExternalAuthProviders                     bool
		ExternalAuthProviders                           []struct{}
		ClusterRegistryConfig                           struct {
			RegistrySources struct{ AllowedRegistries, BlockedRegistries []string }
		}
		OIDCProviderType                      string
		AccountRoleConfig, OperatorRoleConfig struct{ Prefix, Version, OIDCID, TrustPolicyExternalID string }
		NodePoolName, NodeDrainGracePeriod    string
		Replicas                              int
		Autoscaling                           struct{ MinReplicas, MaxReplicas int }
	}
}

var (
	fullVersion = regexp.MustCompile(`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)$`)
	plainTag    = regexp.MustCompile(`^[a-zA-Z0-9\s_.:=+@/-]*$`)
	keyARN      = regexp.MustCompile(`^arn:aws[\w-]*:kms:[\w-]+:\d{12}:key/(mrk-[0-9a-f]{32}|[0-9a-f-]{36})$`)
	objectName  = regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`)
	externalID  = regexp.MustCompile(`^[a-zA-Z0-9=,.@:/-]*$`)
	rolesRef    = strings.Fields("controlPlaneOperatorARN imageRegistryARN ingressARN kmsProviderARN kubeCloudControllerARN " +
		"networkARN nodePoolManagementARN storageARN")
)

// refusals names the rules that a stream breaks: the webhooks', and those of the CRDs that a spec could break.
func refusals(stream string) (broken []string) {
	seen := map[string]bool{}
	for document := range strings.SplitSeq(stream, "\n---\n") {
		o := decode[admitted](document)
		rules := kindRules(o)
		rules["no namespace"] = o.Metadata.Namespace == nil
		rules["object name"] = objectName.MatchString(o.Metadata.Name) && len(o.Metadata.Name) <= 63 && !seen[o.Kind+o.Metadata.Name]
		rules["external id"] = externalID.MatchString(o.Spec.TrustPolicyExternalID + o.Spec.AccountRoleConfig.TrustPolicyExternalID)
		rules["tags"] = len(o.Spec.AdditionalTags) <= 50
		for key, value := range o.Spec.AdditionalTags {
			rules["tags"] = rules["tags"] && key != "" && len(key) <= 128 && len(value) <= 256 && !strings.HasPrefix(key, "aws:") &&
				plainTag.MatchString(key+value)
		}
		seen[o.Kind+o.Metadata.Name] = true
		for _, rule := range slices.Sorted(maps.Keys(rules)) {
			if !rules[rule] {
				broken = append(broken, rule)
			}
		}
	}
	return broken
}

func kindRules(o admitted) map[string]bool {
	switch s := o.Spec; o.Kind {
	case "ROSAControlPlane":
		return controlPlaneRules(o)
	case "ROSANetwork":
		return map[string]bool{"zones or a count": (len(s.AvailabilityZones) > 0) != (s.AvailabilityZoneCount != 0)}
	case "ROSARoleConfig":
		short := func(prefix string) bool { return objectName.MatchString(prefix) && len(prefix) <= 4 }
		return map[string]bool{
			"version":   fullVersion.MatchString(s.AccountRoleConfig.Version),
			"OIDC type": (s.OIDCProviderType == "Unmanaged") == (s.OperatorRoleConfig.OIDCID != ""),
			"prefixes":  short(s.AccountRoleConfig.Prefix) && short(s.OperatorRoleConfig.Prefix)}
	case "ROSAMachinePool":
		drain, _ := time.ParseDuration(s.NodeDrainGracePeriod)
		return map[string]bool{
			"version":        s.Version == "" || fullVersion.MatchString(s.Version),
			"drain period":   drain <= 7*24*time.Hour,
			"node pool name": objectName.MatchString(s.NodePoolName) && len(s.NodePoolName) <= 15}
	case "AWSClusterControllerIdentity":
		return map[string]bool{"identity name": o.Metadata.Name == "default"}
	}
	return map[string]bool{}
}

func controlPlaneRules(o admitted) map[string]bool {
	s := o.Spec
	direct := []string{s.OIDCID, s.InstallerRoleARN, s.SupportRoleARN, s.WorkerRoleARN}
	for _, field := range rolesRef {
		direct = append(direct, s.RolesRef[field])
	}
	registries := s.ClusterRegistryConfig.RegistrySources
	return map[string]bool{
		"version": fullVersion.MatchString(s.Version),
		"roles one way": s.RosaRoleConfigRef != nil && strings.Join(direct, "")+s.TrustPolicyExternalID == "" ||
			s.RosaRoleConfigRef == nil && !slices.Contains(direct, ""),
		"network one way": s.RosaNetworkRef != nil && s.Subnets == nil && s.AvailabilityZones == nil ||
			s.RosaNetworkRef == nil && len(s.Subnets) > 0 && len(s.AvailabilityZones) > 0,
		"ranges": !slices.ContainsFunc([]string{s.Network.MachineCIDR, s.Network.PodCIDR, s.Network.ServiceCIDR}, func(text string) bool {
			_, err := netip.ParsePrefix(text)
			return err != nil
		}),
		"etcd key":      keyARN.MatchString(s.EtcdEncryptionKMSARN) || s.EtcdEncryptionKMSARN == "" && s.FIPS != "Enabled",
		"external auth": s.EnableExternalAuthProviders || len(s.ExternalAuthProviders) == 0,
		"registries":    len(registries.AllowedRegistries) == 0 || len(registries.BlockedRegistries) == 0,
	}
}

func TestEachWebhookRuleCatchesABrokenExport(t *testing.T) {
	byReference := render(t, offline("demo", settled+"tags: {team: a}")).Text()
	direct := render(t, offline("demo", settled+oneSubnet+"roles: {existing: {"+accountRoles+", operatorPrefix: p}}")).Text()
	const plane, pool, vpc = "  rosaClusterName: demo\n", "  nodePoolName: workers\n", "  availabilityZoneCount: 1\n"
	var manyTags string
	for i := range 50 {
		manyTags += "    " + strings.Repeat("k", i+1) + ": v\n"
	}
	for _, c := range []struct{ text, from, to, rule string }{
		{byReference, plane, plane + "  oidcID: abc\n", "roles one way"},
		{byReference, plane, plane + "  rolesRef: {storageARN: a}\n", "roles one way"},
		{byReference, plane, plane + "  trustPolicyExternalID: abc\n", "roles one way"},
		{direct, "  oidcID: abc123\n", "", "roles one way"},
		{direct, "workerRoleARN", "other", "roles one way"},
		{direct, "kmsProviderARN", "other", "roles one way"},
		{byReference, plane, plane + "  subnets: []\n", "network one way"},
		{byReference, plane, plane + "  availabilityZones: []\n", "network one way"},
		{direct, "availabilityZones", "other", "network one way"},
		{direct, "subnets:", "other:", "network one way"},
		{byReference, vpc, "", "zones or a count"},
		{byReference, vpc, vpc + "  availabilityZones: [us-east-2a]\n", "zones or a count"},
		{byReference, "Type: Managed", "Type: Unmanaged", "OIDC type"},
		{byReference, "  operatorRoleConfig:\n", "  operatorRoleConfig:\n    oidcID: abc\n", "OIDC type"},
		{byReference, "prefix: demo", "prefix: demos", "prefixes"},
		{byReference, "    version: 4.20.3", `    version: "4.20"`, "version"},
		{direct, "version: 4.20.3", `version: "4.20"`, "version"},
		{direct, pool, pool + "  version: \"4.20\"\n", "version"},
		{direct, plane, plane + "  fips: Enabled\n", "etcd key"},
		{direct, plane, plane + "  etcdEncryptionKMSARN: alias/mine\n", "etcd key"},
		{direct, plane, plane + "  trustPolicyExternalID: a_b\n", "external id"},
		{direct, "machineCIDR: 10.20.0.0/16", "machineCIDR: 10.20.0.0", "ranges"},
		{direct, plane, plane + "  externalAuthProviders: [{}]\n", "external auth"},
		{direct, plane, plane + "  clusterRegistryConfig: {registrySources: {allowedRegistries: [a], blockedRegistries: [b]}}\n",
			"registries"},
		{byReference, "  additionalTags:\n", "  additionalTags:\n" + manyTags, "tags"},
		{direct, plane, plane + "  additionalTags: {'aws:a': b}\n", "tags"},
		{direct, plane, plane + "  additionalTags: {a: é}\n", "tags"},
		{direct, plane, plane + "  additionalTags: {" + strings.Repeat("k", 129) + ": b}\n", "tags"},
		{direct, pool, pool + "  additionalTags: {a: " + strings.Repeat("v", 257) + "}\n", "tags"},
		{direct, pool, pool + "  nodeDrainGracePeriod: 169h\n", "drain period"},
		{direct, pool, "  nodePoolName: sixteen-letters-x\n", "node pool name"},
		{direct, "\nkind: ROSACluster", "\nkind: AWSClusterControllerIdentity", "identity name"},
		{direct, "\nkind: ROSACluster", "\nkind: Cluster", "object name"},
		{direct, "metadata:\n", "metadata:\n  namespace: default\n", "no namespace"},
	} {
		if got := refusals(strings.Replace(c.text, c.from, c.to, 1)); !slices.Equal(got, []string{c.rule}) {
			t.Errorf("%q in place of %q breaks %q, want %q", c.to, c.from, got, c.rule)
		}
	}
}
