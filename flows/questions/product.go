package questions

import (
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// productKey is answered with the value of one of the productChoices.
	productKey Key = "kind"
	azureCloud Key = "azure.cloud"
	ccs        Key = "aws.ccs"
)

// productChoice is something that the wizard can create. Drafts store its option's value.
type productChoice struct {
	product            spec.Product
	kind               spec.Kind
	value, label, note string
}

var productChoices = []productChoice{
	{spec.ROSAHCP, spec.KindCluster, "Cluster", "ROSA HCP cluster", "On AWS, with its roles, OIDC and network"},
	{spec.ROSAHCP, spec.KindRoleConfig, "RoleConfig", "Roles and OIDC alone", "On AWS, for a later ROSA HCP cluster"},
	{spec.ARO, spec.KindCluster, "aro", "ARO cluster", "On Azure, with its network and service principal"},
	{spec.ROSAClassic, spec.KindCluster, "rosa-classic", "ROSA classic cluster", "On AWS, with its control plane in your account"},
	{spec.ROSAClassic, spec.KindRoleConfig, "rosa-classic RoleConfig", "Classic roles and OIDC", "On AWS, for a later classic cluster"},
	{spec.OSD, spec.KindCluster, "osd", "OpenShift Dedicated", "OSD, in Red Hat's AWS account or your own"},
}

func (c productChoice) option() Option { return Option{Value: c.value, Label: c.label, Note: c.note} }

func productOverrides() overrides {
	return overrides{"product": func(q *Question) {
		q.Key, q.otherPaths, q.set = productKey, []string{"kind"}, nil
		q.options = fixed(slice.Map(productChoices, productChoice.option)...)
	}}
}

// header is the edited run's spec, or the part of a new spec that decides which keys it supports.
// It reads the answers directly, because whether a question is asked depends on it.
func header(iv *Interview) spec.Spec {
	if editing(iv) {
		return iv.run.current
	}
	at := slices.IndexFunc(productChoices, func(c productChoice) bool { return c.value == iv.typed(productKey) })
	choice := productChoices[max(0, at)]
	ownAccount := choice.product.Offering().Subscription && iv.typed(ccs) == on
	return spec.Spec{Product: choice.product, Kind: choice.kind, AWS: spec.AWS{CCS: &ownAccount}}
}

// Product is the chosen product.
func (iv *Interview) Product() spec.Product { return iv.cache.header.Product }

// OwnAccount is false for a cluster in Red Hat's AWS account.
func (iv *Interview) OwnAccount() bool { return iv.cache.header.OwnAccount() }

// Target has the chosen product's AWS account or Azure subscription, once that is known.
func (iv *Interview) Target() state.Target {
	switch {
	case editing(iv):
		return iv.run.Target
	case onAzure(iv):
		return state.Target{AzureSubscription: iv.Value(subscription)}
	default:
		return state.Target{AWSAccount: iv.Lists.reply(spec.ListAccount).Account.AWSAccount}
	}
}

func offering(iv *Interview) spec.Offering { return iv.Product().Offering() }

func onAzure(iv *Interview) bool { return offering(iv).OnAzure() }

func isCluster(iv *Interview) bool { return iv.cache.header.Kind != spec.KindRoleConfig }
