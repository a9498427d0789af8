package ocm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Lookup implements flows.Product.
func (p *Product) Lookup(ctx context.Context, home state.Home, query catalog.Query) (result catalog.Result, err error) {
	services, err := p.open()
	if err != nil {
		return result, err
	}
	c := &lister{product: p, services: services, home: home,
		offer: spec.Spec{Product: query.Product, Region: query.Region, AWS: spec.AWS{CCS: &query.CCS}}}
	switch query.List {
	case spec.ListAccount:
		result.Account, err = c.SignIn(ctx)
	case spec.ListRegions:
		result.Choices, err = c.Regions(ctx)
	case spec.ListVersions:
		result.Choices, err = c.Versions(ctx)
	case spec.ListMachineTypes:
		result.Choices, err = c.MachineTypes(ctx, query.Region)
	case spec.ListBillingAccounts:
		result.Choices, err = c.BillingAccounts(ctx)
	case spec.ListRoleConfigs:
		result.Choices, err = c.RoleConfigs(ctx)
	case spec.ListVPCs:
		result.VPCs, err = c.VPCs(ctx, query.Region)
	case spec.ListOperators:
		result.Operators, err = c.Operators(ctx)
	case spec.ListAccountRoles:
		result.RoleSets, err = c.AccountRoles(ctx)
	}
	return result, err
}

type lister struct {
	product  *Product
	services *services
	home     state.Home
	// offer has only what tells the products and partitions apart.
	offer spec.Spec
}

// region is the run's, or else the one that the AWS configuration prefers. Before the user has chosen, only that can tell of GovCloud.
func (c *lister) region() string {
	if c.offer.Region != "" {
		return c.offer.Region
	}
	if region := c.services.AWS.Region(); c.offer.OwnAccount() || !spec.GovCloud(region) {
		return region
	}
	return ""
}

func (c *lister) ocm() *ocm.Client {
	_, client := c.services.ocmIn(c.region())
	return client.For(offering(c.offer))
}

func (c *lister) aws(region string) *aws.Client {
	return c.services.AWS.In(region, c.product.log)
}

// listed reads a list and turns each item into what the wizard shows.
func listed[Item, Shown any](ctx context.Context, read func(context.Context) ([]Item, error), show func(Item) Shown) ([]Shown, error) {
	items, err := provision.Read(ctx, read)
	return converted(items, show), err
}

func converted[From, To any](items []From, convert func(From) To) []To {
	all := make([]To, len(items))
	for i, item := range items {
		all[i] = convert(item)
	}
	return all
}

func plainChoice(value string) catalog.Choice { return catalog.Choice{Value: value} }

func (c *lister) SignIn(ctx context.Context) (catalog.Account, error) {
	req := flows.Request{Typed: c.offer, Run: &state.Run{}}
	req.Typed.Region = c.region()
	s := c.services.session(req)
	found := s.signIn(s.caller(ctx), provision.Later(ctx, s.ocm.Account))
	if rejection := (flows.Preview{Checks: found.Checks}).Rejection(); rejection != nil {
		c.product.forget()
		return catalog.Account{}, rejection
	}
	return catalog.Account{AWSAccount: s.identity.Account, User: s.account.User, Region: req.Typed.Region}, nil
}

func (c *lister) Regions(ctx context.Context) ([]catalog.Choice, error) {
	return listed(ctx, c.ocm().Regions, func(r ocm.Region) catalog.Choice { return catalog.Choice{Value: r.ID, Note: r.Name} })
}

func (c *lister) Versions(ctx context.Context) ([]catalog.Choice, error) {
	offer, err := provision.Read(ctx, c.ocm().Versions)
	return converted(offer.Versions, func(v string) catalog.Choice { return catalog.Choice{Value: v, Default: v == offer.Default} }), err
}

