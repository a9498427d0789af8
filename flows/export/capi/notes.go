package capi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/kube"
)

// kept ends a note on something that the objects lack, and that the controllers do not touch.
func (w *writer) kept() string {
	if w.Run == nil {
		return ""
	}
	return " The cluster keeps what it has."
}

// noteTakeover says what the controllers do to a cluster that they find.
func (w *writer) noteTakeover() {
	w.note("name", "the controller adds the user %s-capi-admin to cluster-admins, and removes any audit log role, registry settings "+
		"and log forwarders that were set elsewhere. Deleting the Cluster object deletes the cluster.", w.Spec.Name)
	w.note("version", "%s is what the run recorded, on the stable channel. If the cluster has moved on, put in what it has: "+
		"the controller schedules an upgrade to any other.", w.Spec.Version)
	if w.Spec.Roles.MakesOperatorRoles() {
		w.note("roles", "the roles and the OIDC config are only named, so Cluster API will never delete them.")
	}
	if len(w.Spec.Network.Subnets) == 0 {
		w.note("network", "the subnets are only named, so Cluster API will never delete the VPC.")
	}
}

// noteTheRest names the keys that no object has a field for.
func (w *writer) noteTheRest() {
	s := w.Spec
	lacks := func(set bool, key, what string, security bool) {
		if set {
			w.notes.Dropped(key, "Cluster API has no field for "+what+"."+w.kept(), security && w.Run == nil)
		}
	}
	if s.AWS.AccountID != "" {
		w.note("aws.accountID", "nothing holds the controllers to the account %s. They work in that of their own AWS identity.", s.AWS.AccountID)
	}
	if spec.GovCloud(s.Region) {
		w.note("region", "in GovCloud, the credentials' Secret must name that OCM in ocmApiUrl.")
	}
	lacks(spec.On(s.DeleteProtection), "deleteProtection", "delete protection", true)
	w.noteIngress()
	// An address may hold a user's name and password, so none is shown.
	lacks(s.Network.Proxy.Forwards() || len(s.Network.Proxy.NoProxy) > 0, "network.proxy", "a proxy", true)
	lacks(s.Network.Proxy.TrustBundleFile != "", "network.proxy.trustBundleFile", "a trust bundle", true)
	lacks(s.AWS.KMSKeyARN != "", "aws.kmsKeyARN", "the key of the workers' disks", true)
	if s.AWS.MetadataTokens != "" {
		w.notes.Dropped("aws.metadataTokens", "Cluster API has no field to make IMDSv2 "+strings.ToLower(string(s.AWS.MetadataTokens))+
			". The node pools that it makes get the service's default.", w.Run == nil && w.RequiresIMDSv2())
	}
	var providers []string
	for _, provider := range s.IdentityProviders {
		providers = append(providers, provider.Name)
	}
	// A provider or a member that is missing lets nobody in, so the cluster is no weaker for it.
	lacks(len(providers) > 0, "identityProviders", "identity providers ("+strings.Join(providers, ", ")+")", false)
	lacks(len(s.Groups) > 0, "groups", "the members of "+strings.Join(slices.Sorted(maps.Keys(s.Groups)), ", "), false)
}

func (w *writer) noteIngress() {
	// A run that waits for a kubeconfig has yet to apply its additional profiles.
	applied := export.ByName(w.Subject, kube.Ingress{}, func(in kube.IngressIn) string { return in.Name })
	for i, profile := range w.Spec.Ingress {
		key, api := w.IngressKey(i), w.Spec.API.Visibility
		exposed := profile.Visibility == spec.Private && api == spec.Public
		switch {
		case profile.Name != spec.DefaultIngress:
			w.notes.Dropped(key, "Cluster API has no field for the additional profile "+profile.Name+". --format manifests gives its IngressController.",
				!applied[profile.Name].Exists && (exposed || profile.RouteSelector != "" || profile.NamespaceSelector != ""))
		case profile.Visibility == api:
		case w.Run != nil:
			w.note(key+".visibility", "Cluster API has no field for a %s default ingress beside a %s API.%s", profile.Visibility, api, w.kept())
		default:
			w.notes.Dropped(key+".visibility", fmt.Sprintf("Cluster API has one visibility, so the default ingress will be %s like the API, and not %s. "+
				"Change it with `rosa edit ingress` before any application runs.", api, profile.Visibility), exposed)
		}
	}
}
