package questions

import (
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// kind is answered with a spec.Kind of ROSA HCP, or with spec.ARO.
	kind  Key = "kind"
	cloud Key = "azure.cloud"
)

// pages are those of both products. Each product's own stand in its order.
func pages() []*Page {
	return []*Page{
		productPage(),
		clusterPage(), prefixesPage(), oidcPage(), networkPage(),
		aroClusterPage(), groupPage(), vnetPage(),
		ingressPage(),
		workersPage(),
		machinesPage(), identityPage(),
	}
}

// Product is the one that is chosen.
func (iv *Interview) Product() spec.Product {
	if iv.setup.OffersARO && iv.Typed(kind) == string(spec.ARO) {
		return spec.ARO
	}
	return spec.ROSAHCP
}

// Target has the chosen product's AWS account or Azure subscription, once that is known.
func (iv *Interview) Target() state.Target {
	if isARO(iv) {
		return state.Target{AzureSubscription: iv.Value(subscription)}
	}
	return state.Target{AWSAccount: iv.reply(account).account.AWSAccount}
}

func isARO(iv *Interview) bool { return iv.Product() == spec.ARO }

func isCluster(iv *Interview) bool { return iv.Value(kind) != string(spec.KindRoleConfig) }

func productPage() *Page {
	return &Page{ID: "product", Name: "Product", Title: "What do you want to create?", Questions: []*Question{
		{
			Key: kind, Kind: One, Label: "Product", paths: []string{"product"}, options: products,
			Help: "You sign in only to the one that you choose.",
			set: func(s *spec.Spec, value string) *spec.Problem {
				if s.Kind = spec.Kind(value); s.Product == spec.ARO {
					s.Kind = spec.KindCluster
				}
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
	}}
}

func products(iv *Interview) []Option {
	options := []Option{
		{Value: string(spec.KindCluster), Label: "ROSA HCP cluster", Note: "On AWS, with its roles, OIDC and network"},
		{Value: string(spec.KindRoleConfig), Label: "Roles and OIDC alone", Note: "On AWS, for a ROSA cluster to use later"},
	}
	if iv.setup.OffersARO {
		options = append(options, Option{Value: string(spec.ARO), Label: "ARO cluster", Note: "On Azure, with its network and service principal"})
	}
	return options
}
