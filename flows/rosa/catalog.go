package rosa

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Catalog gives the wizard its lists.
func (p *Product) Catalog(home state.Home) (questions.Catalog, error) {
	services, err := p.open()
	c := &catalog{product: p, home: home}
	c.signedIn.Store(services)
	return c, err
}

type catalog struct {
	product *Product
	home    state.Home
	// signedIn are the services of the latest sign-in.
	signedIn atomic.Pointer[services]
}

func (c *catalog) ocm() *ocm.Client { return c.signedIn.Load().ocm }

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
	s, err := c.product.session(flows.Request{})
	if err != nil {
		return questions.Account{}, err
	}
	c.signedIn.Store(s.services)
	found := s.signIn(provision.Later(ctx, s.aws.Identity), provision.Later(ctx, s.ocm.Account))
	if rejection := (flows.Preview{Checks: found.Checks}).Rejection(); rejection != nil {
		c.product.forget()
		return questions.Account{}, rejection
	}
	return questions.Account{AWSAccount: s.identity.Account, User: s.account.User, Region: s.AWS.Region()}, nil
}

func (c *catalog) Regions(ctx context.Context) ([]questions.Choice, error) {
	return listed(ctx, c.ocm().Regions, func(r ocm.Region) questions.Choice { return questions.Choice{Value: r.ID, Note: r.Name} })
}

func (c *catalog) Versions(ctx context.Context) ([]questions.Choice, error) {
	return listed(ctx, c.ocm().Versions, plainChoice)
}

func (c *catalog) MachineTypes(ctx context.Context, region string) ([]questions.Choice, error) {
	offerings := provision.Later(ctx, func(ctx context.Context) (map[string][]string, error) {
		return c.aws(region).Offerings(ctx, nil)
	})
	choices, err := listed(ctx, c.ocm().MachineTypes, func(m ocm.MachineType) questions.Choice {
		return questions.Choice{Value: m.ID, Note: fmt.Sprintf("%d vCPU, %d GiB", m.CPUs, m.MemoryGiB)}
	})
	offered, offeredErr := offerings()
	return slices.DeleteFunc(choices, func(m questions.Choice) bool { return offered[m.Value] == nil }), errors.Join(err, offeredErr)
}

func (c *catalog) BillingAccounts(ctx context.Context) ([]questions.Choice, error) {
	return listed(ctx, func(ctx context.Context) ([]string, error) {
		account, err := c.ocm().Account(ctx)
		if err != nil {
			return nil, err
		}
		return c.ocm().BillingAccounts(ctx, account.Organization)
	}, plainChoice)
}

func (c *catalog) VPCs(ctx context.Context, region string) ([]questions.VPC, error) {
	return listed(ctx, c.aws(region).Networks, func(n aws.Network) questions.VPC {
		return questions.VPC{ID: n.ID, Name: n.Name, CIDR: n.CIDR,
			Subnets: converted(n.Subnets, func(s aws.NetworkSubnet) questions.Subnet {
				return questions.Subnet{ID: s.ID, Name: s.Name, Zone: s.Zone, CIDR: s.CIDR, Public: s.Public}
			}),
			SecurityGroups: converted(n.SecurityGroups, func(g aws.SecurityGroup) questions.Choice { return questions.Choice{Value: g.ID, Note: g.Name} })}
	})
}

func (c *catalog) Operators(ctx context.Context) ([]spec.Operator, error) {
	return listed(ctx, c.ocm().Operators, func(o ocm.Operator) spec.Operator { return spec.Operator{Namespace: o.Namespace, Name: o.Name} })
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
		if _, resolved, err := flows.StoredSpecs(run); err == nil && resolved.Kind == spec.KindRoleConfig {
			choices = append(choices, questions.Choice{Value: name, Note: fmt.Sprintf("%s OIDC, account %s", resolved.Roles.OIDC.Type, run.Target.AWSAccount)})
		}
	}
	return choices, err
}
