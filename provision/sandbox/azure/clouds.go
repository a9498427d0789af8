// Package azure simulates two Azure clouds, each with one tenant and one subscription: sign-in, Graph, Blob Storage, and the
// parts of Resource Manager that an ARO cluster and shared state need. It imports the Kubernetes simulator, whose controllers it reads
// as ARO's resource provider (the RP) does, and never an SDK.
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

// Clouds is the state of the simulator. It is stored as JSON.
type Clouds struct {
	// ByName is keyed by the environment's name.
	ByName map[string]*cloud
	// NextInstall and NextOperation are injected failures that no cluster has consumed yet.
	NextInstall, NextOperation *fault
	// Quotas contains the limits that have been set, keyed by lower-case name.
	Quotas map[string]int
	// Denied is the caller's notActions.
	Denied []string
	// SecretPolicy applies to both tenants.
	SecretPolicy SecretPolicy `json:",omitzero"`
	// RequireMFA makes Resource Manager answer every write with a claims challenge.
	RequireMFA bool `json:",omitzero"`
	// DNSBusyUntil is the wall-clock time until which a pending operation blocks writes to every record set.
	DNSBusyUntil time.Time `json:",omitzero"`
	// NextNetwork contains the injected failures that no network operation has consumed yet, keyed by resource type.
	NextNetwork table[fault] `json:",omitempty"`
	// TokenLife overrides the lifetime of new tokens during one request.
	TokenLife time.Duration `json:"-"`
}

// cloud is one tenant and its subscription.
type cloud struct {
	Name          string
	Registrations table[registration]
	Jobs          table[job]
	// Failed contains the ids of the network resources whose last operation failed.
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

	StorageAccounts table[storageAccount] `json:",omitempty"`
	// NewDataRoles has the creation times of the assignments that the Blob service has not noticed yet, keyed by name.
	NewDataRoles table[time.Time] `json:",omitempty"`
	// Vaults has the secrets of each key vault, by host.
	Vaults map[string]secretStore `json:",omitempty"`
}

func (w *cloud) environment() environment { return environments[w.Name] }

func (w *cloud) subscription() string { return "/subscriptions/" + w.environment().subscription }

// Settle applies the changes that are due by now, and reports whether there were any.
func (a *Clouds) Settle(now clock.Clock) bool {
	changed := false
	for _, w := range a.ByName {
		changed = w.settleDirectory(now) || changed
		changed = w.settleRegistrations(now) || changed
		changed = w.settleDataRoles(now) || changed
		for w.settleJobs(now) {
			changed = true
		}
	}
	return changed
}

// FailNextInstall makes the next cluster that is created fail to install.
func (a *Clouds) FailNextInstall(code, message string) {
	a.NextInstall = &fault{Code: code, Message: message}
}

// FailNextOperation makes the next update or deletion of a cluster fail.
func (a *Clouds) FailNextOperation(code, message string) {
	a.NextOperation = &fault{Code: code, Message: message}
}

// FailNextNetworkOperation makes the next PUT or DELETE of a resource type, such as subnets, fail.
func (a *Clouds) FailNextNetworkOperation(resourceType, code, message string) {
	a.NextNetwork.put(resourceType, &fault{Code: code, Message: message})
}

// SetQuota sets a limit in every region.
func (a *Clouds) SetQuota(name string, limit int) error {
	if !slices.ContainsFunc(slices.Concat(computeQuotas(), networkQuotas), func(q string) bool { return strings.EqualFold(q, name) }) {
		return fmt.Errorf("the sandbox has no Azure quota %q; use cores, or a VM family such as standardDSv5Family", name)
	}
	a.Quotas[strings.ToLower(name)] = limit
	return nil
}

// Deny removes the caller's permission for an action, which may contain wildcards.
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

// Inventory lists the live resources, in no order. It omits the caller's own identity and role.
func (a *Clouds) Inventory() []wire.Resource {
	var all []wire.Resource
	for _, w := range a.ByName {
		all = slices.Concat(all, w.directoryInventory(), w.storageInventory(), w.vaultInventory(),
			listed("resource-group", w.Groups), listed("virtual-network", w.VNets), listed("vnet-subnet", w.Subnets),
			listed("azure-route-table", w.RouteTables), listed("network-security-group", w.SecurityGroups),
			listed("security-rule", w.Rules), listed("azure-nat-gateway", w.NATGateways),
			listed("disk-encryption-set", w.DiskSets), listed("vnet-link", w.Links),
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
