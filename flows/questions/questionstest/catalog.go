// Package questionstest has small catalogs for the tests of the questions and of
// their front ends. It imports only questions and spec.
package questionstest

import (
	"context"
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Catalog answers at once from its fields.
type Catalog struct {
	Account                                           questions.Account
	RegionList, VersionList, BillingList, ConfigList  []questions.Choice
	SignInErr, VersionsErr, BillingErr, RoleConfigErr error
}

// New is an account with one billing account, no RoleConfig, and two VPCs in us-east-2.
func New() *Catalog {
	return &Catalog{
		Account:     questions.Account{AWSAccount: "123456789012"},
		RegionList:  []questions.Choice{{Value: "eu-west-1", Note: "Ireland"}, {Value: "us-east-2", Note: "Ohio"}, {Value: "us-west-2", Note: "Oregon"}},
		VersionList: Choices("4.20.3", "4.19.9"),
		BillingList: Choices("123456789012"),
	}
}

// Choices have no notes.
func Choices(values ...string) []questions.Choice {
	var choices []questions.Choice
	for _, value := range values {
		choices = append(choices, questions.Choice{Value: value})
	}
	return choices
}

// SignIn implements questions.Catalog.
func (c *Catalog) SignIn(context.Context) (questions.Account, error) { return c.Account, c.SignInErr }

// Regions implements questions.Catalog.
func (c *Catalog) Regions(context.Context) ([]questions.Choice, error) { return c.RegionList, nil }

// Versions implements questions.Catalog.
func (c *Catalog) Versions(context.Context) ([]questions.Choice, error) {
	return c.VersionList, c.VersionsErr
}

// BillingAccounts implements questions.Catalog.
func (c *Catalog) BillingAccounts(context.Context) ([]questions.Choice, error) {
	return c.BillingList, c.BillingErr
}

// RoleConfigs implements questions.Catalog.
func (c *Catalog) RoleConfigs(context.Context) ([]questions.Choice, error) {
	return c.ConfigList, c.RoleConfigErr
}

// MachineTypes lacks the default type in eu-west-1.
func (*Catalog) MachineTypes(_ context.Context, region string) ([]questions.Choice, error) {
	if region == "eu-west-1" {
		return Choices("m6i.xlarge"), nil
	}
	return Choices("c5.2xlarge", spec.DefaultMachineType), nil
}

// VPCs are vpc-1, with subnet-0a00000N (private) and subnet-0b00000N (public) in
// three zones, and vpc-2, whose range is the pods' default.
func (*Catalog) VPCs(_ context.Context, region string) ([]questions.VPC, error) {
	if region != "us-east-2" {
		return nil, nil
	}
	shared := questions.VPC{ID: "vpc-1", Name: "shared", CIDR: "10.20.0.0/16", SecurityGroups: Choices("sg-00000001")}
	for i, zone := range []string{"us-east-2a", "us-east-2b", "us-east-2c"} {
		shared.Subnets = append(shared.Subnets,
			questions.Subnet{ID: fmt.Sprintf("subnet-0a00000%d", i+1), Zone: zone},
			questions.Subnet{ID: fmt.Sprintf("subnet-0b00000%d", i+1), Zone: zone, Public: true})
	}
	other := questions.VPC{ID: "vpc-2", CIDR: "10.128.0.0/16", Subnets: []questions.Subnet{{ID: "subnet-0c000001", Zone: "us-east-2a"}}}
	return []questions.VPC{shared, other}, nil
}

// Operators has one whose role name is cut under most prefixes.
func (*Catalog) Operators(context.Context) ([]spec.Operator, error) {
	return []spec.Operator{
		{Namespace: "kube-system", Name: "kms-provider"},
		{Namespace: "openshift-cloud-network-config-controller", Name: "cloud-credentials"},
	}, nil
}
