// Package subscription is the base of every ARO cluster: the signed-in session, the region, the resource providers, the resource
// group and the caller's permissions. The other packages under flows/aro import it, and it imports none of them.
//
// In all of these packages, a Check function starts its reads and returns a function that waits for them and reports the result.
// That lets preflight read concurrently and still report in a fixed order.
package subscription

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// Session is one request, signed in to one subscription. Features receive it by value.
type Session struct {
	flows.Request
	Azure *azure.Client
	// Spec has its defaults and its subscription filled in.
	Spec spec.Spec
	// Known has what the clients know of the run's secrets.
	Known *flows.Secrets
}

// ID returns the id of the subscription.
func (s Session) ID() azure.ID { return azure.SubscriptionID(s.Spec.Azure.Subscription) }

// GroupID returns the id of the cluster's resource group.
func (s Session) GroupID() azure.ID { return s.ID().Group(s.Spec.Azure.ResourceGroup) }

// CheckRegion checks that ARO is offered in the region, unless the cluster has already been submitted.
func CheckRegion(ctx context.Context, s Session, submitted bool) func(*flows.Check) {
	read := provision.LaterWith(ctx, s.Azure.Regions, s.ID())
	return func(check *flows.Check) {
		titles, err := read()
		regions := make([]string, len(titles))
		for i, title := range titles {
			regions[i] = spec.AzureRegion(title)
		}
		if !check.Fail("list the regions", err) && !submitted && len(regions) > 0 && !slices.Contains(regions, s.Spec.Region) {
			check.Problems.Add("region", "ARO is not offered in "+s.Spec.Region,
				spec.DidYouMean("%s", s.Spec.Region, regions, "use one of "+strings.Join(regions, ", ")))
		}
	}
}

// InRegion reports whether the resource under a spec key exists in the cluster's region, given the result of reading it.
func InRegion(check *flows.Check, s Session, key string, id azure.ID, region string, err error) bool {
	list := "az resource list --resource-type " + id.Type() + " --location " + s.Spec.Region + " --query '[].id'"
	switch {
	case provision.Is(err, provision.Missing):
		check.Problems.Add(key, id.Name()+" does not exist in the resource group "+id.GroupName(), "to list the valid ids, run: "+list)
	case check.Fail("read "+id.Name(), err):
	case spec.AzureRegion(region) != s.Spec.Region:
		check.Problems.Add(key, fmt.Sprintf("%s is in %s, not %s", id.Name(), region, s.Spec.Region), "to list the valid ids, run: "+list)
	default:
		return true
	}
	return false
}
