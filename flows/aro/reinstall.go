package aro

import (
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// failedInstall is the cluster that a reinstall deletes first, or zero.
func (f *preflight) failedInstall() azure.ClusterIn {
	in, _, _ := provision.Stored(f.Reinstalling, azure.Cluster{})
	return in
}

// withoutFailedInstall is a subnet as it will be once that cluster is deleted. ARO then detaches its security group, and frees its addresses.
func (f *preflight) withoutFailedInstall(subnet azure.NetworkSubnet) azure.NetworkSubnet {
	failed := f.failedInstall()
	if subnet.ID.Is(failed.ControlPlaneSubnet) || subnet.ID.Is(failed.WorkerSubnet) {
		if subnet.Used = 0; strings.HasPrefix(subnet.SecurityGroup.Key(), failed.ManagedGroup.Key()+"/") {
			subnet.SecurityGroup = ""
		}
	}
	return subnet
}
