package questions

import (
	"context"
	"errors"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Request is a call to a catalog that an Interview wants made.
type Request struct {
	list List
	// at has a cloud only if the call is for Azure.
	at    AzurePlace
	offer Offer
}

// Reply is the outcome of a Request. Its text is safe to print.
type Reply struct {
	request   Request
	arrived   bool
	err       error
	account   Account
	choices   []Choice
	vpcs      []VPC
	operators []spec.Operator
	roleSets  []AccountRoles
	zones     []spec.DNSZone
	sizes     []spec.AzureSize
}

// Fetch is FetchFrom for an Interview that does not offer ARO.
func (r Request) Fetch(ctx context.Context, c Catalog) Reply { return r.FetchFrom(ctx, c, nil) }

// FetchFrom makes the call, to the one catalog that it is for. It touches no Interview, so it can run beside one.
func (r Request) FetchFrom(ctx context.Context, rosa Catalog, azure AzureCatalog) Reply {
	var reply Reply
	switch {
	case r.at.Cloud == "":
		reply = r.fromAWS(ctx, rosa)
	case azure == nil:
		reply.err = errors.New("there is no catalog for Azure")
	default:
		reply = r.fromAzure(ctx, azure)
	}
	reply.request, reply.arrived = r, true
	reply.account.AWSAccount = provision.Printable(reply.account.AWSAccount)
	reply.choices = each(reply.choices, printableChoice)
	reply.vpcs = each(reply.vpcs, printableVPC)
	reply.roleSets = each(reply.roleSets, printableRoles)
	reply.zones = each(reply.zones, printableZone)
	reply.sizes = each(reply.sizes, printableSize)
	return reply
}

func (r Request) fromAWS(ctx context.Context, c Catalog) (reply Reply) {
	all, hasAll := c.(Catalogs)
	switch {
	case hasAll && r.list == roleSets:
		reply.roleSets, reply.err = all.For(r.offer).AccountRoles(ctx)
		return reply
	case hasAll:
		return r.fromOffer(ctx, all.For(r.offer))
	case r.offer.Product == spec.ROSAHCP:
		return r.fromOffer(ctx, c)
	default:
		return Reply{err: errors.New("there is no catalog for " + r.offer.Product.Title())}
	}
}

func (r Request) fromOffer(ctx context.Context, c Catalog) (reply Reply) {
	switch r.list {
	case account:
		reply.account, reply.err = c.SignIn(ctx)
	case regions:
		reply.choices, reply.err = c.Regions(ctx)
	case versions:
		reply.choices, reply.err = c.Versions(ctx)
	case machineTypes:
		reply.choices, reply.err = c.MachineTypes(ctx, r.at.Region)
	case billingAccounts:
		reply.choices, reply.err = c.BillingAccounts(ctx)
	case roleConfigs:
		reply.choices, reply.err = c.RoleConfigs(ctx)
	case vpcs:
		reply.vpcs, reply.err = c.VPCs(ctx, r.at.Region)
	case operators:
		reply.operators, reply.err = c.Operators(ctx)
	}
	return reply
}

func (r Request) fromAzure(ctx context.Context, c AzureCatalog) (reply Reply) {
	switch r.list {
	case subscriptions:
		reply.choices, reply.err = c.Subscriptions(ctx, r.at.Cloud)
	case regions:
		reply.choices, reply.err = c.Regions(ctx, r.at)
	case versions:
		reply.choices, reply.err = c.Versions(ctx, r.at)
	case resourceGroups:
		reply.choices, reply.err = c.ResourceGroups(ctx, r.at)
	case dnsZones:
		reply.zones, reply.err = c.DNSZones(ctx, r.at)
	case sizes:
		reply.sizes, reply.err = c.Sizes(ctx, r.at)
	case vnets:
		reply.vpcs, reply.err = c.Vnets(ctx, r.at)
	}
	return reply
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func printableChoice(c Choice) Choice {
	return Choice{Value: provision.Printable(c.Value), Note: provision.Printable(c.Note), Default: c.Default}
}

func printableVPC(v VPC) VPC {
	clean := provision.Printable
	return VPC{
		ID: clean(v.ID), Name: clean(v.Name), CIDR: clean(v.CIDR),
		SecurityGroups: each(v.SecurityGroups, printableChoice),
		Subnets: each(v.Subnets, func(s Subnet) Subnet {
			return Subnet{ID: clean(s.ID), Name: clean(s.Name), Zone: clean(s.Zone), CIDR: clean(s.CIDR), Public: s.Public}
		}),
	}
}

func printableRoles(r AccountRoles) AccountRoles {
	clean := provision.Printable
	return AccountRoles{Prefix: clean(r.Prefix), Path: clean(r.Path), Version: clean(r.Version)}
}

func printableZone(z spec.DNSZone) spec.DNSZone {
	clean := provision.Printable
	return spec.DNSZone{Name: clean(z.Name), ResourceGroup: clean(z.ResourceGroup), Subscription: clean(z.Subscription), Private: z.Private}
}

func printableSize(s spec.AzureSize) spec.AzureSize {
	s.Name = provision.Printable(s.Name)
	return s
}
