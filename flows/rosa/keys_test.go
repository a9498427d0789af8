package rosa_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/state"
)

func (w *world) kms(region string) *kms.Client {
	return kms.NewFromConfig(w.awsConfig(), func(o *kms.Options) { o.Region = region })
}

// newKey has the tag, and no grant.
func (w *world) newKey(region string) string {
	return *flowtest.Must(w.kms(region).CreateKey(w.Context(), &kms.CreateKeyInput{Tags: []types.Tag{{TagKey: new("red-hat"), TagValue: new("true")}}})).KeyMetadata.Arn
}

// grant lets the roles do all that either product needs.
func (w *world) grant(key string, roles map[string]string) {
	arn := strings.Split(key, ":")
	policy := fmt.Sprintf(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"AWS":"arn:%s:iam::%s:root"},"Action":"kms:*","Resource":"*"},
		{"Effect":"Allow","Principal":{"AWS":["%s"]},"Action":["kms:Encrypt","kms:decrypt","kms:ReEncrypt*","kms:GenerateDataKey*","kms:DescribeKey","kms:*Grant*"],"Resource":"*"}]}`,
		arn[1], arn[4], strings.Join(slices.Sorted(maps.Values(roles)), `","`))
	flowtest.Must(w.kms(arn[3]).PutKeyPolicy(w.Context(), &kms.PutKeyPolicyInput{KeyId: &key, Policy: &policy}))
}

func TestAClusterWaitsUntilItsRolesMayUseItsKeys(t *testing.T) {
	t.Parallel()
	for p, c := range map[string]struct{ keys, last, action string }{
		"rosa-hcp":     {"kmsKeyARN: KEY, etcdKMSKeyARN: KEY", "kube-system/kms-provider", "kms:Decrypt, kms:DescribeKey, kms:Encrypt to"},
		"rosa-classic": {"kmsKeyARN: KEY", "openshift-cluster-csi-drivers/ebs-cloud-credentials", "kms:CreateGrant, kms:Decrypt"},
	} {
		t.Run(p, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			client := w.kms("us-east-2")
			key := *flowtest.Must(client.CreateKey(t.Context(), &kms.CreateKeyInput{})).KeyMetadata.Arn
			s := cluster("c", "product: "+p+"\nfips: true\naws: {"+strings.ReplaceAll(c.keys, "KEY", "'"+key+"'")+"}"+inPreparedVPC)
			roles := w.Expect(w.Apply(s), state.PhaseWaiting, key, "tag it red-hat=true", "Installer-Role", "shiftwiz resume c").Outputs.Roles

			flowtest.Must(client.TagResource(t.Context(), &kms.TagResourceInput{KeyId: &key, Tags: []types.Tag{{TagKey: new("red-hat"), TagValue: new("true")}}}))
			w.Before = append(w.Before, "key "+key+" map[red-hat:true]")
			most := maps.Clone(roles)
			delete(most, c.last)
			w.grant(key, most)
			w.lacks(w.Expect(w.Resume("c"), state.PhaseWaiting, c.action, roles[c.last]).Next.Reason, "tag it", "Installer-Role")
			if made := w.Resources("cluster"); len(made) > 0 {
				t.Fatalf("the cluster was made: %v", made)
			}

			w.grant(key, roles)
			id := w.Expect(w.Resume("c"), state.PhaseReady).Outputs.ClusterID
			w.Mentions(w.ocm(http.MethodGet, "/clusters/"+id, ""), `"kms_key_arn":"`+key, `"fips":true`)
			w.Ready(s)
			w.Expect(w.Destroy("c"), state.PhaseDestroyed)
			if left := flowtest.Without(w.Inventory(), w.Before); len(left) > 0 || len(w.Resources("key")) != 1 {
				t.Errorf("left over: %v; keys: %v", left, w.Resources("key"))
			}
		})
	}
}

func TestAKeyThatCannotServeIsRefusedAndOneThatCannotBeReadIsAWarning(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(key string) string { return "aws: {kmsKeyARN: '" + key + "'}" + inPreparedVPC }
	w.Refused(classic("c", with("arn:aws:kms:us-east-2:123456789012:key/00000000-0000-4000-8000-000000000000")), "aws.kmsKeyARN: the key does not exist")
	disabled, closed := w.newKey("us-east-2"), w.newKey("us-east-2")
	flowtest.Must(w.kms("us-east-2").DisableKey(t.Context(), &kms.DisableKeyInput{KeyId: &disabled}))
	w.Refused(classic("c", with(disabled)), "aws.kmsKeyARN: the key is Disabled")

	w.Inject(flowtest.On("GetKeyPolicy", flowtest.Answer(http.StatusBadRequest, "application/x-amz-json-1.1", `{"__type":"AccessDeniedException","message":"no"}`)))
	w.Mentions(warnings(w.Plan(classic("c", with(closed)))), "could not check aws.kmsKeyARN")
	w.Ready(classic("c", with(closed)))
}
