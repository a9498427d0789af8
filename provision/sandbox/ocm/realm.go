package ocm

// GovTokenPath is TokenPath in GovCloud.
const GovTokenPath = "/realms/redhat-external/protocol/openid-connect/token"

// GovJumpAccount is the AWS account from which Red Hat assumes roles in GovCloud.
const GovJumpAccount = "448648337690"

// realm contains the values that differ between the commercial service and GovCloud.
type realm struct {
	organizationID, externalID, accountID string
	jumpAccount, environment, issuerBase  string
	tokenPath                             string
	// signingKey is not a secret. Tokens are signed only so that a sign-in needs no write to the store, and any process can
	// verify a token that another has issued.
	signingKey string
}

var (
	commercial = realm{
		organizationID: "2SandboxOrganization0000001", externalID: "12345678", accountID: "2SandboxAccount000000000001",
		jumpAccount: "765374464689", environment: "local", issuerBase: "https://oidc.sandbox.invalid/",
		tokenPath: TokenPath, signingKey: "sandbox",
	}
	govCloud = realm{
		organizationID: "2SandboxOrganization0000002", externalID: "87654321", accountID: "2SandboxAccount000000000002",
		jumpAccount: GovJumpAccount, environment: "production", issuerBase: "https://oidc-gov.sandbox.invalid/",
		tokenPath: GovTokenPath, signingKey: "sandbox-gov",
	}
)

func (o *Organization) realm() realm {
	if o.Gov {
		return govCloud
	}
	return commercial
}

func (o *Organization) id() string { return o.realm().organizationID }

func (o *Organization) href() string { return organizationsPath + "/" + o.id() }

// admitGovCloud requires the settings that the rosa CLI always sends in GovCloud.
func admitGovCloud(c *call, k *cluster) error {
	switch s := &k.Spec; {
	case !c.org.Gov:
	case s.Product.ID != rosa:
		return invalid("Product '%s' is not available in GovCloud", s.Product.ID)
	case !s.FIPS:
		return invalid("Attribute 'fips' must be true in GovCloud")
	case !s.AWS.PrivateLink || k.Ingress.Listening != internal:
		return invalid("Attribute 'aws.private_link' must be true in GovCloud, and the ingress private")
	case s.AWS.BillingAccountID != "":
		return invalid("Attribute 'aws.billing_account_id' is not supported in GovCloud")
	}
	return nil
}
