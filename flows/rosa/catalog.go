package rosa

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Catalog gives the wizard the lists of ROSA HCP. It is also a questions.Catalogs.
func (p *Product) Catalog(home state.Home) (questions.Catalog, error) {
	opened, err := p.open()
	c := &catalog{product: p, home: home, offer: spec.Spec{Product: spec.ROSAHCP}, signedIn: &atomic.Pointer[services]{}}
	c.signedIn.Store(opened)
	return c, err
}

type catalog struct {
	product *Product
	home    state.Home
	// signedIn are the services of the latest sign-in.
	signedIn *atomic.Pointer[services]
	// offer has only what tells the products and partitions apart.
	offer spec.Spec
}

func (c *catalog) For(offer questions.Offer) questions.OfferCatalog {
	other := *c
	other.offer = spec.Spec{Product: offer.Product, Region: offer.Region, AWS: spec.AWS{CCS: &offer.CCS}}
	return &other
}

// region is the run's, or else the one that the AWS configuration prefers. Before the user has chosen, only that can tell of GovCloud.
func (c *catalog) region() string {
	if c.offer.Region != "" {
		return c.offer.Region
	}
	if region := c.signedIn.Load().AWS.Region(); c.offer.OwnAccount() || !spec.GovCloud(region) {
		return region
	}
	return ""
}

func (c *catalog) ocm() *ocm.Client {
	_, client := c.signedIn.Load().ocmIn(c.region())
	return client.For(offering(c.offer))
}

func (c *catalog) aws(region string) *aws.Client {
	return c.signedIn.Load().AWS.In(region, c.product.log)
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

func plainChoice(value string) questions.Choice { return questions.Choice{Value: value} }

func (c *catalog) SignIn(ctx context.Context) (questions.Account, error) {
	services, err := c.product.open()
	if err != nil {
		return questions.Account{}, err
	}
	c.signedIn.Store(services)
	req := flows.Request{Typed: c.offer, Run: &state.Run{}}
	req.Typed.Region = c.region()
	s := services.session(req)
	found := s.signIn(s.caller(ctx), provision.Later(ctx, s.ocm.Account))
	if rejection := (flows.Preview{Checks: found.Checks}).Rejection(); rejection != nil {
		c.product.forget()
		return questions.Account{}, rejection
	}
	return questions.Account{AWSAccount: s.identity.Account, User: s.account.User, Region: req.Typed.Region}, nil
}

func (c *catalog) Regions(ctx context.Context) ([]questions.Choice, error) {
	return listed(ctx, c.ocm().Regions, func(r ocm.Region) questions.Choice { return questions.Choice{Value: r.ID, Note: r.Name} })
}

func (c *catalog) Versions(ctx context.Context) ([]questions.Choice, error) {
	offer, err := provision.Read(ctx, c.ocm().Versions)
	return converted(offer.Versions, func(v string) questions.Choice { return questions.Choice{Value: v, Default: v == offer.Default} }), err
}

func (c *catalog) MachineTypes(ctx context.Context, region string) ([]questions.Choice, error) {
	show := func(m ocm.MachineType) questions.Choice {
		return questions.Choice{Value: m.ID, Note: fmt.Sprintf("%d vCPU, %d GiB", m.CPUs, m.MemoryGiB)}
	}
	if !c.offer.OwnAccount() {
		return listed(ctx, c.ocm().MachineTypes, show)
	}
	offerings := provision.Later(ctx, func(ctx context.Context) (map[string][]string, error) {
		return c.aws(region).Offerings(ctx, nil)
	})
	choices, err := listed(ctx, c.ocm().MachineTypes, show)
	offered, offeredErr := offerings()
	return slices.DeleteFunc(choices, func(m questions.Choice) bool { return offered[m.Value] == nil }), errors.Join(err, offeredErr)
}

func (c *catalog) BillingAccounts(ctx context.Context) ([]questions.Choice, error) {
	if c.offer.Product != spec.ROSAHCP || spec.GovCloud(c.region()) {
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

func (c *catalog) VPCs(ctx context.Context, region string) ([]questions.VPC, error) {
	if !c.offer.OwnAccount() {
		return nil, nil
	}
	return listed(ctx, c.aws(region).Networks, func(n aws.Network) questions.VPC {
		return questions.VPC{ID: n.ID, Name: n.Name, CIDR: n.CIDR,
			Subnets: converted(n.Subnets, func(s aws.NetworkSubnet) questions.Subnet {
				return questions.Subnet{ID: s.ID, Name: s.Name, Zone: s.Zone, CIDR: s.CIDR, Public: s.Public}
			}),
			SecurityGroups: converted(n.SecurityGroups, func(g aws.SecurityGroup) questions.Choice { return questions.Choice{Value: g.ID, Note: g.Name} })}
	})
}

func (c *catalog) Operators(ctx context.Context) ([]spec.Operator, error) {
	if c.offer.Product == spec.OSD {
		return nil, nil
	}
	return listed(ctx, c.ocm().Operators, func(o ocm.Operator) spec.Operator { return spec.Operator{Namespace: o.Namespace, Name: o.Name} })
}

func (c *catalog) AccountRoles(ctx context.Context) ([]questions.AccountRoles, error) {
	product, client := c.offer.Product, c.aws("")
	if product == spec.OSD {
		return nil, nil
	}
	names, err := provision.Read(ctx, client.RoleNames)
	slices.Sort(names)
	suffix, _ := product.RoleName(spec.Installer, "")
	var sets []questions.AccountRoles
	for _, installer := range names {
		prefix, ok := strings.CutSuffix(installer, suffix)
		if !ok || slices.ContainsFunc(product.AccountRoles(), func(role spec.AccountRole) bool {
			name, _ := product.RoleName(role, prefix)
			return !slices.Contains(names, name)
		}) {
			continue
		}
		found, err := provision.Read(ctx, func(ctx context.Context) (*aws.FoundRole, error) { return client.FindRole(ctx, installer) })
		switch {
		case err != nil:
			return nil, err
		case found != nil && product == spec.ROSAClassic:
			sets = append(sets, questions.AccountRoles{Prefix: prefix, Path: found.Path, Version: found.Version})
		case found != nil:
			sets = append(sets, questions.AccountRoles{Prefix: prefix, Path: found.Path})
		}
	}
	return sets, err
}

func (c *catalog) RoleConfigs(context.Context) ([]questions.Choice, error) {
	names, err := c.home.Names()
	var choices []questions.Choice
	for _, name := range names {
		// A run that cannot be read is not one to offer, and `list` reports it.
		run, err := c.home.Read(name)
		if err != nil || !run.Ended(state.PhaseReady) {
			continue
		}
		if _, resolved, err := flows.StoredSpecs(run); err == nil && resolved.Kind == spec.KindRoleConfig && resolved.Product == c.offer.Product {
			choices = append(choices, questions.Choice{Value: name, Note: fmt.Sprintf("%s OIDC, account %s", resolved.Roles.OIDC.Type, run.Target.AWSAccount)})
		}
	}
	return choices, err
}
