package spec

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// AzureSize is a VM size that ARO supports. It may still be unavailable in a region or a subscription.
type AzureSize struct {
	Name  string
	Cores int
	// ControlPlane means that the control plane can use the size, as well as workers.
	ControlPlane bool
}

// AzureSizes lists the supported sizes. ARO has no API that lists them, so the table follows ARO's source code.
func AzureSizes() []AzureSize { return slices.Clone(azureSizes()) }

var azureSizes = sync.OnceValue(func() (all []AzureSize) {
	controlPlane := true
	add := func(series, suffixes string, cores ...int) {
		for suffix := range strings.SplitSeq(suffixes, " ") {
			for _, n := range cores {
				all = append(all, AzureSize{fmt.Sprintf("Standard_%s%d%s", series, n, suffix), n, controlPlane})
			}
		}
	}
	add("D", "s_v3 s_v4 s_v5 as_v4 as_v5 ds_v5", 8, 16, 32)
	add("D", "s_v6 ds_v6", 4, 8, 16, 32, 48, 64, 96)
	add("E", "s_v3", 8, 16, 32)
	add("E", "s_v4 s_v5 as_v4 as_v5", 8, 16, 20, 32, 48, 64)
	add("E", "s_v5 as_v4 as_v5", 96)
	add("E", "as_v4", 4)
	add("E", "is_v3", 64)
	add("E", "is_v4 ids_v4", 80)
	add("E", "is_v5 ids_v5", 104)
	add("F", "s_v2", 72)
	add("M", "ms", 128)

	controlPlane = false
	add("D", "s_v3 s_v4 s_v5 as_v4 as_v5 ds_v5", 4)
	add("D", "s_v4", 64)
	add("D", "s_v5 as_v4 as_v5 ds_v5", 64, 96)
	add("D", "ds_v5", 48)
	add("D", "ls_v6 lds_v6", 4, 8, 32, 48, 64, 96)
	// ARO's own list misspells D16lds_v6, so ARO rejects that size.
	add("D", "ls_v6", 16)
	add("E", "s_v3", 4)
	add("E", "s_v4 s_v5", 2, 4)
	add("E", "ds_v5", 96)
	add("F", "s_v2", 4, 8, 16, 32)
	add("L", "s", 4, 8, 16, 32)
	add("L", "s_v2 s_v3 s_v4", 8, 16, 32, 48, 64)
	add("L", "s_v4", 4, 80)
	add("NC", "as_T4_v3", 4, 8, 16, 64)
	add("NC", "s_v3", 6, 12, 24)
	add("NC", "rs_v3", 24)
	return all
})

// FindAzureSize looks up a size, ignoring letter case. It returns the zero value if ARO does not support the size.
func FindAzureSize(name string) AzureSize {
	for _, size := range azureSizes() {
		if strings.EqualFold(size.Name, name) {
			return size
		}
	}
	return AzureSize{}
}

// NeedsRecentVersion reports whether an ARO cluster has a size that ARO's default version may not support.
func (s Spec) NeedsRecentVersion() bool {
	return FindAzureSize(s.Azure.ControlPlaneMachineType).needs419() || len(s.Pools) > 0 && FindAzureSize(s.Pools[0].MachineType).needs419()
}

// needs419 reports whether the size is offered only from OpenShift 4.19 on.
func (s AzureSize) needs419() bool {
	return strings.HasSuffix(s.Name, "_v6") || strings.HasPrefix(s.Name, "Standard_L") && strings.HasSuffix(s.Name, "s_v4")
}
