package questions

import (
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// kind is answered with a spec.Kind of ROSA HCP, with classicRoles, or with another spec.Product.
	kind  Key = "kind"
	cloud Key = "azure.cloud"
	ccs   Key = "aws.ccs"

	classicRoles = "rosa-classic RoleConfig"
)

var (
	onAzure = []spec.Product{spec.ARO}
	onAWS   = []spec.Product{spec.ROSAHCP, spec.ROSAClassic, spec.OSD}
	onROSA  = []spec.Product{spec.ROSAHCP, spec.ROSAClassic}
)

// pages are those of all products. Each product's own stand in its order.
func pages() []*Page {
	return []*Page{
		productPage(),
		clusterPage(), prefixesPage(), oidcPage(),
		networkPage("A private one in each zone; a public one too for a public API or ingress.", spec.ROSAHCP),
		networkPage("A private and a public one in each of 1 or 3 zones; for PrivateLink, private ones alone.", spec.ROSAClassic, spec.OSD),
		aroClusterPage(), groupPage(), vnetPage(),
		ingressPage(),
		workersPage(),
		machinesPage(), identityPage(),
	}
}

// Product is the one that is chosen.
func (iv *Interview) Product() spec.Product {
	switch chosen := spec.Product(iv.Typed(kind)); {
	case iv.edit != nil:
		return iv.edit.now.Product
	case chosen.Offering().Cloud != "":
		return chosen
	case chosen == classicRoles:
		return spec.ROSAClassic
	default:
		return spec.ROSAHCP
	}
}

// OwnAccount is false of a cluster that is to run in Red Hat's AWS account.
func (iv *Interview) OwnAccount() bool { return !isOSD(iv) || iv.ccs() }

func (iv *Interview) ccs() bool {
	if iv.edit != nil {
		return spec.On(iv.edit.now.AWS.CCS)
	}
	return iv.Value(ccs) == on
}

// Target has the chosen product's AWS account or Azure subscription, once that is known.
func (iv *Interview) Target() state.Target {
	if iv.edit != nil {
		return iv.edit.Target
	}
	if isARO(iv) {
		return state.Target{AzureSubscription: iv.Value(subscription)}
	}
	return state.Target{AWSAccount: iv.reply(account).Account.AWSAccount}
}

func isARO(iv *Interview) bool { return iv.Product().Offering().OnAzure() }

func isHCP(iv *Interview) bool { return iv.Product().Offering().Hosted }

func isOSD(iv *Interview) bool { return iv.Product().Offering().Subscription }

// isClassic is true of ROSA classic and of OSD, which has the same shape.
func isClassic(iv *Interview) bool { return iv.Product().Offering().MachinePools }

func isCluster(iv *Interview) bool { return kindOf(iv.Value(kind)) == spec.KindCluster }

func kindOf(answer string) spec.Kind {
	if answer == string(spec.KindRoleConfig) || answer == classicRoles {
		return spec.KindRoleConfig
	}
	return spec.KindCluster
}

func productPage() *Page {
	return &Page{ID: "product", Name: "Product", Title: "What do you want to create?", Questions: []*Question{
		{
			Key: kind, Kind: One, Label: "Product", paths: []string{"product"}, options: products,
			Help: "You sign in only to the one that you choose.", unlisted: unlisted{help: "You sign in to nothing, and end with files."},
			set: func(s *spec.Spec, value string) *spec.Problem {
				s.Kind = kindOf(value)
				return nil
			},
		},
		{
			Key: cloud, Kind: One, Label: "Azure cloud", when: isARO,
			options: fixed(
				Option{Value: string(spec.AzurePublic), Label: "Public", brief: "public cloud", Note: "portal.azure.com"},
				Option{Value: string(spec.AzureUSGovernment), Label: "US Government", brief: "US Government cloud", Note: "portal.azure.us"},
			),
			set: text(func(s *spec.Spec) *spec.AzureCloud { return &s.Azure.Cloud }),
		},
		{
			Key: ccs, Kind: One, Label: "Runs in", brief: "in %s", when: isOSD,
			options: fixed(
				Option{Value: off, Label: "Red Hat's AWS account", Note: "You need no AWS account; Red Hat bills it all"},
				Option{Value: on, Label: "Your own AWS account", brief: "your own AWS account", Note: "CCS: AWS bills you for what the cluster uses"},
			),
			set: flag(func(s *spec.Spec) **bool { return &s.AWS.CCS }),
		},
	}}
}

func products(*Interview) []Option {
	return []Option{
		{Value: string(spec.KindCluster), Label: "ROSA HCP cluster", Note: "On AWS, with its roles, OIDC and network"},
		{Value: string(spec.KindRoleConfig), Label: "Roles and OIDC alone", Note: "On AWS, for a ROSA HCP cluster to use later"},
		{Value: string(spec.ARO), Label: "ARO cluster", Note: "On Azure, with its network and service principal"},
		{Value: string(spec.ROSAClassic), Label: "ROSA classic cluster", Note: "On AWS, with its control plane in your account"},
		{Value: classicRoles, Label: "Classic roles and OIDC", Note: "On AWS, for a ROSA classic cluster to use later"},
		{Value: string(spec.OSD), Label: "OpenShift Dedicated", Note: "OSD, in Red Hat's AWS account or your own"},
	}
}
