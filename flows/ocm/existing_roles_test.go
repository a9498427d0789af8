package ocm_test

import (
	"fmt"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

func TestOperatorRolesAndOIDCAreCreatedForExistingAccountRoles(t *testing.T) {
	t.Parallel()
	for product, more := range map[string]string{"rosa-hcp": "", "rosa-classic": ", operatorPrefix: mine, oidc: {type: Unmanaged}"} {
		t.Run(product, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			var theirs map[string]string
			w.Elsewhere(w.newHome(), func() {
				theirs = w.Ready(roleConfig("team", "product: "+product+"\nroles: {path: /team/, externalID: abc}")).Outputs.Roles
			})
			w.Before = w.Inventory()
			s := cluster("c", fmt.Sprintf("product: %s\nroles: {existing: {installerRoleARN: %q, supportRoleARN: %q, workerRoleARN: %q, "+
				"controlPlaneRoleARN: %q, externalID: abc}%s}",
				product, theirs["installer"], theirs["support"], theirs["worker"], theirs["controlplane"], more)+inPreparedVPC)

			roles := w.Ready(s).Outputs.Roles
			ingress := roles["openshift-ingress-operator/cloud-credentials"]
			if roles["installer"] != theirs["installer"] || ingress == theirs["openshift-ingress-operator/cloud-credentials"] {
				t.Errorf("the cluster has the roles %v", roles)
			}
			w.Mentions(ingress, ":role/team/")
			run := flowtest.Must(w.Home.Read("c"))
			for _, subject := range []export.Subject{flowtest.Must(export.Offline(s)), flowtest.Must(export.Existing(run))} {
				module := compact(flowtest.Must(render.Bundle(subject, export.HCL)).Text())
				w.Mentions(module, `data"aws_iam_role""installer"`, `resource"aws_iam_role""operator"`, `resource"rhcs_rosa_oidc_config"`,
					`path="/team/"`)
				w.lacks(module, `resource"aws_iam_role""installer"`)
			}
			w.Runner = w.newHome()
			w.Recover(s)
			w.Plans(s)
			w.Clean("c")
		})
	}
}
