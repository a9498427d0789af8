package capi_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/capi"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

func newWorld(t *testing.T) *flowtest.World {
	box := flowtest.Must(sandbox.Open(sandbox.Options{Dir: t.TempDir(), Speed: flowtest.Must(sandbox.ParseSpeed("instant"))}))
	w := flowtest.New(t, flowtest.Over(box, func(flowtest.Call) string { return "" }))
	clouds := ocmflow.Clouds{AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, w),
		OCM: ocm.Access{URL: sandbox.OCMURL, TokenURL: sandbox.OCMTokenURL, Tokens: []string{sandbox.OCMToken},
			Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: w}}
	w.Runner = w.NewHome(ocmflow.New(func() (ocmflow.Clouds, error) { return clouds, nil }, slog.New(slog.DiscardHandler)), nil)
	return w
}

func existing(w *flowtest.World, name string) export.Subject {
	return flowtest.Must(export.Existing(flowtest.Must(w.Home.Read(name))))
}

func TestAClusterThatExistsIsTakenOverAndNothingIsDuplicated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := load("Cluster", "payments", `
deleteProtection: true
roles: {externalID: a_b}
network: {multiAZ: true}
pools:
  - {name: main, replicas: 3, labels: {tier: web}}
  - {name: db, minReplicas: 3, maxReplicas: 5, zones: [us-east-2c, us-east-2a], diskGiB: 90, taints: ["only=db:NoSchedule"]}`)
	w.Ready(s)
	s.Pools[0].Replicas = new(6)
	out := w.Ready(s).Outputs
	subject := existing(w, "payments")
	o := render(t, subject)
	o.notes("name", "version", "roles", "network", "roles.externalID", "deleteProtection", "aws.metadataTokens")

	want := []string{"ROSAControlPlane/payments", "ROSACluster/payments"}
	pools := []string{"workers-0", "workers-1", "workers-2", "db-0", "db-1"}
	for _, pool := range pools {
		want = append(want, "ROSAMachinePool/payments-"+pool, "MachinePool/payments-"+pool)
	}
	o.hasObjects(append(want, "Cluster/payments")...)
	for _, live := range w.Resources("node-pool") {
		o.has("ROSAMachinePool/payments-"+live.Name, "nodePoolName: "+live.Name)
	}
	for _, document := range o.documents {
		pool := decode[admitted](document)
		if pool.Kind == "ROSAMachinePool" && pool.Metadata.Labels["cluster.x-k8s.io/cluster-name"] != "payments" {
			t.Errorf("the controller would not see %s, and would create a duplicate", pool.Metadata.Name)
		}
	}

	subnets := map[string]string{}
	var ids []string
	for _, subnet := range w.Resources("subnet") {
		if subnet.Tags["shiftwiz-name"] == "payments" {
			subnets[subnet.Tags["Name"]], ids = subnet.ID, append(ids, subnet.ID)
		}
	}
	slices.Sort(ids)
	o.has("ROSAControlPlane/payments", fmt.Sprintf(`rosaClusterName: payments, oidcID: %q, installerRoleARN: %q, supportRoleARN: %q, `+
		`workerRoleARN: %q,
		subnets: %s, availabilityZones: [us-east-2a, us-east-2b, us-east-2c], billingAccount: "123456789012"`,
		out.OIDCID, out.Roles["installer"], out.Roles["support"], out.Roles["worker"], flowtest.Must(json.Marshal(ids))))
	arns := decode[admitted](o.documents[0]).Spec.RolesRef
	for i, operator := range []string{"kube-system/control-plane-operator", "openshift-image-registry/installer-cloud-credentials",
		"openshift-ingress-operator/cloud-credentials", "kube-system/kms-provider", "kube-system/kube-controller-manager",
		"openshift-cloud-network-config-controller/cloud-credentials", "kube-system/capa-controller-manager",
		"openshift-cluster-csi-drivers/ebs-cloud-credentials"} {
		if arns[rolesRef[i]] != out.Roles[operator] {
			t.Errorf("%s is %s, want %s", rolesRef[i], arns[rolesRef[i]], out.Roles[operator])
		}
	}
	o.has("ROSAMachinePool/payments-db-1", fmt.Sprintf("subnet: %q", subnets["payments-private-us-east-2c"]))

	// The run and the export each spread a pool over its zones, and must agree.
	subject.Spec.Roles.ExternalID = ""
	for _, o := range []output{o, render(t, export.FromScratch(subject.Typed, subject.Spec))} {
		o.has("MachinePool/payments-workers-1", "replicas: 2")
		o.has("ROSAMachinePool/payments-workers-1", "labels: {tier: web}")
		o.has("ROSAMachinePool/payments-db-0", "autoscaling: {minReplicas: 2, maxReplicas: 3}")
		o.has("ROSAMachinePool/payments-db-1", "autoscaling: {minReplicas: 1, maxReplicas: 2}, volumeSize: 90, "+
			"taints: [{key: only, value: db, effect: NoSchedule}]")
	}
}

func TestAnExistingRoleConfigIsExportedOnlyThroughItsCluster(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	roles := w.Ready(load("RoleConfig", "security", "roles: {externalID: abc, oidc: {type: Unmanaged}}")).Outputs
	_, err := capi.Render(existing(w, "security"))
	if problems, _ := errors.AsType[spec.Problems](err); len(problems) != 1 || !strings.Contains(problems[0].Fix, "--format hcl") {
		t.Errorf("got %v", err)
	}

	w.Ready(load("Cluster", "demo", "roles: {ref: security}\nnetwork: {subnets: [subnet-0a000000000000001, subnet-0b000000000000001]}"))
	o := render(t, existing(w, "demo"))
	o.has("ROSAControlPlane/demo", fmt.Sprintf("rosaRoleConfigRef: null, oidcID: %q, installerRoleARN: %q, "+
		"trustPolicyExternalID: abc", roles.OIDCID, roles.Roles["installer"]))
	o.has("ROSAMachinePool/demo-workers", "subnet: subnet-0a000000000000001")
	o.notes("name", "version", "aws.metadataTokens")
}
