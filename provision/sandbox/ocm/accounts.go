package ocm

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const ocmRoleLabel = "sts_ocm_role"

type organization struct {
	link
	Name       string `json:"name"`
	ExternalID string `json:"external_id"`
}

func (o *Organization) output() organization {
	return organization{link{"Organization", o.id(), o.href()}, "Sandbox", o.realm().externalID}
}

func onOrganization(operate operation) operation {
	return func(c *call) (wire.Reply, error) {
		if c.ids[0] != c.org.id() {
			return wire.Reply{}, notFound("Organization '%s' not found", c.ids[0])
		}
		return operate(c)
	}
}

func getOrganization(c *call) (wire.Reply, error) { return ok(c.org.output()) }

func getCurrentAccount(c *call) (wire.Reply, error) {
	id, automated := c.org.realm().accountID, c.caller == serviceAccountName
	if automated {
		id = "2SandboxServiceAccount00001"
	}
	return ok(struct {
		link
		Username       string       `json:"username"`
		Email          string       `json:"email"`
		ServiceAccount bool         `json:"service_account,omitempty"`
		Organization   organization `json:"organization"`
	}{linkTo("Account", accountsAPI+"/accounts", id), c.caller, c.caller + "@example.org", automated, c.org.output()})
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
			link: link{"Label", newID(27), o.href() + "/labels/" + key}, Key: key, OrganizationID: o.id(), CreatedAt: now,
		})
	}
	o.Labels[i].Value, o.Labels[i].UpdatedAt = value, now
	return o.Labels[i]
}

var roleARN = regexp.MustCompile(`^arn:aws[a-z-]*:iam::(\d{12}):role/[!-~]+$`)

func (c *call) checkLabel(key, value string) error {
	if key == "" || value == "" {
		return invalid("A label needs a key and a value")
	}
	if key != ocmRoleLabel {
		return nil
	}
	var accounts []string
	for arn := range strings.SplitSeq(value, ",") {
		parts := roleARN.FindStringSubmatch(arn)
		if parts == nil || c.account.Foreign(arn) {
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
	return onOrganization(func(c *call) (wire.Reply, error) {
		i := c.org.labelIndex(c.ids[1])
		if i < 0 {
			return wire.Reply{}, notFound("Label with key='%s' not found", c.ids[1])
		}
		return operate(c, i)
	})
}

func listLabels(c *call) (wire.Reply, error) { return list(c, c.org.Labels, "key value") }

func getLabel(c *call, i int) (wire.Reply, error) { return ok(c.org.Labels[i]) }

// createLabel replaces an existing label with the same key. The rosa CLI relies on this to link a second role.
func createLabel(c *call) (wire.Reply, error) {
	in, err := decode[label](c)
	if err != nil {
		return wire.Reply{}, err
	}
	if err := c.checkLabel(in.Key, in.Value); err != nil {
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
	if err := c.checkLabel(key, in.Value); err != nil {
		return wire.Reply{}, err
	}
	return ok(c.org.setLabel(key, in.Value, c.Now))
}

func deleteLabel(c *call, i int) (wire.Reply, error) {
	c.org.Labels = slices.Delete(c.org.Labels, i, i+1)
	return noContent()
}
