package ocm

import (
	"cmp"
	"context"
	"maps"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Settings manages the settings that are sent when a cluster is created and that can be changed later.
type Settings struct{ *Client }

// SettingsIn contains the wanted settings. An empty value leaves the setting unchanged.
type SettingsIn struct {
	Cluster        string     `json:"cluster"`
	API            Visibility `json:"api.visibility,omitzero"`
	BillingAccount string     `json:"aws.billingAccount,omitzero"`
	// Channel is the channel group.
	Channel string `json:"channel,omitzero"`
}

func (in SettingsIn) Fixed() SettingsIn { return SettingsIn{Cluster: in.Cluster} }

// settingWriters adds each setting to an update request. The keys are the JSON keys of SettingsIn.
var settingWriters = map[string]func(*cmv1.ClusterBuilder, SettingsIn){
	"api.visibility":     func(c *cmv1.ClusterBuilder, in SettingsIn) { c.API(cmv1.NewClusterAPI().Listening(in.API.listening())) },
	"aws.billingAccount": func(c *cmv1.ClusterBuilder, in SettingsIn) { c.AWS(cmv1.NewAWS().BillingAccountID(in.BillingAccount)) },
	"channel":            func(c *cmv1.ClusterBuilder, in SettingsIn) { c.Version(cmv1.NewVersion().ChannelGroup(in.Channel)) },
}

// Settings returns the part of a create request, or of a live cluster, that can be changed later.
func (in ClusterIn) Settings() SettingsIn {
	return SettingsIn{API: in.API, BillingAccount: in.BillingAccount, Channel: cmp.Or(in.Channel, StableGroup)}
}

// Changes lists the fields that an update would change in a cluster with the live settings.
func (in SettingsIn) Changes(live SettingsIn) []provision.Field {
	live.Cluster = in.Cluster
	return slices.DeleteFunc(provision.Diff(live, in), func(f provision.Field) bool { return f.To == "" })
}

func (Settings) Name() string { return "ocm.settings" }

func (Settings) Traits() provision.Traits {
	return provision.Traits{Format: 2, Rewrites: slices.Sorted(maps.Keys(settingWriters))}
}

func (k Settings) changes(ctx context.Context, in SettingsIn) ([]provision.Field, error) {
	cluster, err := get(ctx, k.cluster(in.Cluster).Get())
	return in.Changes(liveInputs(cluster).Settings()), err
}

func (k Settings) Observe(ctx context.Context, _ bareOp, in SettingsIn) (bareSeen, error) {
	fields, err := k.changes(ctx, in)
	if len(fields) > 0 {
		return bareSeen{Status: provision.Drifted, Fields: fields, Detail: "has a different " + fields[0].Path}, err
	}
	return bareSeen{Status: provision.Ready}, err
}

// Update sends only the settings that differ. Some clusters reject even an unchanged visibility.
func (k Settings) Update(ctx context.Context, op bareOp, in SettingsIn) error {
	fields, err := k.changes(ctx, in)
	if err != nil {
		return err
	}
	change := cmv1.NewCluster()
	for _, wanted := range in.Changes(SettingsIn{}) {
		if op.MustSend(wanted.Path) || slices.ContainsFunc(fields, func(f provision.Field) bool { return f.Path == wanted.Path }) {
			settingWriters[wanted.Path](change, in)
		}
	}
	if change.Empty() {
		return nil
	}
	return write(ctx, k.cluster(in.Cluster).Update(), change)
}
