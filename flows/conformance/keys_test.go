//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/kms"
)

const clusterWithKey = `
apiVersion: shiftwiz/v1
kind: Cluster
name: demo
product: %s
region: us-east-2
roles: {accountPrefix: demo, operatorPrefix: demo}
aws: {%s: %q}
`

var namedRole = regexp.MustCompile(rolePrefix + `([-\w]+)`)

func TestApplyWaitsUntilTheKMSKeyIsFixed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		product, field string
		grants         keyGrants
		// last is the last role to be granted kms:Decrypt.
		last string
	}{
		{"rosa-hcp", "etcdKMSKeyARN", hcpGrants, "kube-system-kms-provider"},
		{"rosa-classic", "kmsKeyARN", classicGrants, "Worker-Role"},
	} {
		t.Run(c.product, func(t *testing.T) {
			t.Parallel()
			ocm, aws := newFakeOCM(t), startMoto(t, "us-east-2")
			aws.addAccountWideRoles()
			before, shiftwiz, key := ocm.with(aws), newROSA(t, aws.proxied(), serve(t, ocm)), newKey(t, aws.kms)
			cluster := fmt.Sprintf(clusterWithKey, c.product, c.field, key.arn)
			waits := func(roles ...string) (reason string) {
				t.Helper()
				reason = shiftwiz.applyWaiting(cluster)
				var named []string
				for _, match := range namedRole.FindAllStringSubmatch(reason, -1) {
					named = append(named, match[1])
				}
				same(t, "the roles in "+reason, inOrder(named...), inOrder(roles...))
				same(t, "the cluster asked for while the run waits", string(ocm.requestedCluster()), "")
				return reason
			}

			shiftwiz.rejects(fmt.Sprintf(clusterWithKey, c.product, c.field, key.arn[:len(key.arn)-12]+"000000000000"), "does not exist")
			// moto does not accept an ARN in these two calls.
			id := path.Base(key.arn)
			_, err := aws.kms.DisableKey(t.Context(), &kms.DisableKeyInput{KeyId: &id})
			must(t, err)
			shiftwiz.rejects(cluster, "is Disabled")
			_, err = aws.kms.EnableKey(t.Context(), &kms.EnableKeyInput{KeyId: &id})
			must(t, err)

			shiftwiz.rejects(cluster, "aws kms tag-resource")
			key.tag()
			key.grant(nil)
			waits(slices.Collect(maps.Keys(c.grants))...)
			short := maps.Clone(c.grants)
			short[c.last] = slices.DeleteFunc(slices.Clone(short[c.last]), func(action string) bool { return action == "kms:Decrypt" })
			key.grant(short)
			if reason := waits(c.last); !strings.Contains(reason, `"Action":["kms:Decrypt"]`) {
				t.Errorf("the run reported %q, want it to ask for kms:Decrypt alone", reason)
			}

			key.grant(c.grants)
			fixed := key.policy()
			shiftwiz.applyFailing(cluster, clusterRefusal)
			if !strings.Contains(string(ocm.requestedCluster()), key.arn) {
				t.Error("the request for the cluster lacks the key")
			}
			shiftwiz.destroy("demo")
			same(t, "the key's policy after the destroy", key.policy(), fixed)
			same(t, "the account after the destroy", ocm.with(aws), before)
		})
	}
}
