package capi

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

func (w *writer) newCluster() {
	w.checkVersion()
	if w.Spec.AWS.BillingAccount == "" && !spec.GovCloud(w.Spec.Region) {
		// The controller would bill whichever account it runs in, and the field cannot change.
		w.problems.Add("aws.billingAccount", "is missing, and only the service knows which accounts can be billed",
			"set it to the 12-digit id of the AWS account that pays for ROSA")
	}
	w.cluster(w.newRoles(), w.newNetwork(), w.newPools())
}

// existingCluster refers to the roles and subnets directly, because a ROSARoleConfig or a ROSANetwork would create duplicates.
func (w *writer) existingCluster() {
	cluster := export.Find(w.Subject, ocm.Cluster{}, nil)
	if !cluster.Exists {
		w.problems.Add("", "the journal of "+w.Spec.Name+" has no cluster", "add --fresh to export a copy to create from scratch")
		return
	}
	w.noteTakeover()
	w.cluster(w.directRoles(export.RolesOf(cluster.In)), placement{Subnets: cluster.In.Subnets, Zones: cluster.In.Zones}, w.existingPools())
}

func (w *writer) cluster(roles roleFields, place placement, pools []nodePool) {
	s := w.Spec
	plane := controlPlaneSpec{Name: s.Name, Domain: s.Domain, Region: s.Region, Version: s.Version, ChannelGroup: w.channel(),
		BillingAccount: s.AWS.BillingAccount, Access: s.API.Visibility, EtcdKey: s.AWS.EtcdKMSKeyARN,
		roleFields: roles, placement: place, DefaultPool: share(w.FirstPool(), 0, 1).machines, Tags: w.clusterTags()}
	if spec.On(s.FIPS) {
		plane.FIPS = "Enabled"
	}
	plane.Network = ranges{s.Network.CIDR, s.Network.PodCIDR, s.Network.ServiceCIDR, s.Network.HostPrefix}

	meta := metadata{Name: s.Name}
	add(w, controlPlaneType, meta, plane)
	add(w, rosaClusterType, meta, struct{}{})
	for _, pool := range pools {
		w.machinePool(pool)
	}
	// The Cluster is last, because it starts the controllers. For a node pool that has no
	// object yet, they create one with one replica.
	add(w, clusterType, meta, clusterSpec{rosaClusterType.named(s.Name), controlPlaneType.named(s.Name)})
}

func (w *writer) checkVersion() {
	if _, err := semver.StrictNewVersion(w.Spec.Version); err == nil {
		return
	}
	const fix = "use an X.Y.Z that `rosa list versions --hosted-cp` shows"
	if w.Spec.Version == "" {
		w.problems.Add("version", "is missing, and Cluster API needs the patch version", fix)
	} else {
		w.problems.Add("version", fmt.Sprintf("%q is not the full patch version that Cluster API needs", w.Spec.Version), fix)
	}
}

// AWS accepts the letters of any script in a tag, but the webhook accepts only these.
var tagText = regexp.MustCompile(`^[\w .:/=+@-]*$`)

func (w *writer) clusterTags() map[string]string {
	tags := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(w.Spec.Tags)) {
		if value := w.Spec.Tags[key]; tagText.MatchString(key + value) {
			tags[key] = value
		} else {
			w.Omit("tags."+key, "omitted from the ROSAControlPlane, whose tags must be ASCII.%s", w.unchanged())
		}
	}
	return tags
}

func (w *writer) channel() string { return cmp.Or(string(w.Spec.Channel), ocm.StableGroup) }
