package questions

import "github.com/shiftwiz/shiftwiz/flows/spec"

const (
	kind    Key = "kind"
	region  Key = "region"
	billing Key = "aws.billingAccount"
)

func rosaPages() []*Page {
	return []*Page{productPage(), clusterPage(), prefixesPage(), oidcPage(), networkPage(), ingressPage(), workersPage()}
}

func isCluster(iv *Interview) bool { return iv.Value(kind) == string(spec.KindCluster) }

func productPage() *Page {
	return &Page{ID: "product", Name: "Product", Title: "What do you want to create?", Questions: []*Question{{
		Key: kind, Kind: One, Label: "Product", paths: []string{"product"},
		Help: "Red Hat OpenShift Service on AWS, with hosted control planes.",
		options: fixed(
			Option{Value: string(spec.KindCluster), Label: "ROSA HCP cluster", Note: "With its roles, OIDC and network"},
			Option{Value: string(spec.KindRoleConfig), Label: "Roles and OIDC alone", Note: "A RoleConfig, for a cluster to use later"},
		),
		set: text(func(s *spec.Spec) *spec.Kind { return &s.Kind }),
	}}}
}

func clusterPage() *Page {
	return &Page{ID: "cluster", Name: "Cluster", Title: "Name and region", Questions: []*Question{
		{
			Key: Name, Label: "Name", Help: "Lower-case letters, digits and hyphens.",
			fallback: func(iv *Interview) string { return iv.setup.DefaultName },
			set:      text(func(s *spec.Spec) *string { return &s.Name }),
		},
		{
			Key: region, Kind: One, Label: "Region", List: regions,
			fallback: func(iv *Interview) string {
				if preferred := iv.setup.Account.Region; offered(each(iv.reply(regions).choices, choiceOption), preferred) {
					return preferred
				}
				return "us-east-2"
			},
			set: text(func(s *spec.Spec) *string { return &s.Region }),
		},
		{
			Key: "version", Kind: One, Label: "OpenShift version", brief: "OpenShift %s", List: versions, when: isCluster,
			set: text(func(s *spec.Spec) *string { return &s.Version }),
		},
		billingQuestion(),
		{
			Key: "domain", Label: "Domain prefix", brief: "domain %s", Advanced: true, when: isCluster,
			Help: "Part of the cluster's URLs. Left empty, one is chosen for you.",
			set:  text(func(s *spec.Spec) *string { return &s.Domain }),
		},
		{
			Key: "tags", Label: "Tags", brief: "tags %s", Advanced: true, set: setTags,
			Help: "For the AWS resources, such as team=payments, env=prod",
		},
		{
			Key: "deleteProtection", Kind: One, Label: "Delete protection", brief: "delete protection %s", Advanced: true, when: isCluster,
			options: fixed(
				Option{Value: "false", Label: "Off", brief: "off"},
				Option{Value: "true", Label: "On", brief: "on", Note: "The service refuses to delete the cluster"},
			),
			set: func(s *spec.Spec, value string) *spec.Problem {
				s.DeleteProtection = value == "true"
				return nil
			},
		},
	}}
}

// billingQuestion is optional because preflight finds the account when there is only one.
func billingQuestion() *Question {
	return &Question{
		Key: billing, Kind: One, Label: "Billing account", brief: "billed to %s",
		Help: "The AWS account that pays the service's fees.", List: billingAccounts, optional: true,
		when: func(iv *Interview) bool {
			several := !iv.loaded(billingAccounts) || len(iv.reply(billingAccounts).choices) > 1
			return isCluster(iv) && (several || iv.Typed(billing) != "" || iv.Reset(billing) != "")
		},
		gated:    true,
		fallback: func(iv *Interview) string { return iv.setup.Account.AWSAccount },
		set:      text(func(s *spec.Spec) *string { return &s.AWS.BillingAccount }),
	}
}
