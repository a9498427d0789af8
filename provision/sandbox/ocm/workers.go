package ocm

import (
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
)

const (
	workerArrival = 3 * time.Minute

	minWorkers = 2
	maxGroups  = 10
	maxDiskGiB = 16384

	labelName = `[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`
)

var (
	labelKey   = regexp.MustCompile(`^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?` + labelName + `$`)
	labelValue = regexp.MustCompile(`^(` + labelName + `)?$`)
)

// machineCount is the number of machines in a node pool or machine pool. Current reaches the desired count some time after ScalingSince.
type machineCount struct {
	Current      int
	ScalingSince time.Time
}

// nearest returns the desired count, which is the closest one within the bounds, because the simulator has no load.
func (h *machineCount) nearest(fewest, most int) int { return min(max(h.Current, fewest), most) }

func (k *cluster) settleWorkers(now clock.Clock, account *aws.Account) bool {
	changed := false
	settle := func(h *machineCount, wanted int, subnets ...string) {
		// Machines in a subnet without egress cannot join the cluster.
		noEgress := func(id string) bool { return !k.hasEgress(account, id) }
		if wanted != h.Current && now.Passed(h.ScalingSince, workerArrival) &&
			(wanted < h.Current || !slices.ContainsFunc(subnets, noEgress)) {
			h.Current, changed = wanted, true
		}
	}
	for _, p := range k.Pools {
		settle(&p.machineCount, p.wanted(), p.Spec.Subnet)
	}
	for _, p := range k.MachinePools {
		settle(&p.machineCount, p.wanted(), p.Spec.Subnets...)
	}
	return changed
}

func checkBounds(fewest, most int, autoscaled bool) error {
	if fewest < 0 || most < fewest || autoscaled && most == 0 {
		return invalid("Replicas can't be negative, and an autoscaling maximum must be positive and not below the minimum")
	}
	return nil
}

func checkOffered(machineType, zone string) error {
	if !aws.Offered(machineType, zone) {
		return invalid("Machine type '%s' is not supported in availability zone '%s'", machineType, zone)
	}
	return nil
}

func checkDisk(size, smallest int) error {
	if size < smallest || size > maxDiskGiB {
		return invalid("Invalid root disk size: %d GiB. Must be between %d GiB and %d GiB", size, smallest, maxDiskGiB)
	}
	return nil
}

func (k *cluster) checkGroups(account *aws.Account, ids []string) error {
	if len(ids) > maxGroups {
		return invalid("A pool can have at most %d additional security groups", maxGroups)
	}
	for i, id := range ids {
		switch {
		case !k.hasOwnVPC():
			return invalid("Additional security groups are only supported for clusters with 'aws.subnet_ids'")
		case !account.HasSecurityGroup(k.Spec.Region.ID, k.VPC, id):
			return invalid("Security group '%s' doesn't exist in VPC '%s'", id, k.VPC)
		case slices.Contains(ids[:i], id):
			return invalid("Security group '%s' is listed more than once", id)
		}
	}
	return nil
}

func checkScheduling(labels map[string]string, taints []taint) error {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if !labelKey.MatchString(key) || !labelValue.MatchString(labels[key]) {
			return invalid("Label '%s=%s' is not a valid Kubernetes label", key, labels[key])
		}
	}
	for _, t := range taints {
		if !labelKey.MatchString(t.Key) || !labelValue.MatchString(t.Value) ||
			!slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, t.Effect) {
			return invalid("Taint '%s=%s:%s' is not a valid Kubernetes taint", t.Key, t.Value, t.Effect)
		}
	}
	return nil
}
