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
	// Default marks the entry that the service recommends.
	Default bool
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

// Offer is one of the products on AWS.
type Offer struct {
	Product spec.Product
	// CCS says that an OSD cluster is to run in the user's own account.
	CCS bool
	// Region is that of a run that exists. Left empty, only the AWS configuration can tell of GovCloud.
	Region string
}

// Catalogs has the lists of every product on AWS. A plain Catalog has only those of ROSA HCP.
type Catalogs interface {
	// For makes no call. OSD without CCS signs in to OCM alone, so its Account has no AWSAccount.
	For(Offer) OfferCatalog
}

// OfferCatalog is the Catalog of one Offer. A list that means nothing to it is empty.
type OfferCatalog interface {
	Catalog
	// AccountRoles lists the whole sets that the AWS account has for the product.
	AccountRoles(ctx context.Context) ([]AccountRoles, error)
}

// AccountRoles is a set that exists already, and that a cluster can borrow by its prefix.
type AccountRoles struct {
	Prefix, Path string
	// Version is the newest X.Y that a ROSA classic cluster can have with them. It is empty for ROSA HCP.
	Version string
}
