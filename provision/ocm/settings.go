package ocm

import (
	"cmp"
	"context"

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

// Changes lists the fields that an update would change in a cluster with the live settings.
func (in SettingsIn) Changes(live SettingsIn) []provision.Field {
	return provision.Diff(live, SettingsIn{live.Cluster, cmp.Or(in.API, live.API), cmp.Or(in.BillingAccount, live.BillingAccount),
		cmp.Or(in.Channel, live.Channel)})
}

func liveClusterSettings(cluster *cmv1.Cluster) SettingsIn {
	return SettingsIn{cluster.ID(), visibilityOf(cluster.API().Listening()), cluster.AWS().BillingAccountID(), channelGroup(cluster)}
}

func (Settings) Name() string { return "ocm.settings" }

func (Settings) Traits() provision.Traits {
	return provision.Traits{Format: 2, Rewrites: []string{"api.visibility", "aws.billingAccount", "channel"}}
}

func (k Settings) live(ctx context.Context, in SettingsIn) (SettingsIn, error) {
	reply, err := k.cluster(in.Cluster).Get().SendContext(ctx)
	return liveClusterSettings(reply.Body()), err
}

func (k Settings) Observe(ctx context.Context, _ bareOp, in SettingsIn) (bareSeen, error) {
	live, err := k.live(ctx, in)
	if fields := in.Changes(live); len(fields) > 0 {
		return bareSeen{Status: provision.Drifted, Fields: fields, Detail: "has a different " + fields[0].Path}, err
	}
	return bareSeen{Status: provision.Ready}, err
}

// Update sends only the settings that differ. Some clusters reject even an unchanged visibility.
func (k Settings) Update(ctx context.Context, op bareOp, in SettingsIn) error {
	live, err := k.live(ctx, in)
	if err != nil {
		return err
	}
	change := cmv1.NewCluster()
	if in.API != "" && (in.API != live.API || op.MustSend("api.visibility")) {
		change.API(cmv1.NewClusterAPI().Listening(in.API.listening()))
	}
	if in.BillingAccount != "" && (in.BillingAccount != live.BillingAccount || op.MustSend("aws.billingAccount")) {
		change.AWS(cmv1.NewAWS().BillingAccountID(in.BillingAccount))
	}
	if in.Channel != "" && (in.Channel != live.Channel || op.MustSend("channel")) {
		change.Version(cmv1.NewVersion().ChannelGroup(in.Channel))
	}
	if change.Empty() {
		return nil
	}
	return write(ctx, k.cluster(in.Cluster).Update(), change)
}
