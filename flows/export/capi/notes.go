package capi

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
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
	if w.Spec.Roles.MadeHere() {
		w.note("roles", "the roles and the OIDC config are only named, so Cluster API will never delete them.")
	}
	if len(w.Spec.Network.Subnets) == 0 {
		w.note("network", "the subnets are only named, so Cluster API will never delete the VPC.")
	}
}

// noteTheRest names the keys that no object has a field for.
func (w *writer) noteTheRest() {
	s := w.Spec
	lacks := func(set bool, key, what string) {
		if set {
			w.note(key, "Cluster API has no field for %s.%s", what, w.kept())
		}
	}
	if s.AWS.AccountID != "" {
		w.note("aws.accountID", "nothing holds the controllers to the account %s. They work in that of their own AWS identity.", s.AWS.AccountID)
	}
	if spec.GovCloud(s.Region) {
		w.note("region", "in GovCloud, the credentials' Secret must name that OCM in ocmApiUrl.")
	}
	lacks(spec.On(s.DeleteProtection), "deleteProtection", "delete protection")
	w.noteIngress()
	// An address may hold a user's name and password, so none is shown.
	lacks(!s.Network.Proxy.IsZero(), "network.proxy", "a proxy or a trust bundle")
	lacks(s.AWS.KMSKeyARN != "", "aws.kmsKeyARN", "the key of the workers' disks")
	if s.AWS.MetadataTokens != "" {
		w.note("aws.metadataTokens", "Cluster API has no field to make IMDSv2 %s. The node pools that it makes get the service's default.",
			strings.ToLower(string(s.AWS.MetadataTokens)))
	}
	var providers []string
	for _, provider := range s.IdentityProviders {
		providers = append(providers, provider.Name)
	}
	lacks(len(providers) > 0, "identityProviders", "identity providers ("+strings.Join(providers, ", ")+")")
	lacks(len(s.Groups) > 0, "groups", "the members of "+strings.Join(slices.Sorted(maps.Keys(s.Groups)), ", "))
}

func (w *writer) noteIngress() {
	for i, profile := range w.Spec.Ingress {
		key := "ingress"
		if i < len(w.Typed.Ingress) {
			key = fmt.Sprintf("ingress[%d]", i)
		}
		switch api := w.Spec.API.Visibility; {
		case profile.Name != spec.DefaultIngress:
			w.note(key, "Cluster API has no field for the further profile %s. --format manifests gives its IngressController.", profile.Name)
		case profile.Visibility == api:
		case w.Run != nil:
			w.note(key+".visibility", "Cluster API has no field for a %s default ingress beside a %s API.%s", profile.Visibility, api, w.kept())
		default:
			w.note(key+".visibility", "Cluster API has one visibility, so the default ingress will be %s like the API, and not %s. "+
				"Change it with `rosa edit ingress` before any application runs.", api, profile.Visibility)
		}
	}
}
