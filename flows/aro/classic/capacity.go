package classic

import (
	"context"
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// failUnlessDenied is Check.Fail for a read outside the cluster's resource group, of something that ARO checks too.
// Roles on that resource group are enough to create a cluster, so a denied read is only a warning.
func failUnlessDenied(check *flows.Check, doing string, err error) bool {
	if !provision.HasCode(err, "AuthorizationFailed") {
		return check.Fail(doing, err)
	}
	check.Warn("your roles do not allow you to " + doing + ", so ARO checks that when it creates the cluster")
	return true
}

// machines are the machines of one role, as ARO counts them.
type machines struct {
	key, size string
	count     int
}

func machinesOf(s spec.Spec) [2]machines {
	return [2]machines{
		// A fourth control plane machine runs during the install.
		{"azure.controlPlaneMachineType", s.Azure.ControlPlaneMachineType, 4},
		{"pools[0].machineType", s.Pools[0].MachineType, *s.Pools[0].Replicas},
	}
}

// CheckCapacity checks that the region offers the machine sizes and that the subscription has enough quota.
func CheckCapacity(ctx context.Context, s subscription.Session) func(*flows.Check) {
	readSKUs := provision.Later(ctx, func(ctx context.Context) (map[string]azure.SKU, error) {
		return s.Azure.SKUs(ctx, s.ID(), s.Spec.Region)
	})
	var readQuotas []func() ([]azure.Quota, error)
	for _, provider := range []string{"Microsoft.Compute", "Microsoft.Network"} {
		readQuotas = append(readQuotas, provision.Later(ctx, func(ctx context.Context) ([]azure.Quota, error) {
			return s.Azure.Quotas(ctx, s.ID(), provider, s.Spec.Region)
		}))
	}
	readFeature := func() (bool, error) { return true, nil }
	if spec.On(s.Spec.Azure.EncryptionAtHost) {
		readFeature = provision.LaterWith(ctx, s.Azure.EncryptsAtHost, s.ID())
	}
	return func(check *flows.Check) {
		if registered, err := readFeature(); !failUnlessDenied(check, "read the EncryptionAtHost feature", err) && !registered {
			check.Problems.Add("azure.encryptionAtHost", "the subscription has not registered the EncryptionAtHost feature",
				"run az feature register --namespace Microsoft.Compute --name EncryptionAtHost, and wait until it is Registered")
		}
		skus, err := readSKUs()
		switch {
		case failUnlessDenied(check, "list the sizes", err):
		case len(skus) == 0:
			check.Warn("sizes and quota cannot be checked until Microsoft.Compute is registered; shiftwiz apply registers it")
		default:
			checkSizes(check, s.Spec, skus)
		}
		for _, read := range readQuotas {
			if quotas, err := read(); err != nil {
				check.Warn("could not read the quota: " + err.Error())
			} else {
				checkQuotas(check, s, quotas, skus)
			}
		}
	}
}

func checkSizes(check *flows.Check, s spec.Spec, skus map[string]azure.SKU) {
	const another = "choose another size or region"
	both := machinesOf(s)
	for _, m := range both {
		switch sku, offered := skus[m.size]; {
		case !offered:
			check.Problems.Add(m.key, m.size+" is not offered in "+s.Region, another)
		case sku.Restricted:
			check.Problems.Add(m.key, m.size+" is restricted in "+s.Region+" for this subscription",
				another+", or ask Azure support for access")
		case sku.InTooFewZones():
			check.Problems.Add(m.key, m.size+" is in fewer than three zones of "+s.Region+", and ARO needs three", another)
		case spec.On(s.Azure.EncryptionAtHost) && !sku.EncryptionAtHost:
			check.Problems.Add(m.key, m.size+" does not support encryption at host", "choose another size")
		}
	}
	// If only one of the two sizes has availability zones, ARO fails with just an InternalServerError.
	for i, m := range both {
		other := both[1-i].size
		if sku, offered := skus[m.size]; offered && !sku.Zonal() && skus[other].Zonal() {
			check.Problems.Add(m.key,
				fmt.Sprintf("%s has no availability zones in %s but %s does, and ARO cannot combine such sizes", m.size, s.Region, other),
				"choose a size that is in zones 1, 2 and 3; to list them, run: az vm list-skus --zone --output table --location "+s.Region)
		}
	}
}

// checkQuotas skips a limit that Azure does not report, as ARO does.
func checkQuotas(check *flows.Check, s subscription.Session, quotas []azure.Quota, skus map[string]azure.SKU) {
	// ARO first requires three free addresses. During the install, it requires the outbound ones, and one for a public ingress.
	addresses := int(outboundIPs(s.Spec))
	if s.Spec.IngressVisibility() == spec.Public {
		addresses++
	}
	needs := map[string]int{"publicipaddresses": max(3, addresses)}
	for _, m := range machinesOf(s.Spec) {
		cores := m.count * spec.FindAzureSize(m.size).Cores
		needs["cores"] += cores
		needs[strings.ToLower(skus[m.size].Family)] += cores
		needs["virtualmachines"] += m.count
		needs["premiumdiskcount"] += m.count
	}
	for _, q := range quotas {
		if s.Reinstalling.Live() {
			// Azure does not say how much the failed cluster uses. ARO checks again after that cluster is deleted.
			q.Used = 0
		}
		if need := needs[strings.ToLower(q.Name)]; q.Name != "" && need > 0 && need > q.Limit-q.Used {
			problem := fmt.Sprintf("the quota %s in %s has %d free of %d, and the cluster needs %d",
				q.Name, s.Spec.Region, max(q.Limit-q.Used, 0), q.Limit, need)
			check.Problems.Add("", problem, "request an increase under Quotas in the Azure portal, or make the cluster smaller")
		} else if q.Name != "" {
			check.Demand(q.Name+" in "+s.Spec.Region, need, q.Limit-q.Used)
		}
	}
}
