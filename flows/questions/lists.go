package questions

import (
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/catalog"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// List is a source of choices.
type List = spec.List

const (
	regions         = spec.ListRegions
	versions        = spec.ListVersions
	account         = spec.ListAccount
	machineTypes    = spec.ListMachineTypes
	billingAccounts = spec.ListBillingAccounts
	vpcs            = spec.ListVPCs
	operators       = spec.ListOperators
	roleConfigs     = spec.ListRoleConfigs
	roleSets        = spec.ListAccountRoles
	subscriptions   = spec.ListSubscriptions
	resourceGroups  = spec.ListResourceGroups
	dnsZones        = spec.ListDNSZones
	sizes           = spec.ListSizes
	vnets           = spec.ListVnets
)

// lists are the product's. Asking for the first signs in.
func (iv *Interview) lists() []List {
	if isARO(iv) {
		return []List{subscriptions, regions, versions, resourceGroups, dnsZones, sizes, vnets}
	}
	return []List{account, regions, versions, billingAccounts, roleConfigs, roleSets, operators, machineTypes, vpcs}
}

// needs is false of a list that no question of the chosen product could show.
func (iv *Interview) needs(l List) bool {
	if iv.Offline() {
		return false
	}
	if iv.edit != nil {
		return l == iv.lists()[0] || slices.ContainsFunc(iv.Questions(), func(q *Question) bool { return q.List == l })
	}
	switch l {
	case billingAccounts:
		return isBilled(iv)
	case roleConfigs, operators, roleSets:
		return iv.Product().Offering().STS
	case vpcs:
		return iv.OwnAccount()
	default:
		return true
	}
}

func (iv *Interview) regional(l List) bool {
	return l == machineTypes || l == vpcs || l == sizes || l == vnets || l == versions && isARO(iv)
}

func (iv *Interview) region() string {
	if iv.edit != nil {
		return iv.edit.now.Region
	}
	if isARO(iv) {
		return spec.AzureRegion(iv.Value(aroRegion))
	}
	return iv.Value(region)
}

func (iv *Interview) request(l List) Request {
	r := Request{List: l, Product: iv.Product()}
	switch {
	case !isARO(iv):
		if r.CCS = iv.ccs(); iv.edit != nil {
			r.Region = iv.region()
		}
	case iv.edit != nil:
		r.Cloud = iv.edit.now.WithDefaults().Azure.Cloud
	default:
		r.Cloud = spec.AzureCloud(iv.Value(cloud))
		if l != subscriptions {
			r.Subscription = iv.Value(subscription)
		}
	}
	if iv.regional(l) {
		r.Region = iv.region()
	}
	return r
}

// awaits is the list that has yet to tell where to ask for another, or empty.
func (iv *Interview) awaits(l List) List {
	switch first := iv.lists()[0]; {
	case l == first:
		return ""
	case !iv.loaded(first), isARO(iv) && iv.Target().AzureSubscription == "":
		return first
	case iv.regional(l) && iv.region() == "":
		return regions
	default:
		return ""
	}
}

func (iv *Interview) reply(l List) Reply {
	if iv.Offline() {
		// A call that was made before may still be answered.
		return Reply{}
	}
	return iv.replies[iv.request(l)]
}

// Wanted hands out, once each, the calls that this or a later question of the chosen product needs.
// It signs in first, so a front end waits with it until the product is settled.
func (iv *Interview) Wanted() []Request {
	var wanted []Request
	for _, l := range iv.lists() {
		r := iv.request(l)
		if _, made := iv.replies[r]; !made && iv.awaits(l) == "" && iv.needs(l) {
			iv.replies[r] = Reply{}
			wanted = append(wanted, r)
		}
	}
	return wanted
}

// Receive takes in a list, and resets the choices that it no longer offers.
func (iv *Interview) Receive(reply Reply) {
	iv.replies[reply.request] = reply
	iv.changed()
}

// Retry makes the calls that failed wanted again.
func (iv *Interview) Retry() {
	maps.DeleteFunc(iv.replies, func(_ Request, r Reply) bool { return r.err != nil })
	iv.forget()
}

// SignIn says whether signing in to the chosen product is still to finish, or why it failed.
func (iv *Interview) SignIn() (waits bool, err error) { return iv.Status(iv.lists()[0]) }

// Status says whether a list is still on its way, or why it did not come.
func (iv *Interview) Status(l List) (loading bool, err error) {
	if l == "" || !iv.needs(l) {
		return false, nil
	}
	if first := iv.awaits(l); first != "" {
		return iv.Status(first)
	}
	reply := iv.reply(l)
	return !reply.arrived, reply.err
}

func (iv *Interview) loaded(l List) bool {
	loading, err := iv.Status(l)
	return !loading && err == nil && (l == "" || !iv.Offline())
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

func choiceOption(c catalog.Choice) Option {
	return Option{Value: c.Value, Label: c.Value, Note: c.Note}
}
