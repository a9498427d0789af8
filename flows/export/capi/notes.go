package capi

import (
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/kube"
)

// unchanged ends a note about a setting that the objects lack, and that the controllers do not touch.
func (w *writer) unchanged() string { return strings.TrimRight(" "+w.Outcome(""), " ") }

// noteTakeover says what the controllers do to an existing cluster.
func (w *writer) noteTakeover() {
	w.Note("name: the controller adds the user %s-capi-admin to cluster-admins, and removes any audit log role, registry settings "+
		"and log forwarders that were set elsewhere. Deleting the Cluster object deletes the cluster.", w.Spec.Name)
	w.Note("version: %s is the version that shiftwiz recorded, on the %s channel. If the cluster has been upgraded since, set "+
		"its current version, because the controller schedules an upgrade to any other.", w.Spec.Version, w.channel())
	if w.Spec.Roles.MakesOperatorRoles() {
		w.Note("roles: the objects only refer to the roles and the OIDC config, so Cluster API will never delete them.")
	}
	if len(w.Spec.Network.Subnets) == 0 {
		w.Note("network: the objects only refer to the subnets, so Cluster API will never delete the VPC.")
	}
}

// noteUnsupported reports the keys that no object has a field for.
func (w *writer) noteUnsupported() {
	s, proxy := w.Spec, w.Spec.Network.Proxy
	unsupported := func(isSet bool, key, what string, security bool) {
		if isSet {
			w.OmitSecurity(key, security && w.IsNew(), "Cluster API has no field for %s.%s", what, w.unchanged())
		}
	}
	if s.AWS.AccountID != "" {
		w.Omit("aws.accountID", "the controllers use the account of their own AWS identity, even if it is not %s.", s.AWS.AccountID)
	}
	unsupported(s.Kind == spec.KindRoleConfig, "region", "a ROSARoleConfig's region", false)
	if spec.GovCloud(s.Region) {
		w.Note("region: in GovCloud, set ocmApiUrl in the credentials' Secret to the URL of GovCloud's OCM.")
	}
	unsupported(spec.On(s.DeleteProtection), "deleteProtection", "delete protection", true)
	w.noteIngress()
	// A proxy's URL may include a user name and password, so the note does not show it.
	unsupported(proxy.Forwards() || len(proxy.NoProxy) > 0, "network.proxy", "a proxy", true)
	unsupported(proxy.TrustBundleFile != "", "network.proxy.trustBundleFile", "a trust bundle", true)
	unsupported(s.AWS.KMSKeyARN != "", "aws.kmsKeyARN", "the key of the workers' disks", true)
	if s.AWS.MetadataTokens != "" {
		w.OmitSecurity("aws.metadataTokens", w.IsNew() && w.RequiresIMDSv2(), "Cluster API has no field to make IMDSv2 %s. "+
			"The node pools that it creates get the service's default.", strings.ToLower(string(s.AWS.MetadataTokens)))
	}
	var providers []string
	for _, provider := range s.IdentityProviders {
		providers = append(providers, provider.Name)
	}
	// Omitting a provider or a member grants nobody access, so it does not weaken the cluster.
	unsupported(len(providers) > 0, "identityProviders", "identity providers ("+strings.Join(providers, ", ")+")", false)
	unsupported(len(s.Groups) > 0, "groups", "the members of "+strings.Join(slices.Sorted(maps.Keys(s.Groups)), ", "), false)
}

func (w *writer) noteIngress() {
	// A run that waits for a kubeconfig has not applied its additional profiles yet.
	applied := export.ByName(w.Subject, kube.Ingress{}, func(in kube.IngressIn) string { return in.Name })
	for i, profile := range w.Spec.Ingress {
		key, api := w.IngressKey(i), w.Spec.API.Visibility
		exposed := profile.Visibility == spec.Private && api == spec.Public
		switch {
		case profile.Name != spec.DefaultIngress:
			w.OmitSecurity(key, !applied[profile.Name].Exists && (exposed || profile.RouteSelector+profile.NamespaceSelector != ""),
				"Cluster API has no field for the additional profile %s. --format manifests exports its IngressController.", profile.Name)
		case profile.Visibility != api:
			w.OmitSecurity(key+".visibility", exposed && w.IsNew(), "Cluster API has no field for a %s default ingress with a %s API. %s",
				profile.Visibility, api, w.Outcome("It will be "+string(api)+"; run `rosa edit ingress` before you deploy applications."))
		}
	}
}
