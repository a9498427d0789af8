package questions

import "github.com/shiftwiz/shiftwiz/flows/spec"

const (
	region  Key = "region"
	billing Key = "aws.billingAccount"
)

func clusterPage() *Page {
	return &Page{ID: "cluster", Name: "Cluster", Title: "Name and region", product: spec.ROSAHCP, Questions: []*Question{
		nameQuestion(),
		{
			Key: region, Kind: One, Label: "Region", List: regions,
			fallback: func(iv *Interview) string {
				if preferred := iv.reply(account).account.Region; offered(each(iv.reply(regions).choices, choiceOption), preferred) {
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
		tagsQuestion("AWS"),
		{
			Key: "deleteProtection", Kind: One, Label: "Delete protection", brief: "delete protection %s", Advanced: true, when: isCluster,
			options: offOrOn("The service refuses to delete the cluster"),
			set: func(s *spec.Spec, value string) *spec.Problem {
				s.DeleteProtection = value == on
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
		fallback: func(iv *Interview) string { return iv.Target().AWSAccount },
		set:      text(func(s *spec.Spec) *string { return &s.AWS.BillingAccount }),
	}
}
