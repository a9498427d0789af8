// Package spec is what a user asks for: its types, how a file becomes one, its defaults and its rules.
// Each key is declared once, as a Field. The package imports no SDK, and of the project only yamlfile.
package spec

// APIVersion is the one version of the format.
const APIVersion = "shiftwiz/v1"

// Spec describes a cluster, or roles for one. A zero value means that the key is omitted.
type Spec struct {
	APIVersion        string              `json:"apiVersion"`
	Kind              Kind                `json:"kind"`
	Name              string              `json:"name"`
	Product           Product             `json:"product"`
	Region            string              `json:"region"`
	Version           string              `json:"version,omitzero"`
	Channel           Channel             `json:"channel,omitzero"`
	Domain            string              `json:"domain,omitzero"`
	Tags              map[string]string   `json:"tags,omitempty"`
	ExpiresAfter      string              `json:"expiresAfter,omitzero"`
	FIPS              *bool               `json:"fips,omitzero"`
	DeleteProtection  *bool               `json:"deleteProtection,omitzero"`
	Manual            []string            `json:"manual,omitempty"`
	API               API                 `json:"api,omitzero"`
	Ingress           []Ingress           `json:"ingress,omitempty"`
	Network           Network             `json:"network,omitzero"`
	Pools             []Pool              `json:"pools,omitempty"`
	Roles             Roles               `json:"roles,omitzero"`
	AWS               AWS                 `json:"aws,omitzero"`
	Azure             Azure               `json:"azure,omitzero"`
	IdentityProviders []IdentityProvider  `json:"identityProviders,omitempty"`
	Groups            map[string][]string `json:"groups,omitempty"`
}

// API is the cluster's Kubernetes API endpoint.
type API struct {
	Visibility Visibility `json:"visibility,omitzero"`
}

// Channel is an update channel group.
type Channel string

func (Channel) choices() []string { return []string{"stable", "eus", "fast", "candidate"} }

const dnsLabel = `[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?`

var (
	apiVersionFormat = newFormat(`^`+APIVersion+`$`, "a known version", "write apiVersion: "+APIVersion)

	nameFormat = newFormat(`^[a-z]([-a-z0-9]{0,52}[a-z0-9])?$`, "a valid name",
		"use up to 54 lower-case letters, digits and hyphens, with a letter first and no hyphen last")
	// ARO starts the names of its load balancers and machines with the cluster's, and those must start with a letter or a digit.
	aroNameFormat = newFormat(`^[A-Za-z0-9]([-\w().]{0,88}[-\w()])?$`, "a valid name",
		"use up to 90 letters, digits and -_(). with a letter or a digit first and no dot last")
	regionFormat      = newFormat(`^[a-z]{2,4}(-[a-z]+)+-\d+$`, "an AWS region", "use one such as us-east-2")
	azureRegionFormat = newFormat(`^[A-Za-z][A-Za-z0-9 ]{2,40}$`, "an Azure region", "use one such as eastus")
	manualFormat      = newFormat(`^(iam|network)$`, "an area that another team can take over", "use iam or network")
	versionFormat     = newFormat(`^\d+\.\d+(\.\d+)?$`, "an OpenShift version", "use X.Y or X.Y.Z, such as 4.20")
	domainFormat      = newFormat(`^[a-z]([-a-z0-9]{0,13}[a-z0-9])?$`, "a valid domain prefix",
		"use up to 15 lower-case letters, digits and hyphens, with a letter first and no hyphen last")
	aroDomainFormat = newFormat(`^`+dnsLabel+`(\.`+dnsLabel+`)*$`, "a label or a domain",
		"use a label such as payments or a domain such as aro.example.org, in lower case and with a letter first")
)

