package ocm

import (
	"cmp"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// clusterPatch is the body of a PATCH. An omitted attribute is unchanged, and an empty string clears it.
type clusterPatch struct {
	link
	// Hypershift is accepted because the rosa CLI sends it with every change.
	Hypershift  *toggle `json:"hypershift"`
	TrustBundle *string `json:"additional_trust_bundle"`
	Proxy       *struct {
		HTTP    *string `json:"http_proxy"`
		HTTPS   *string `json:"https_proxy"`
		NoProxy *string `json:"no_proxy"`
	} `json:"proxy"`
	// Properties replace all that the cluster has, as Red Hat's Terraform provider expects.
	Properties map[string]string `json:"properties"`
	Channel    string            `json:"channel"`
	Version    struct {
		Kind  string `json:"kind"`
		Group string `json:"channel_group"`
	} `json:"version"`
	API struct {
		Listening listening `json:"listening"`
	} `json:"api"`
	AWS struct {
		BillingAccountID string `json:"billing_account_id"`
	} `json:"aws"`
}

func updateCluster(c *call, k *cluster) (wire.Reply, error) {
	in, err := decode[clusterPatch](c)
	if err != nil {
		return wire.Reply{}, err
	}
	if differs(in.ID, k.Spec.ID) || in.Hypershift != nil && in.Hypershift.Enabled != k.hosted() {
		return wire.Reply{}, invalid("Attributes 'id' and 'hypershift' can't be changed")
	}
	if p, old := in.Proxy, k.proxy(); p != nil {
		k.Spec.Proxy = &proxy{*cmp.Or(p.HTTP, &old.HTTP), *cmp.Or(p.HTTPS, &old.HTTPS), *cmp.Or(p.NoProxy, &old.NoProxy)}
	}
	if in.Properties != nil {
		k.Spec.Properties = in.Properties
	}
	if in.TrustBundle != nil {
		err = k.setTrustBundle(*in.TrustBundle)
	}
	if err := cmp.Or(k.checkProxy(), err, k.changeChannel(in.Channel, in.Version.Group), k.changeListening(in.API.Listening),
		c.changeBillingAccount(k, in.AWS.BillingAccountID)); err != nil {
		return wire.Reply{}, err
	}
	return ok(k.output())
}

func (k *cluster) changeListening(to listening) error {
	switch {
	case to == "":
		return nil
	case k.usesSTS() && !k.hosted():
		return invalid("Cannot update listening mode of cluster's API on an AWS STS cluster")
	case k.Spec.AWS.PrivateLink && !k.hosted():
		return invalid("Can't update listening mode on an AWS Private Link cluster")
	}
	k.Spec.API.Listening = to
	return to.check()
}

func (c *call) changeBillingAccount(k *cluster, to string) error {
	switch {
	case to == "":
		return nil
	case !k.hosted() || c.org.Gov:
		return invalid("Attribute 'aws.billing_account_id' is not supported for this %s cluster", k.typeName())
	}
	k.Spec.AWS.BillingAccountID = to
	return c.checkBillingAccount(to)
}
