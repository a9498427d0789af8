package ocm

import (
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

// step is one step of an install or an uninstall. at is its time after the start in the real service.
type step struct {
	at    time.Duration
	state clusterState
	// line is added to the log, unless it is empty.
	line string
	// effect may fail the install.
	effect func(*cluster, *aws.Account, time.Time) *provisionError
}

var hostedInstall = []step{
	{0, validating, "", startEgressCheck},
	{40 * time.Second, pending, "", finishEgressCheck},
	{time.Minute, installing, "Creating the hosted control plane", nil},
	{2 * time.Minute, installing, "The cloud credentials are valid", nil},
	{3 * time.Minute, installing, "The VPC endpoint and DNS records are ready", placeLoadBalancers},
	{4 * time.Minute, installing, "etcd is available", useKeys},
	{5 * time.Minute, installing, "Waiting for the Kubernetes API", nil},
	{6 * time.Minute, installing, "The Kubernetes API is available", injectFailure},
	{7 * time.Minute, installing, "The ignition server is available", registerNodes},
	{8 * time.Minute, installing, "Rolling out the control plane's operators", nil},
	{9 * time.Minute, installing, "The OAuth server is available", nil},
	{10 * time.Minute, ready, "The hosted control plane is ready", startWorkers},
}

var hostedUninstall = []step{
	{0, uninstalling, "Deleting the cluster", nil},
	{2 * time.Minute, uninstalling, "Deleting the node pools", nil},
	{5 * time.Minute, uninstalling, "Deleting load balancers and volumes", nil},
	{8 * time.Minute, uninstalling, "Deleting the hosted control plane", nil},
	{10 * time.Minute, uninstalling, "The cluster is deleted", release},
}

// classicInstall takes 40 minutes in the real service. The simulated one takes 13, so that a demo stays short.
var classicInstall = []step{
	{0, validating, "", startEgressCheck},
	{40 * time.Second, pending, "", finishEgressCheck},
	{time.Minute, installing, "Creating the infrastructure", validateInstallConfig},
	{2 * time.Minute, installing, "The cloud credentials are valid", nil},
	{3 * time.Minute, installing, "The load balancers and DNS records are ready", placeLoadBalancers},
	{4 * time.Minute, installing, "Waiting for the Kubernetes API", nil},
	{6 * time.Minute, installing, "The Kubernetes API is available", injectFailure},
	{8 * time.Minute, installing, "Bootstrapping is complete", registerNodes},
	{9 * time.Minute, installing, "Removing the bootstrap machine", nil},
	{10 * time.Minute, installing, "Waiting for the cluster's operators", nil},
	{12 * time.Minute, installing, "The console is available", nil},
	{13 * time.Minute, ready, "The cluster is ready", startWorkers},
}

var classicUninstall = []step{
	{0, uninstalling, "Deleting the cluster", nil},
	{2 * time.Minute, uninstalling, "Terminating the machines", nil},
	{5 * time.Minute, uninstalling, "Deleting load balancers and volumes", nil},
	{8 * time.Minute, uninstalling, "Deleting DNS records and security groups", nil},
	{10 * time.Minute, uninstalling, "The cluster is deleted", release},
}

func (k *cluster) installSteps() []step {
	if k.hosted() {
		return hostedInstall
	}
	return classicInstall
}

func (k *cluster) uninstallSteps() []step {
	if k.hosted() {
		return hostedUninstall
	}
	return classicUninstall
}

func release(k *cluster, account *aws.Account, _ time.Time) *provisionError {
	k.vacate(account)
	return nil
}
