// Package network checks and creates the vnet, subnets, route table and security group of an ARO cluster. The product says which
// subnets it needs. Of the packages under flows/aro, it imports only subscription.
package network

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// Subnet is a subnet that a cluster needs.
type Subnet struct {
	// Key is the spec key, and Value is its value: the CIDR of a new subnet or the id of an existing one.
	Key, Value string
	// Purpose is part of a new subnet's name.
	Purpose string
	// Addresses is the number of free addresses that the cluster needs.
	Addresses int
	// Public is the endpoint that the subnet serves to the internet, if any.
	Public Endpoint

	// NetworkSubnet is filled in by Check. A new subnet has only its ID.
	azure.NetworkSubnet
}

func (s Subnet) existing() bool { return spec.IsAzureID(s.Value) }

// Endpoint is what a preconfigured security group must let in. A new group opens all the Ports, and an existing group must open TLSPort.
type Endpoint struct {
	Name     string
	Priority int32
	Ports    []string
	TLSPort  int
}

// Needs is what a cluster needs from its network.
type Needs struct {
	Subnets []Subnet
	// Submitted means that ARO has accepted the cluster, so the checks for a new cluster are skipped.
	Submitted bool
	// AtInstall returns a subnet as it will be when the install starts.
	AtInstall func(azure.NetworkSubnet) azure.NetworkSubnet
}

// Found is what preflight has read.
type Found struct {
	// Vnet is zero unless the spec uses an existing vnet.
	Vnet azure.Network
	// Subnets are in the order of Needs.Subnets.
	Subnets []Subnet
	// Complete is false if an existing subnet could not be read, in which case the graph cannot be built.
	Complete bool
}

// vnetID returns the vnet of an existing subnet and that subnet's spec key, or else the vnet to create and no key.
func vnetID(s subscription.Session, subnets []Subnet) (id azure.ID, existingKey string) {
	for _, subnet := range subnets {
		if subnet.existing() {
			return azure.ID(subnet.Value).Parent(), subnet.Key
		}
	}
	return s.GroupID().Resource(provider+"/virtualNetworks", s.Spec.NetworkName("vnet")), ""
}

// Check finds the network problems that ARO would report only after it has accepted the cluster.
func Check(ctx context.Context, s subscription.Session, needs Needs) func(*flows.Check) Found {
	vnet, existingKey := vnetID(s, needs.Subnets)
	found := Found{Subnets: slices.Clone(needs.Subnets), Complete: existingKey == ""}
	for i, subnet := range needs.Subnets {
		if found.Subnets[i].ID = azure.ID(subnet.Value); !subnet.existing() {
			found.Subnets[i].ID = vnet.Child("subnets", s.Spec.NetworkName(subnet.Purpose))
		}
	}
	var read func() (azure.Network, error)
	if existingKey != "" {
		read = provision.LaterWith(ctx, s.Azure.Network, vnet)
	}
	return func(check *flows.Check) Found {
		if existingKey != "" {
			switch live, err := read(); {
			case provision.Is(err, provision.Missing):
				check.Problems.Add(existingKey, fmt.Sprintf("there is no vnet %s in the resource group %s", vnet.Name(), vnet.GroupName()),
					"check the id; to list the vnets, run: az network vnet list --query '[].id'")
			case !check.Fail("read the vnet", err):
				found = findSubnets(check, s, live, found.Subnets)
				if region := spec.AzureRegion(live.Region); region != s.Spec.Region {
					check.Problems.Add(existingKey, "the vnet is in "+region+", not "+s.Spec.Region, "use a vnet in the cluster's region")
				}
				if found.Complete && !needs.Submitted {
					checkSubnets(ctx, check, s, needs, found)
				}
			}
		}
		if found.Complete && s.Spec.Azure.OutboundType == spec.UserDefinedRouting {
			checkEgress(ctx, check, s, found)
		}
		return found
	}
}

// findSubnets fills in the existing subnets from the vnet.
func findSubnets(check *flows.Check, s subscription.Session, vnet azure.Network, subnets []Subnet) Found {
	found := Found{Vnet: vnet, Subnets: subnets, Complete: true}
	var names []string
	for _, subnet := range vnet.Subnets {
		names = append(names, subnet.ID.Name())
	}
	for i, subnet := range subnets {
		id := subnet.ID
		switch live, exists := subnetOf(vnet, id); {
		case !subnet.existing():
		case !exists:
			found.Complete = false
			check.Problems.Add(subnet.Key, fmt.Sprintf("the vnet %s has no subnet %s", id.Parent().Name(), id.Name()),
				spec.DidYouMean("%s", id.Name(), names, "use one of the vnet's subnets, or specify a CIDR to create a subnet"))
		default:
			// Keep the spec's spelling of the id, because Azure's letter case can differ between replies.
			live.ID = id
			found.Subnets[i].NetworkSubnet = live
			if table := routeTableID(s); s.Typed.Azure.RouteTable != "" && !table.Is(live.RouteTable) {
				check.Problems.Add("azure.routeTable",
					"is not attached to the subnet "+id.Name()+", and shiftwiz does not change existing subnets",
					"remove this key, or run: "+updateSubnet(id, "--route-table "+spec.ShellWord(string(table))))
			}
		}
	}
	return found
}

func subnetOf(vnet azure.Network, id azure.ID) (azure.NetworkSubnet, bool) {
	if at := slices.IndexFunc(vnet.Subnets, func(s azure.NetworkSubnet) bool { return s.ID.Is(id) }); at >= 0 {
		return vnet.Subnets[at], true
	}
	return azure.NetworkSubnet{}, false
}

// CheckTeardown warns if ARO has no role on the vnet: the assignment may have been someone else's, who has since removed it.
// That is not an error, because ARO's service principal could have the role through a group.
func CheckTeardown(ctx context.Context, s subscription.Session, subnets []Subnet) flows.Check {
	check := flows.Check{Name: "Free to destroy"}
	vnet, _ := vnetID(s, subnets)
	if has, err := s.Azure.ProviderHasRole(ctx, vnet); err == nil && !has {
		check.Warn(fmt.Sprintf("ARO's service principal has no role on the vnet, and cannot delete the cluster without one; "+
			"run: az role assignment create --assignee %s --role %s --scope %s",
			azure.ProviderClientID, azure.NetworkContributor, spec.ShellWord(string(vnet))))
	}
	return check
}

// Uses reports whether a cluster in the subnets depends on any of the network resources with the given keys.
func Uses(ctx context.Context, client *azure.Client, subnets []azure.ID, keys []string) (bool, error) {
	vnet := subnets[0].Parent()
	used := append([]azure.ID{vnet}, subnets...)
	attachable := func(key string) bool {
		return strings.Contains(key, "/microsoft.network/") && !strings.Contains(key, "/virtualnetworks/")
	}
	// Finding what is attached to the subnets takes a request, so it is done only if a key could match.
	if slices.ContainsFunc(keys, attachable) {
		live, err := client.Network(ctx, vnet)
		if err != nil && !provision.Is(err, provision.Missing) {
			return false, err
		}
		for _, subnet := range live.Subnets {
			if slices.ContainsFunc(subnets, subnet.ID.Is) {
				used = append(used, subnet.RouteTable, subnet.NATGateway, subnet.SecurityGroup)
			}
		}
	}
	return slices.ContainsFunc(used, func(id azure.ID) bool { return slices.Contains(keys, id.Key()) }), nil
}
