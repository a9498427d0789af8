//go:build conformance

package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

const (
	ccsUser = "osdCcsAdmin"

	ccsCluster = `
apiVersion: shiftwiz/v1
kind: Cluster
name: demo
product: osd
region: us-east-2
aws: {ccs: true}
`
)

func TestDestroyKeepsTheCCSUserAndDeletesOnlyItsOwnKey(t *testing.T) {
	t.Parallel()
	ocm, aws := newFakeOCM(t), startMoto(t, "us-east-2")
	aws.addAccountWideRoles()
	before, shiftwiz := aws.account(), newROSA(t, aws.proxied(), serve(t, ocm))
	administrator := []string{"arn:aws:iam::aws:policy/AdministratorAccess"}

	shiftwiz.applyFailing(ccsCluster, clusterRefusal)
	ours := sentKey(t, ocm)
	same(t, "the user's policies", aws.ccsPolicies(), administrator)
	same(t, "the user's keys", aws.ccsKeys(), []string{ours.ID})
	same(t, "the key's identity", aws.caller(ours), "arn:aws:iam::123456789012:user/"+ccsUser)

	theirs := aws.addCCSKey()
	shiftwiz.applyFailing(ccsCluster, clusterRefusal)
	same(t, "the key of a second apply", sentKey(t, ocm), ours)
	same(t, "the keys after a second apply", aws.ccsKeys(), inOrder(ours.ID, theirs))

	shiftwiz.destroy("demo")
	same(t, "the keys after the destroy", aws.ccsKeys(), []string{theirs})
	same(t, "the user's policies after the destroy", aws.ccsPolicies(), administrator)

	spare := aws.addCCSKey()
	reason := shiftwiz.applyWaiting(ccsCluster)
	for _, part := range []string{theirs, spare, "aws iam delete-access-key --user-name " + ccsUser} {
		if !strings.Contains(reason, part) {
			t.Errorf("with both key slots in use the run reported %q, which lacks %q", reason, part)
		}
	}
	same(t, "the keys while the run waits", aws.ccsKeys(), inOrder(theirs, spare))

	_, err := aws.iam.DeleteAccessKey(t.Context(), &iam.DeleteAccessKeyInput{UserName: new(ccsUser), AccessKeyId: &spare})
	must(t, err)
	shiftwiz.applyFailing(ccsCluster, clusterRefusal)
	same(t, "the keys once a slot is free", aws.ccsKeys(), inOrder(theirs, sentKey(t, ocm).ID))
	shiftwiz.destroy("demo")
	same(t, "the keys after the second destroy", aws.ccsKeys(), []string{theirs})
	same(t, "the account after the second destroy", aws.account(), before)
}

type accessKey struct {
	ID     string `json:"access_key_id"`
	Secret string `json:"secret_access_key"`
}

// sentKey returns the access key in the last request to create a cluster.
func sentKey(t *testing.T, ocm *fakeOCM) accessKey {
	t.Helper()
	key := decoded[struct{ AWS accessKey }](t, ocm.requestedCluster()).AWS
	if key.ID == "" || key.Secret == "" {
		t.Fatal("the request for the cluster lacks the access key id or its secret")
	}
	return key
}

func inOrder(ids ...string) []string { return slices.Sorted(slices.Values(ids)) }

func (m moto) caller(key accessKey) string {
	client := sts.NewFromConfig(aws.Config{Region: m.iam.Options().Region, BaseEndpoint: &m.url, HTTPClient: m.iam.Options().HTTPClient,
		Credentials: credentials.NewStaticCredentialsProvider(key.ID, key.Secret, "")})
	out, err := client.GetCallerIdentity(m.t.Context(), &sts.GetCallerIdentityInput{})
	must(m.t, err)
	return *out.Arn
}

func (m moto) addCCSKey() (id string) {
	out, err := m.iam.CreateAccessKey(m.t.Context(), &iam.CreateAccessKeyInput{UserName: new(ccsUser)})
	must(m.t, err)
	return *out.AccessKey.AccessKeyId
}

func (m moto) ccsKeys() (ids []string) {
	out, err := m.iam.ListAccessKeys(m.t.Context(), &iam.ListAccessKeysInput{UserName: new(ccsUser)})
	must(m.t, err)
	for _, key := range out.AccessKeyMetadata {
		ids = append(ids, *key.AccessKeyId)
	}
	return inOrder(ids...)
}

func (m moto) ccsPolicies() (arns []string) {
	out, err := m.iam.ListAttachedUserPolicies(m.t.Context(), &iam.ListAttachedUserPoliciesInput{UserName: new(ccsUser)})
	must(m.t, err)
	for _, policy := range out.AttachedPolicies {
		arns = append(arns, *policy.PolicyArn)
	}
	return arns
}
