// Package azure stands in for two Azure clouds, each with one tenant and one
// subscription: sign-in, Graph, and the parts of Resource Manager that an ARO
// cluster needs. It imports the stand-in Kubernetes API, whose controllers it
// reads as ARO's resource provider (the RP) does, and never an SDK.
package azure

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// The caller's credentials, in both clouds.
const (
	TenantID     = "00000000-0000-4000-8000-0000000000aa"
	ClientID     = "00000000-0000-4000-8000-0000000000bb"
	ClientSecret = "sandbox-azure-client-secret"
)

// Clouds is all that the stand-in remembers. It is stored as JSON.
type Clouds struct {
	// ByName is keyed by the environment's name.
	ByName map[string]*cloud
	// NextInstall and NextOperation are failures that no cluster has taken yet.
	NextInstall, NextOperation *fault
	// Quotas holds, by lower-case name, the limits that have been set.
	Quotas map[string]int
	// Denied is the caller's notActions.
	Denied []string
	// SecretPolicy holds in both tenants.
	SecretPolicy SecretPolicy `json:",omitzero"`
	// RequireMFA makes Resource Manager answer every write with a claims challenge.
	RequireMFA bool `json:",omitzero"`
	// DNSBusyUntil is when the operation that holds up every record set ends, by the wall clock.
	DNSBusyUntil time.Time `json:",omitzero"`
	// NextNetwork holds, by resource type, the failures that no network operation has taken yet.
	NextNetwork table[fault] `json:",omitempty"`
	// TokenLife replaces the usual one, for the time of a request.
	TokenLife time.Duration `json:"-"`
}

// cloud is one tenant and its subscription.
type cloud struct {
	Name          string
	Registrations table[registration]
	Jobs          table[job]
	// Failed holds, by id, the network resources whose last operation has failed.
	Failed map[string]bool `json:",omitempty"`

	Applications table[application]
	Principals   table[principal]
	Assignments  table[assignment]

	Groups         table[group]
	VNets          table[vnet]
	Subnets        table[subnet]
	RouteTables    table[routeTable]
	SecurityGroups table[securityGroup]
	Rules          table[securityRule]
	NATGateways    table[natGateway]
	DiskSets       table[diskSet]
	Zones          table[zone]
	Records        table[recordSet]
	Links          table[vnetLink]
	Clusters       table[cluster]
}

func (w *cloud) environment() environment { return environments[w.Name] }

func (w *cloud) subscription() string { return "/subscriptions/" + w.environment().subscription }

// Settle records what the passing of time has done, and reports whether that is anything.
func (a *Clouds) Settle(now clock.Clock) bool {
	changed := false
	for _, w := range a.ByName {
		changed = w.settleDirectory(now) || changed
		changed = w.settleRegistrations(now) || changed
		for w.settleJobs(now) {
			changed = true
		}
	}
	return changed
}

// FailNextInstall dooms the next cluster that is created.
func (a *Clouds) FailNextInstall(code, message string) {
	a.NextInstall = &fault{Code: code, Message: message}
}

// FailNextOperation dooms the next update or deletion of a cluster.
func (a *Clouds) FailNextOperation(code, message string) {
	a.NextOperation = &fault{Code: code, Message: message}
}

// FailNextNetworkOperation dooms the next PUT or DELETE of a resource of a type, such as subnets.
func (a *Clouds) FailNextNetworkOperation(resourceType, code, message string) {
	a.NextNetwork.put(resourceType, &fault{Code: code, Message: message})
}

// SetQuota sets a limit in every region.
func (a *Clouds) SetQuota(name string, limit int) error {
	if !slices.ContainsFunc(slices.Concat(computeQuotas(), networkQuotas), func(q string) bool { return strings.EqualFold(q, name) }) {
		return fmt.Errorf("the sandbox has no Azure quota %q; it has cores, and families such as standardDSv5Family", name)
	}
	a.Quotas[strings.ToLower(name)] = limit
	return nil
}

// Deny takes an action, which may hold wildcards, from the caller.
func (a *Clouds) Deny(action string) error {
	if !strings.Contains(action, "/") {
		return fmt.Errorf("%q is not an Azure action, such as Microsoft.Authorization/roleAssignments/write", action)
	}
	a.Denied = append(a.Denied, action)
	return nil
}

// RemoveProviderPrincipal deletes the RP's service principal.
func (a *Clouds) RemoveProviderPrincipal() {
	for _, w := range a.ByName {
		if p := w.principalOf(providerAppID); p != nil {
			w.Principals.drop(p.ID)
		}
	}
}

// Inventory lists the live resources, in no order. The caller's own identity
// and role are not among them.
func (a *Clouds) Inventory() []wire.Resource {
	var all []wire.Resource
	for _, w := range a.ByName {
		all = slices.Concat(all, w.directoryInventory(),
			listed("resource-group", w.Groups), listed("virtual-network", w.VNets), listed("vnet-subnet", w.Subnets),
			listed("azure-route-table", w.RouteTables), listed("network-security-group", w.SecurityGroups), listed("security-rule", w.Rules),
			listed("azure-nat-gateway", w.NATGateways), listed("disk-encryption-set", w.DiskSets), listed("vnet-link", w.Links),
			listed("aro-cluster", w.Clusters), listed("dns-zone", w.Zones), listed("record-set", w.Records))
		for _, r := range w.Assignments {
			if r.Name != ownerAssignment {
				all = append(all, wire.Resource{Service: "arm", Type: "role-assignment", ID: r.ID, Name: r.Name})
			}
		}
	}
	return all
}

func listed[T resource](kind string, t table[T]) []wire.Resource {
	var all []wire.Resource
	for _, h := range heads(t, "") {
		all = append(all, wire.Resource{Service: "arm", Type: kind, ID: h.ID, Name: h.Name, Tags: h.Tags})
	}
	return all
}
