package questions

import (
	"context"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Catalog is what the services offer the signed-in user. Calls may be slow, may
// fail, and may be made concurrently.
type Catalog interface {
	// SignIn checks the credentials. Its error says, a line for each service, how to sign in.
	SignIn(ctx context.Context) (Account, error)
	Regions(ctx context.Context) ([]Choice, error)
	// Versions are X.Y.Z, newest first.
	Versions(ctx context.Context) ([]Choice, error)
	MachineTypes(ctx context.Context, region string) ([]Choice, error)
	BillingAccounts(ctx context.Context) ([]Choice, error)
	VPCs(ctx context.Context, region string) ([]VPC, error)
	Operators(ctx context.Context) ([]spec.Operator, error)
	// RoleConfigs names the ready ones that a cluster can refer to.
	RoleConfigs(ctx context.Context) ([]Choice, error)
}

// Account is who is signed in.
type Account struct {
	AWSAccount string
	User       string
	// Region is the one that the AWS configuration prefers, or empty.
	Region string
}

// Choice is one entry of a list.
type Choice struct {
	Value string
	// Note describes it, such as "4 vCPU, 16 GiB". It may be empty.
	Note string
}

// VPC is an existing network.
type VPC struct {
	ID, Name, CIDR string
	Subnets        []Subnet
	SecurityGroups []Choice
}

// Subnet is public if it has a route to an internet gateway.
type Subnet struct {
	ID, Name, Zone, CIDR string
	Public               bool
}
