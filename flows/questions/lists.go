package questions

import (
	"context"
	"maps"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// List is one of the Catalog's lists, by the name that a person reads.
type List string

const (
	regions         List = "regions"
	versions        List = "versions"
	machineTypes    List = "machine types"
	billingAccounts List = "billing accounts"
	vpcs            List = "VPCs"
	operators       List = "operators"
	roleConfigs     List = "RoleConfigs"
)

// Request is a call to the Catalog that an Interview wants made.
type Request struct {
	list   List
	region string
}

// Reply is the outcome of a Request. Its text is safe to print.
type Reply struct {
	request   Request
	arrived   bool
	err       error
	choices   []Choice
	vpcs      []VPC
	operators []spec.Operator
}

// Fetch makes the call. It touches no Interview, so it can run beside one.
func (r Request) Fetch(ctx context.Context, c Catalog) Reply {
	reply := Reply{request: r, arrived: true}
	switch r.list {
	case regions:
		reply.choices, reply.err = c.Regions(ctx)
	case versions:
		reply.choices, reply.err = c.Versions(ctx)
	case machineTypes:
		reply.choices, reply.err = c.MachineTypes(ctx, r.region)
	case billingAccounts:
		reply.choices, reply.err = c.BillingAccounts(ctx)
	case roleConfigs:
		reply.choices, reply.err = c.RoleConfigs(ctx)
	case vpcs:
		reply.vpcs, reply.err = c.VPCs(ctx, r.region)
	case operators:
		reply.operators, reply.err = c.Operators(ctx)
	}
	reply.choices = each(reply.choices, printableChoice)
	reply.vpcs = each(reply.vpcs, printableVPC)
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
	return Choice{Value: provision.Printable(c.Value), Note: provision.Printable(c.Note)}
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

func (l List) regional() bool { return l == machineTypes || l == vpcs }

func (iv *Interview) request(l List) Request {
	if l.regional() {
		return Request{list: l, region: iv.Value(region)}
	}
	return Request{list: l}
}

func (iv *Interview) reply(l List) Reply { return iv.replies[iv.request(l)] }

// Wanted hands out, once each, the calls that this or a later question needs.
func (iv *Interview) Wanted() []Request {
	var wanted []Request
	for _, l := range []List{regions, versions, billingAccounts, roleConfigs, operators, machineTypes, vpcs} {
		r := iv.request(l)
		if _, made := iv.replies[r]; !made && (r.region != "" || !l.regional()) {
			iv.replies[r] = Reply{}
			wanted = append(wanted, r)
		}
	}
	return wanted
}

// Receive takes in a list, and resets the choices that it no longer offers.
func (iv *Interview) Receive(reply Reply) {
	iv.replies[reply.request] = reply
	iv.dropVanished()
}

// Retry makes the calls that failed wanted again.
func (iv *Interview) Retry() {
	maps.DeleteFunc(iv.replies, func(_ Request, r Reply) bool { return r.err != nil })
}

// Status says whether a list is still on its way, or why it did not come.
func (iv *Interview) Status(l List) (loading bool, err error) {
	if l == "" {
		return false, nil
	}
	if l.regional() && iv.Value(region) == "" {
		return iv.Status(regions)
	}
	reply := iv.reply(l)
	return !reply.arrived, reply.err
}

func (iv *Interview) loaded(l List) bool {
	loading, err := iv.Status(l)
	return !loading && err == nil
}

// Loading reports whether any question still waits for its list.
func (iv *Interview) Loading() bool {
	for _, q := range iv.Questions() {
		if loading, _ := iv.Status(q.List); loading {
			return true
		}
	}
	return false
}

func choiceOption(c Choice) Option { return Option{Value: c.Value, Label: c.Value, Note: c.Note} }
