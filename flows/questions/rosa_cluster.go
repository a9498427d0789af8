package questions

import (
	"cmp"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	region  Key = "region"
	version Key = "version"
	billing Key = "aws.billingAccount"
	// awsFIPS is not ARO's key, so that a draft that was once for ARO does not turn FIPS on.
	awsFIPS Key = "aws.fips"
)

func inGovCloud(iv *Interview) bool {
	return !isARO(iv) && spec.GovCloud(cmp.Or(iv.Value(region), iv.reply(account).Account.Region))
}

func outsideGovCloud(iv *Interview) bool { return !inGovCloud(iv) }

func isBilled(iv *Interview) bool { return isHCP(iv) && !inGovCloud(iv) }

// govCloudSettings are not asked, since GovCloud allows nothing else.
func govCloudSettings(iv *Interview, s *spec.Spec) {
	if inGovCloud(iv) && isCluster(iv) {
		s.FIPS, s.API.Visibility = new(true), spec.Private
	}
}

func clusterNotes(iv *Interview) []Note {
	var notes []Note
	if inGovCloud(iv) && isCluster(iv) {
		notes = append(notes, Note{Text: "In GovCloud, FIPS is always on and the API is private."})
	}
	if isHCP(iv) && spec.On(iv.Spec().FIPS) {
		notes = append(notes, Note{Text: "With FIPS, ROSA HCP needs a KMS key of yours for etcd."})
	}
	return notes
}

func deleteProtectionQuestion(wasOn bool) *Question {
	return &Question{
		Key: "deleteProtection", Kind: One, Label: "Delete protection", brief: "delete protection %s",
		options: offOrOn("The service refuses to delete the cluster"),
		set: func(s *spec.Spec, value string) *spec.Problem {
			if value == on || wasOn {
				s.DeleteProtection = new(value == on)
			}
			return nil
		},
	}
}

func clusterPage() *Page {
	protection := deleteProtectionQuestion(false)
	protection.Advanced, protection.when = true, isCluster
	return &Page{ID: "cluster", Name: "Cluster", Title: "Name and region", products: onAWS, notes: clusterNotes, complete: govCloudSettings, Questions: []*Question{
		nameQuestion("Lower-case letters, digits and hyphens."),
		{
			Key: region, Kind: One, Label: "Region", List: regions, unlisted: unlisted{help: "Its code, such as eu-west-1"},
			fallback: func(iv *Interview) string {
				if preferred := iv.reply(account).Account.Region; offered(each(iv.reply(regions).Choices, choiceOption), preferred) {
					return preferred
				}
				return "us-east-2"
			},
			tell: func(iv *Interview, value string) string {
				if inGovCloud(iv) && isCluster(iv) {
					return value + " (GovCloud: FIPS on, Private API)"
				}
				return value
			},
			set: text(func(s *spec.Spec) *string { return &s.Region }),
		},
		{
			Key: version, Kind: One, Label: "OpenShift version", brief: "OpenShift %s", List: versions, when: isCluster,
			unlisted: unlisted{help: "X.Y.Z or X.Y; left empty, the default. Cluster API needs X.Y.Z.", optional: true},
			fallback: defaultVersion,
			set:      text(func(s *spec.Spec) *string { return &s.Version }),
		},
		billingQuestion(),
		{
			Key: "domain", Label: "Domain prefix", brief: "domain %s", Advanced: true, when: isCluster,
			Help: "Part of the cluster's URLs. Left empty, one is chosen for you.",
			set:  text(func(s *spec.Spec) *string { return &s.Domain }),
		},
		tagsQuestion("AWS", (*Interview).OwnAccount),
		protection,
		fipsQuestion(awsFIPS, both(isCluster, outsideGovCloud)),
		// With FIPS its lack is a problem, which brings it into the open.
		{
			Key: "aws.etcdKMSKeyARN", Label: "KMS key for etcd", brief: "etcd key %s", Advanced: true, when: both(isCluster, isHCP),
			Help: "The ARN of a key in this region. FIPS needs one.",
			set:  text(func(s *spec.Spec) *string { return &s.AWS.EtcdKMSKeyARN }),
		},
		{
			Key: "aws.kmsKeyARN", Label: "KMS key for disks", brief: "disk key %s", Advanced: true, when: both(isCluster, (*Interview).OwnAccount),
			Help: "The ARN of a key in this region. Left empty, the account's default.",
			set:  text(func(s *spec.Spec) *string { return &s.AWS.KMSKeyARN }),
		},
	}}
}

// defaultVersion is the one that the service recommends, if it does.
func defaultVersion(iv *Interview) string {
	for _, choice := range iv.reply(versions).Choices {
		if choice.Default {
			return choice.Value
		}
	}
	return ""
}

// billingQuestion is optional because preflight finds the account when there is only one.
func billingQuestion() *Question {
	return &Question{
		Key: billing, Kind: One, Label: "Billing account", brief: "billed to %s",
		Help: "The AWS account that pays the service's fees.", List: billingAccounts, optional: true,
		unlisted: unlisted{help: "The id of the AWS account that pays the service's fees. Only Cluster API needs it now."},
		when: func(iv *Interview) bool {
			several := !iv.loaded(billingAccounts) || len(iv.reply(billingAccounts).Choices) > 1
			return isCluster(iv) && isBilled(iv) && (several || iv.Typed(billing) != "" || iv.Reset(billing) != "")
		},
		gated:    true,
		fallback: func(iv *Interview) string { return iv.Target().AWSAccount },
		set:      text(func(s *spec.Spec) *string { return &s.AWS.BillingAccount }),
	}
}
