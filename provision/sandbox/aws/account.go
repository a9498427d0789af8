// Package aws simulates an AWS account: STS, IAM, KMS, S3, Secrets Manager, Service Quotas and EC2 networking. It imports
// the standard library and the sandbox's internal packages, and never an SDK.
package aws

import (
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/objects"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// The account, its one access key, and the region of its prepared VPC.
const (
	AccountID   = "123456789012"
	AccessKeyID = "SANDBOXACCESSKEYID00"
	HomeRegion  = "us-east-2"
)

const (
	iamPrefix = "arn:aws:iam::" + AccountID + ":"
	iamLag    = 10 * time.Second
)

// Account is the state of the simulated account. It is stored as JSON.
type Account struct {
	// Gov puts the account in partition aws-us-gov.
	Gov bool `json:",omitempty"`
	// Caller is zero unless it has been restricted.
	Caller Caller `json:",omitzero"`
	// Roles, Users and Policies are keyed by lower-case name, because IAM names are unique regardless of case and path.
	Users    map[string]*user `json:",omitempty"`
	Roles    map[string]*Role
	Policies map[string]*managedPolicy
	// Profiles are the instance profiles, keyed by lower-case name.
	Profiles map[string]*instanceProfile `json:",omitempty"`
	// Providers are keyed by ARN, Buckets by name, and Secrets and Keys by ARN.
	Providers map[string]*provider
	Buckets   map[string]*bucket
	Secrets   map[string]*secret
	Keys      map[string]*Key `json:",omitempty"`
	// Networks are keyed by region.
	Networks map[string]*network
	// Quotas contains the values that differ from those of a new account, keyed by quota code.
	Quotas map[string]float64
	// SubnetsTagged is false in an older store, whose prepared subnets do not have the cluster tag.
	SubnetsTagged bool `json:",omitempty"`

	// objects is set by UseObjects.
	objects objects.Root
}

// NewAccount returns an empty account.
func NewAccount() Account { return newAccount(false) }

func newAccount(gov bool) Account {
	a := Account{
		Roles: map[string]*Role{}, Policies: map[string]*managedPolicy{}, Providers: map[string]*provider{},
		Buckets: map[string]*bucket{}, Secrets: map[string]*secret{}, Networks: map[string]*network{},
		Quotas: map[string]float64{}, Gov: gov, SubnetsTagged: true,
	}
	for _, region := range a.Regions() {
		a.Networks[region.Name] = &network{}
	}
	return a
}

// Settle applies the changes that are due by now, and reports whether there were any.
func (a *Account) Settle(now clock.Clock) bool {
	changed := !a.SubnetsTagged
	if changed {
		a.tagPreparedSubnets()
	}
	for _, role := range a.Roles {
		if !role.Propagated && now.Passed(role.Created, iamLag) {
			role.Propagated, changed = true, true
		}
	}
	for _, u := range a.Users {
		for _, k := range u.Keys {
			if !k.Propagated && now.Passed(k.Created, iamLag) {
				k.Propagated, changed = true, true
			}
		}
	}
	for arn, s := range a.Secrets {
		if !s.Deleted.IsZero() && now.Passed(s.Deleted, s.RecoveryWindow) {
			delete(a.Secrets, arn)
			changed = true
		}
	}
	for _, n := range a.Networks {
		changed = n.settleNATGateways(now) || changed
		changed = n.settleEndpoints(now) || changed
	}
	return changed
}

// Inventory lists the account's live resources other than S3 objects, in no order.
func (a *Account) Inventory() []wire.Resource {
	var all []wire.Resource
	add := func(service, kind, id, name string, t tags) {
		all = append(all, wire.Resource{Service: service, Type: kind, ID: id, Name: name, Tags: t})
	}
	for _, r := range a.Roles {
		add("iam", "role", r.ARN(), r.Name, r.Tags)
	}
	for _, u := range a.Users {
		add("iam", "user", u.ARN, u.Name, u.Tags)
		for _, k := range u.Keys {
			add("iam", "access-key", k.ID, u.Name, nil)
		}
	}
	for arn, k := range a.Keys {
		add("kms", "key", arn, k.Description, k.Tags)
	}
	for _, p := range a.Policies {
		add("iam", "policy", p.ARN, p.Name, p.Tags)
	}
	for arn, p := range a.Providers {
		add("iam", "oidc-provider", arn, p.URL, p.Tags)
	}
	for name, b := range a.Buckets {
		add("s3", "bucket", a.inventoryID(name), name, b.Tags)
	}
	for arn, s := range a.Secrets {
		add("secretsmanager", "secret", arn, s.Name, s.Tags)
	}
	for _, n := range a.Networks {
		for kind, e := range n.live() {
			add("ec2", kind, e.ID, e.Tags["Name"], e.Tags)
		}
	}
	return all
}
