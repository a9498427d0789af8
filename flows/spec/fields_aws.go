package spec

import "fmt"

// AWS has the settings that only the products on AWS take.
type AWS struct {
	AccountID      string         `json:"accountID,omitzero"`
	BillingAccount string         `json:"billingAccount,omitzero"`
	PrivateLink    *bool          `json:"privateLink,omitzero"`
	MetadataTokens MetadataTokens `json:"metadataTokens,omitzero"`
	KMSKeyARN      string         `json:"kmsKeyARN,omitzero"`
	EtcdKMSKeyARN  string         `json:"etcdKMSKeyARN,omitzero"`
	CCS            *bool          `json:"ccs,omitzero"`
}

var (
	accountFormat = newFormat(`^\d{12}$`, "an AWS account id", "use its 12 digits")
	keyFormat     = newFormat(`^arn:aws[a-z-]*:kms:([a-z0-9-]+):\d{12}:key/(mrk-[0-9a-f]{32}|`+guid+`)$`, "a KMS key ARN",
		"use one such as arn:aws:kms:REGION:ACCOUNT:key/ID, and not an alias")
)

func awsFields() []Field {
	const exampleKey = "arn:aws:kms:us-east-2:123456789012:key/00000000-0000-4000-8000-000000000001"
	key := Rule{formats: []format{keyFormat}, check: checkKey}
	return []Field{
		{Path: "aws", Doc: "Settings of ROSA and OSD.", On: onOCM, RoleConfig: true},
		{
			Path: "aws.accountID", Label: "AWS account", Example: `"123456789012"`, RoleConfig: true, OwnAccount: true,
			Doc: "A safeguard: shiftwiz refuses to run in any other AWS account.", Rule: accountFormat.optional(),
		},
		{
			Path: "aws.billingAccount", Label: "Billing account", Example: `"210987654321"`, On: onHCP, Mutable: onHCP, Sticky: true,
			Doc: "The linked AWS account that pays the ROSA service fee.", Rule: accountFormat.optional(),
		},
		{
			Path: "aws.privateLink", Label: "PrivateLink", OwnAccount: true, Neutral: "false",
			Doc: "Make Red Hat reach the cluster through PrivateLink. It needs a private API. On ROSA, a private API implies it.",
		},
		{
			Path: "aws.metadataTokens", Label: "IMDSv2", OwnAccount: true, Default: "Required", Sticky: true,
			Doc: "Whether nodes must use version 2 of the instance metadata service (IMDSv2).",
		},
		{
			Path: "aws.kmsKeyARN", Label: "KMS key", Example: exampleKey, OwnAccount: true, Sticky: true, Rule: key,
			Doc: "The ARN of your own KMS key, to encrypt the nodes' disks.",
		},
		{
			Path: "aws.etcdKMSKeyARN", Label: "etcd KMS key", Example: exampleKey, On: onHCP, Sticky: true, Rule: key,
			Doc: "The ARN of your own KMS key, to encrypt etcd. FIPS needs it.",
		},
		{
			Path: "aws.ccs", Label: "Runs in", On: Offerings{OSD}, Sticky: true,
			Doc: "Run the cluster in your own AWS account (Customer Cloud Subscription), and not in Red Hat's.",
		},
	}
}

func checkKey(ps *Problems, s Spec, path, arn string) {
	ps.require(path, arn, keyFormat)
	if parts := keyFormat.pattern.FindStringSubmatch(arn); parts != nil && parts[1] != s.Region {
		ps.Add(path, fmt.Sprintf("the key is in %s, and the cluster in %q", parts[1], s.Region), "use a key in the cluster's region")
	}
}
