package ocm_test

import (
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

const additionalProfile = "ingress: [{name: internal, domain: internal.example.org, certificateSecret: internal-tls}]\n"

func TestPreflightWarnsThatAProfileNeedsClusterAdmins(t *testing.T) {
	t.Parallel()
	const dedicated, noMember, noGroup = "groups: {dedicated-admins: [admin]}\n", "add a user to groups.cluster-admins", "only with aws.ccs"
	w := newWorld(t)
	w.Mentions(warnings(w.Plan(osd("c", additionalProfile+dedicated))), noGroup)
	w.Mentions(warnings(w.Plan(osd("c", additionalProfile+dedicated+"aws: {ccs: true}"))), noMember)
	w.Mentions(warnings(w.Plan(classic("c", additionalProfile+dedicated))), noMember)
	w.lacks(warnings(w.Plan(osd("c", additionalProfile+"groups: {cluster-admins: [admin]}\naws: {ccs: true}"))), "cluster-admins")
	w.lacks(warnings(w.Plan(osd("c", dedicated))), "cluster-admins")
}

func TestADedicatedAdminIsToldToLogInAsAClusterAdmin(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), osd("c", additionalProfile)
	w.reachClusters()
	w.Expect(w.Apply(s), state.PhaseWaiting)

	w.Kubeconfig = w.file(string(flowtest.Must(w.box.DedicatedAdminKubeconfig("c"))))
	w.Expect(w.Resume("c"), state.PhaseWaiting, "cannot PATCH", "log in as a member of cluster-admins", "--kubeconfig FILE")
	w.Kubeconfig = w.file(string(flowtest.Must(w.box.Kubeconfig("c"))))
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.lacks(warnings(w.Plans(s)), "cluster-admins")
}