func (c *lister) MachineTypes(ctx context.Context, region string) ([]catalog.Choice, error) {
	show := func(m ocm.MachineType) catalog.Choice {
		return catalog.Choice{Value: m.ID, Note: fmt.Sprintf("%d vCPU, %d GiB", m.CPUs, m.MemoryGiB)}
	}
	if !c.offer.OwnAccount() {
		return listed(ctx, c.ocm().MachineTypes, show)
	}
	offerings := provision.Later(ctx, func(ctx context.Context) (map[string][]string, error) {
		return c.aws(region).Offerings(ctx, nil)
	})
	choices, err := listed(ctx, c.ocm().MachineTypes, show)
	offered, offeredErr := offerings()
	return slices.DeleteFunc(choices, func(m catalog.Choice) bool { return offered[m.Value] == nil }), errors.Join(err, offeredErr)
}

func (c *lister) BillingAccounts(ctx context.Context) ([]catalog.Choice, error) {
	if !c.offer.Offering().BillingAccount || spec.GovCloud(c.region()) {
		return nil, nil
	}
	return listed(ctx, func(ctx context.Context) ([]string, error) {
		account, err := c.ocm().Account(ctx)
		if err != nil {
			return nil, err
		}
		return c.ocm().BillingAccounts(ctx, account.Organization)
	}, plainChoice)
}

func (c *lister) VPCs(ctx context.Context, region string) ([]catalog.VPC, error) {
	if !c.offer.OwnAccount() {
		return nil, nil
	}
	return listed(ctx, c.aws(region).Networks, func(n aws.Network) catalog.VPC {
		return catalog.VPC{ID: n.ID, Name: n.Name, CIDR: n.CIDR,
			Subnets: converted(n.Subnets, func(s aws.NetworkSubnet) catalog.Subnet {
				return catalog.Subnet{ID: s.ID, Name: s.Name, Zone: s.Zone, CIDR: s.CIDR, Public: s.Public}
			}),
			SecurityGroups: converted(n.SecurityGroups, func(g aws.SecurityGroup) catalog.Choice { return catalog.Choice{Value: g.ID, Note: g.Name} })}
	})
}

func (c *lister) Operators(ctx context.Context) ([]spec.Operator, error) {
	if !c.offer.Offering().STS {
		return nil, nil
	}
	return listed(ctx, c.ocm().Operators, func(o ocm.Operator) spec.Operator { return spec.Operator{Namespace: o.Namespace, Name: o.Name} })
}

func (c *lister) AccountRoles(ctx context.Context) ([]catalog.AccountRoles, error) {
	product, client := c.offer.Product, c.aws("")
	if !product.Offering().STS {
		return nil, nil
	}
	names, err := provision.Read(ctx, client.RoleNames)
	slices.Sort(names)
	suffix, _ := product.RoleName(spec.Installer, "")
	var sets []catalog.AccountRoles
	for _, installer := range names {
		prefix, ok := strings.CutSuffix(installer, suffix)
		if !ok || slices.ContainsFunc(product.Offering().AccountRoles, func(role spec.AccountRole) bool {
			name, _ := product.RoleName(role, prefix)
			return !slices.Contains(names, name)
		}) {
			continue
		}
		found, err := provision.Read(ctx, func(ctx context.Context) (*aws.FoundRole, error) { return client.FindRole(ctx, installer) })
		switch {
		case err != nil:
			return nil, err
		case found != nil && product.Offering().CustomerPolicies:
			sets = append(sets, catalog.AccountRoles{Prefix: prefix, Path: found.Path, Version: found.Version})
		case found != nil:
			sets = append(sets, catalog.AccountRoles{Prefix: prefix, Path: found.Path})
		}
	}
	return sets, err
}

func (c *lister) RoleConfigs(context.Context) ([]catalog.Choice, error) {
	names, err := c.home.Names()
	var choices []catalog.Choice
	for _, name := range names {
		// A run that cannot be read is not one to offer, and `list` reports it.
		run, err := c.home.Read(name)
		if err != nil || !run.Ended(state.PhaseReady) {
			continue
		}
		if _, resolved, err := flows.StoredSpecs(run); err == nil && resolved.Kind == spec.KindRoleConfig && resolved.Product == c.offer.Product {
			choices = append(choices, catalog.Choice{Value: name, Note: fmt.Sprintf("%s OIDC, account %s", resolved.Roles.OIDC.Type, run.Target.AWSAccount)})
		}
	}
	return choices, err
}
