package aro

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// machines are those of one role, as ARO counts them.
type machines struct {
	key, size string
	count     int
}

func (f *preflight) machines() []machines {
	// A fourth control plane machine runs during the install.
	return []machines{
		{"azure.controlPlaneMachineType", f.spec.Azure.ControlPlaneMachineType, 4},
		{"pools[0].machineType", f.spec.Pools[0].MachineType, *f.spec.Pools[0].Replicas},
	}
}

func (f *preflight) sizeCheck(ctx context.Context) func() flows.Check {
	readSKUs := regional(ctx, f, f.azure.SKUs)
	compute, network := regional(ctx, f, f.azure.ComputeQuotas), regional(ctx, f, f.azure.NetworkQuotas)
	encrypts := func() (bool, error) { return true, nil }
	if spec.On(f.spec.Azure.EncryptionAtHost) {
		encrypts = about(ctx, f.subscriptionID(), f.azure.EncryptsAtHost)
	}
	return func() flows.Check {
		check := flows.Check{Name: "Sizes and quota"}
		if registered, err := encrypts(); !checkedByARO(&check, "read the EncryptionAtHost feature", err) && !registered {
			check.Problems.Add("azure.encryptionAtHost", "the subscription has not registered that feature",
				"run az feature register --namespace Microsoft.Compute --name EncryptionAtHost, and wait until it is Registered")
		}
		skus, err := readSKUs()
		switch {
		case checkedByARO(&check, "list the sizes", err):
		case len(skus) == 0:
			check.Warn("sizes and quota cannot be checked until Microsoft.Compute is registered, which apply does")
		default:
			for _, m := range f.machines() {
				f.judgeSize(&check, m, skus)
			}
			f.checkZonesAgree(&check, skus)
		}
		for _, read := range []func() ([]azure.Quota, error){compute, network} {
			if quotas, err := read(); err != nil {
				check.Warn("could not read the quota: " + err.Error())
			} else {
				f.judgeQuotas(&check, quotas, skus)
			}
		}
		return check
	}
}

func (f *preflight) judgeSize(check *flows.Check, m machines, skus map[string]azure.SKU) {
	const another = "choose another size or region"
	switch sku, offered := skus[m.size]; {
	case !offered:
		check.Problems.Add(m.key, fmt.Sprintf("%s is not offered in %s", m.size, f.spec.Region), another)
	case sku.Restricted:
		check.Problems.Add(m.key, fmt.Sprintf("%s is restricted in %s for this subscription", m.size, f.spec.Region), another+", or ask Azure support for access")
	case sku.InTooFewZones():
		check.Problems.Add(m.key, fmt.Sprintf("%s is in fewer than three zones of %s, and ARO needs three", m.size, f.spec.Region), another)
	case spec.On(f.spec.Azure.EncryptionAtHost) && !sku.EncryptionAtHost:
		check.Problems.Add(m.key, m.size+" cannot encrypt at host", "choose another size")
	}
}

// checkZonesAgree finds a size that has availability zones beside one that has none. ARO fails on that with only an InternalServerError.
func (f *preflight) checkZonesAgree(check *flows.Check, skus map[string]azure.SKU) {
	both := f.machines()
	for i, m := range both {
		other := both[1-i].size
		if sku, offered := skus[m.size]; offered && !sku.Zonal() && skus[other].Zonal() {
			check.Problems.Add(m.key,
				fmt.Sprintf("%s has no availability zones in %s and %s has, and ARO cannot mix the two", m.size, f.spec.Region, other),
				"choose a size that is in zones 1, 2 and 3; to list them, run: az vm list-skus --zone --output table --location "+f.spec.Region)
		}
	}
}

// judgeQuotas skips a limit that Azure does not report, as ARO does.
func (f *preflight) judgeQuotas(check *flows.Check, quotas []azure.Quota, skus map[string]azure.SKU) {
	needs := map[string]int{"publicipaddresses": 3}
	for _, m := range f.machines() {
		cores := m.count * spec.FindAzureSize(m.size).Cores
		needs["cores"] += cores
		needs[strings.ToLower(skus[m.size].Family)] += cores
		needs["virtualmachines"] += m.count
		needs["premiumdiskcount"] += m.count
	}
	for _, q := range quotas {
		if f.Reinstalling.Live() {
			// Nothing tells how much of it the failed cluster holds. ARO checks again once that is deleted.
			q.Used = 0
		}
		if need := needs[strings.ToLower(q.Name)]; q.Name != "" && need > 0 && need > q.Limit-q.Used {
			check.Problems.Add("", fmt.Sprintf("the quota %s in %s has %d free of %d, and the cluster needs %d",
				q.Name, f.spec.Region, max(q.Limit-q.Used, 0), q.Limit, need), "ask for more under Quotas in the Azure portal, or choose smaller machines")
		}
	}
}

// namesCheck finds what no two clusters can share.
func (f *preflight) namesCheck(ctx context.Context) func() flows.Check {
	managed := about(ctx, f.managedGroupID(), f.azure.HasGroup)
	return func() flows.Check {
		check := flows.Check{Name: "Other clusters"}
		tenants, err := f.tenants()
		check.Fail("list the clusters", err)
		taken, err := managed()
		checkedByARO(&check, "read the managed resource group", err)
		label, _, _ := strings.Cut(f.spec.Domain, ".")
		// The plan refuses a cluster of our very name, and says more.
		failed := f.failedInstall()
		tenants = slices.DeleteFunc(slices.Clone(tenants), func(t azure.Tenant) bool { return t.ID.Is(failed.ID) })
		if slices.ContainsFunc(tenants, func(t azure.Tenant) bool { return t.ID.Is(f.clusterID()) }) {
			return check
		}
		taken = taken && !f.managedGroupID().Is(failed.ManagedGroup)
		for _, t := range tenants {
			name, here := t.ID.Name(), spec.AzureRegion(t.Region) == f.spec.Region
			taken = taken || t.ManagedGroup.Is(f.managedGroupID())
			if id := f.spec.Azure.ServicePrincipal.ClientID; here && id != "" && id == t.ClientID {
				check.Problems.Add("azure.servicePrincipal.clientID", "cluster "+name+" has this service principal, and ARO allows one cluster to each in a region",
					"use another, or leave it out to have one made")
			}
			other := spec.Spec{Product: spec.ARO, Domain: t.Domain}
			if theirs, _, _ := strings.Cut(t.Domain, "."); here && theirs == label && !other.CustomDomain() && !f.spec.CustomDomain() {
				check.Problems.Add("domain", "cluster "+name+" has this domain", "choose another, or leave it out for a random one")
			}
		}
		// After a lost reply it may be that of the run's own cluster, which a stale list does not show.
		if taken && !f.Run.Nodes[clusterNode(f.spec.Name)].Live() {
			check.Problems.Add("azure.managedResourceGroup", f.spec.Azure.ManagedResourceGroup+" exists, and ARO must make it itself", "choose another name, or leave it out")
		}
		return check
	}
}