func clusterFields() []Field {
	return []Field{
		{
			Path: "apiVersion", Doc: "The version of this format.", On: onAll, RoleConfig: true,
			Rule: Rule{Required: true, Choices: []string{APIVersion}, formats: []format{apiVersionFormat}},
		},
		{
			Path: "kind", On: onAll, RoleConfig: true, Rule: Rule{Required: true},
			Doc: "What to create. A RoleConfig is only ROSA's IAM roles and OIDC configuration, for clusters to refer to.",
		},
		{
			Path: "name", Label: "Name", Example: "payments", On: onAll, RoleConfig: true,
			Doc:  "The name of the cluster or RoleConfig. On ARO it can also have upper-case letters, underscores, dots and parentheses.",
			Rule: nameFormat.required(),
			Ask: Ask{
				Page: PageCluster, Order: 10, Summary: "%s", Hint: "Lower-case letters, digits and hyphens.",
				Detail: "The name that you pass to status, edit, export and destroy. Other names are derived from it.",
			},
			Variants: []Variant{{On: onARO, Rule: new(aroNameFormat.required()), Ask: Ask{
				Hint: "Letters, digits, hyphens, underscores, dots and parentheses.",
			}}},
		},
		{
			Path: "product", Label: "Product", Doc: "The managed OpenShift offering.",
			On: onAll, RoleConfig: true, Rule: Rule{Required: true},
			Ask: Ask{
				Page: PageProduct, Order: 10, Summary: "%s", Hint: "You sign in only to the product that you choose.",
				OfflineHint: "No sign-in is needed. shiftwiz only writes files.",
				Detail: "ROSA HCP is the usual choice on AWS: Red Hat hosts its control plane, and it installs in about 10 minutes. " +
					"ROSA classic runs the control plane in your account. Red Hat bills OpenShift Dedicated. ARO runs on Azure. " +
					"Create only the roles and OIDC to prepare them for another team's cluster.",
			},
		},
		{
			Path: "region", Label: "Region", Example: "us-east-2", On: onAll, RoleConfig: true,
			Doc:  "The cloud region, such as us-east-2 or eastus.",
			Rule: regionFormat.required(),
			Ask: Ask{
				Page: PageCluster, Order: 30, List: ListRegions, Suggest: "us-east-2", Summary: "%s", Hint: "Where the cluster runs.",
				OfflineHint: "A region code, such as eu-west-1",
				Detail:      "Only the regions that offer the product are listed.",
			},
			Variants: []Variant{{On: onARO, Rule: new(azureRegionFormat.required()), Ask: Ask{
				Suggest: "eastus", OfflineHint: "A region code, such as westeurope",
			}}},
		},
		{
			Path: "version", Label: "OpenShift version", Example: `"4.20"`, On: onAll, RoleConfig: true, Mutable: onOCM,
			Doc: "The OpenShift version: X.Y.Z, or X.Y for its newest patch. " +
				"Default: the service's default, or the newest for a RoleConfig.",
			Rule: versionFormat.optional(),
			Ask: Ask{
				Page: PageCluster, Order: 40, List: ListVersions, Summary: "OpenShift %s", Hint: "You can upgrade later.",
				OfflineHint: "X.Y.Z or X.Y, or empty for the default. Cluster API needs X.Y.Z.",
				Detail:      "A cluster can be upgraded, but never downgraded.",
			},
			Variants: []Variant{{On: onARO, Ask: Ask{
				Hint: "You can upgrade later, with oc.", OfflineHint: "X.Y.Z or X.Y, or empty for ARO's default.",
			}}},
		},
		{
			Path: "channel", Label: "Channel", On: onOCM, Mutable: onOCM, Format: 2,
			Doc: "The update channel group, which decides the versions and upgrades that are offered. Default for a new cluster: stable.",
			Ask: Ask{Page: PageCluster, Order: 35, Advanced: true, Options: []Option{
				{Value: "stable", Note: "Releases that have proved reliable"},
				{Value: "eus", Note: "Extended Update Support, for even minor versions"},
				{Value: "fast", Note: "Supported releases, as soon as they are published"},
				{Value: "candidate", Note: "Releases that are not supported yet"},
			}},
		},
		{
			Path: "domain", Label: "Domain prefix", Example: "payments", On: onAll, Sticky: true,
			Rule: domainFormat.optional(),
			Doc:  "The prefix in the host names of the API and the console. On ARO, a label or your own domain.",
			Ask: Ask{
				Page: PageCluster, Order: 60, Advanced: true, Summary: "domain %s",
				Hint: "Part of the cluster's URLs. If empty, the service chooses one.",
			},
			Variants: []Variant{{On: onARO, Rule: new(aroDomainFormat.optional()), Ask: Ask{
				Page: PageGroup, Order: 20, Label: "Domain",
				Hint: "A label such as payments, or your own domain such as aro.example.org",
				Detail: "The domain becomes part of the host names of the API and the console. A value with a dot is your own domain, " +
					"which needs DNS records and gets self-signed certificates.",
			}}},
		},
		{
			Path: "tags", Label: "Tags", Example: "{team: payments}", On: onAll, RoleConfig: true, OwnAccount: true,
			Mutable: onAll, FixedIf: onlyClusterIsTagged,
			Doc: "Tags for the cloud resources that shiftwiz and the service create. shiftwiz adds two of its own, which identify the " +
				"owner. A ROSA or OSD cluster itself keeps the tags that it was created with.",
			Ask: Ask{Page: PageCluster, Order: 70, Advanced: true, Hint: "For the cloud resources, such as team=payments, env=prod"},
		},
		{
			Path: "fips", Label: "FIPS", On: onAll, Neutral: "false", Sticky: true,
			Doc: "Use only FIPS-validated cryptography. Turn it on only if a policy requires it. " +
				"Default: true in GovCloud, and otherwise false.",
			Ask: Ask{Page: PageCluster, Order: 90, Advanced: true, Options: whenOn("Cannot be changed later")},
		},
		{
			Path: "deleteProtection", Label: "Delete protection", On: onOCM, Neutral: "false", Mutable: onOCM,
			Instead: "remove it, and put an Azure lock on the resource group",
			Doc: "Guard against deleting by mistake. Both the service and shiftwiz destroy then refuse to delete the cluster. " +
				"Only an explicit false turns it off.",
			Ask: Ask{Page: PageCluster, Order: 80, Advanced: true, Options: whenOn("The service refuses to delete the cluster")},
		},
		{
			Path: "expiresAfter", Label: "Expires after", Example: "72h", On: onAll, RoleConfig: true, Mutable: onAll, Format: 2,
			Doc: "How long after its creation `shiftwiz destroy --expired` may delete the cluster or RoleConfig, such as 72h or 3d. " +
				"Nothing else acts on it. Raise it to extend the life. If you omit it, there is no expiry.",
			Rule: Rule{formats: []format{lifetimeFormat}, check: checkLifetime},
			Ask: Ask{
				Page: PageCluster, Order: 120, Advanced: true, Hint: "Such as 72h or 3d, from its creation. If empty, it never expires.",
			},
		},
		{
			Path: "manual", Label: "Left to another team", Example: "[iam]", On: onAll, RoleConfig: true, Mutable: onAll, Format: 2,
			Rule: manualFormat.list(),
			Doc: "The areas that another team changes: iam, network or both. shiftwiz writes nothing there. It exports the team's " +
				"commands, waits, and checks the result. On Azure, iam is identities and role assignments.",
			Ask: Ask{Page: PageCluster, Order: 130, Advanced: true, Summary: "%s left to another team",
				Hint: "What you may not change yourself. shiftwiz writes a script for it.", Options: []Option{
					{Value: "iam", Label: "iam", Note: "Roles, policies, identities and role assignments"},
					{Value: "network", Label: "network", Note: "The VPC or vnet, with its subnets, gateways and routes"},
				}},
		},
		{Path: "api", Doc: "The cluster's Kubernetes API endpoint.", On: onAll},
		{
			Path: "api.visibility", Label: "API", Sticky: true, Mutable: Offerings{ROSAHCP, OSD}, FixedIf: apiMustStayPrivate,
			Doc: "Whether the API can be reached from the internet. " +
				"Default: Private with PrivateLink or in GovCloud, and otherwise Public.",
			Ask: Ask{
				Page: PageIngress, Order: 10, Summary: "%s API", Hint: "Where oc and kubectl connect.",
				Detail: "A private API is reachable only from inside the network, so you need a VPN or a host there to use oc.",
			},
		},
	}
}

func onlyClusterIsTagged(v Value) string {
	s := v.Spec
	if s.Offering().OnAzure() || s.Offering().STS && s.Roles.MakesOperatorRoles() || len(s.Network.Subnets) == 0 {
		return ""
	}
	return "OCM sets a cluster's tags only at creation, and shiftwiz created no roles or network to tag"
}

func apiMustStayPrivate(v Value) string {
	if s := v.Spec; GovCloud(s.Region) || s.Offering().Subscription && s.PrivateLinked() {
		return "the API stays private with PrivateLink and in GovCloud"
	}
	return ""
}
