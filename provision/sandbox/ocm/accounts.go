package ocm

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	username     = "sandbox-user"
	ocmRoleLabel = "sts_ocm_role"
)

type organization struct {
	link
	Name       string `json:"name"`
	ExternalID string `json:"external_id"`
}

var theOrganization = organization{link{"Organization", organizationID, organizationPath}, "Sandbox", organizationExternalID}

func getOrganization(*call) (wire.Reply, error) { return ok(theOrganization) }

func getCurrentAccount(*call) (wire.Reply, error) {
	return ok(struct {
		link
		Username     string       `json:"username"`
		Email        string       `json:"email"`
		Organization organization `json:"organization"`
	}{linkTo("Account", accountsAPI+"/accounts", "2SandboxAccount000000000001"), username, username + "@example.org", theOrganization})
}

type cloudAccount struct {
	ID       string `json:"cloud_account_id"`
	Provider string `json:"cloud_provider_id"`
}

type quotaCost struct {
	QuotaID        string         `json:"quota_id"`
	OrganizationID string         `json:"organization_id"`
	Allowed        int            `json:"allowed"`
	Consumed       int            `json:"consumed"`
	CloudAccounts  []cloudAccount `json:"cloud_accounts,omitempty"`
}

func listQuotaCost(c *call) (wire.Reply, error) {
	costs := []quotaCost{
		{QuotaID: "add-on|addon-cluster-logging-operator", OrganizationID: organizationID, Allowed: 1},
		{QuotaID: "cluster|byoc|moa|marketplace", OrganizationID: organizationID, Allowed: 1000, Consumed: len(c.org.Clusters)},
	}
	if c.query.Get("fetchCloudAccounts") == "true" {
		costs[1].CloudAccounts = []cloudAccount{{aws.AccountID, "aws"}}
	}
	return list(c, costs, "quota_id allowed consumed")
}

type label struct {
	link
	Key            string    `json:"key"`
	Value          string    `json:"value"`
	Internal       bool      `json:"internal"`
	OrganizationID string    `json:"organization_id,omitempty"`
	CreatedAt      time.Time `json:"created_at,omitzero"`
	UpdatedAt      time.Time `json:"updated_at,omitzero"`
}

func (o *Organization) labelIndex(key string) int {
	return slices.IndexFunc(o.Labels, func(l label) bool { return l.Key == key })
}

func (o *Organization) setLabel(key, value string, now time.Time) label {
	i := o.labelIndex(key)
	if i < 0 {
		i = len(o.Labels)
		o.Labels = append(o.Labels, label{
			link: link{"Label", newID(27), organizationPath + "/labels/" + key}, Key: key, OrganizationID: organizationID, CreatedAt: now,
		})
	}
	o.Labels[i].Value, o.Labels[i].UpdatedAt = value, now
	return o.Labels[i]
}

var roleARN = regexp.MustCompile(`^arn:aws:iam::(\d{12}):role/[!-~]+$`)

func checkLabel(key, value string) error {
	if key == "" || value == "" {
		return invalid("A label needs a key and a value")
	}
	if key != ocmRoleLabel {
		return nil
	}
	var accounts []string
	for arn := range strings.SplitSeq(value, ",") {
		parts := roleARN.FindStringSubmatch(arn)
		if parts == nil {
			return invalid("'%s' is not the ARN of a role", arn)
		}
		if slices.Contains(accounts, parts[1]) {
			return invalid("Only one role can be linked per AWS account per organization, and account %s has one", parts[1])
		}
		accounts = append(accounts, parts[1])
	}
	return nil
}

func onLabel(operate func(c *call, index int) (wire.Reply, error)) operation {
	return func(c *call) (wire.Reply, error) {
		i := c.org.labelIndex(c.ids[0])
		if i < 0 {
			return wire.Reply{}, notFound("Label with key='%s' not found", c.ids[0])
		}
		return operate(c, i)
	}
}

func listLabels(c *call) (wire.Reply, error) { return list(c, c.org.Labels, "key value") }

func getLabel(c *call, i int) (wire.Reply, error) { return ok(c.org.Labels[i]) }

// createLabel replaces a label of the same key: that is how rosa links a second role.
func createLabel(c *call) (wire.Reply, error) {
	in, err := decode[label](c)
	if err != nil {
		return wire.Reply{}, err
	}
	if err := checkLabel(in.Key, in.Value); err != nil {
		return wire.Reply{}, err
	}
	return created(c.org.setLabel(in.Key, in.Value, c.Now))
}

func updateLabel(c *call, i int) (wire.Reply, error) {
	in, err := decode[label](c)
	if err != nil {
		return wire.Reply{}, err
	}
	key := c.org.Labels[i].Key
	if in.Key != "" && in.Key != key {
		return wire.Reply{}, invalid("The key of a label can't be changed")
	}
	if err := checkLabel(key, in.Value); err != nil {
		return wire.Reply{}, err
	}
	return ok(c.org.setLabel(key, in.Value, c.Now))
}

func deleteLabel(c *call, i int) (wire.Reply, error) {
	c.org.Labels = slices.Delete(c.org.Labels, i, i+1)
	return noContent()
}
