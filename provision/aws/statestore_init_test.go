package aws

import (
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestInitCanBeInterruptedAtAnyRequest(t *testing.T) {
	w := newStorageWorld(t, sandbox.Options{})
	for skip := range len(w.during(func() { w.initialized() })) {
		w := newStorageWorld(t, sandbox.Options{})
		succeed(0, w.box.AddFault(sandbox.Fault{Kinds: []string{"late-error"}, Skip: skip}))
		_, err := w.init(w.store())
		w.expect(err, nil)
		succeed(0, w.box.ClearFaults())
		w.initialized()
		if hasWrite(w.during(func() {
			w.mentions(succeed(w.init(w.store())), "which shiftwiz created", "All public access is blocked", "encrypted by default",
				"Versioning is on", "deletes old versions of the state after 30 days")
		})) {
			t.Errorf("after a stop at request %d, a third init still wrote", skip)
		}
	}
}

func TestInitKeepsTheRulesOfItsOwnBucket(t *testing.T) {
	w := newStorageWorld(t, sandbox.Options{})
	w.initialized()
	other := teamState
	other.Prefix = "test/"
	succeed(w.init(w.access().StateStore(other, "", noLog)))
	request := &s3.GetBucketLifecycleConfigurationInput{Bucket: teamBucket}
	rules := succeed(w.admin.GetBucketLifecycleConfiguration(t.Context(), request)).Rules
	if len(rules) != 2 || *rules[0].Filter.Prefix != "prod/" || *rules[1].Filter.Prefix != "test/" {
		t.Errorf("the rules are %+v", rules)
	}
}

func TestInitOnlyReadsSomeoneElsesBucket(t *testing.T) {
	w := newStorageWorld(t, sandbox.Options{})
	w.foreignBucket()
	succeed(w.admin.PutBucketLifecycleConfiguration(t.Context(), &s3.PutBucketLifecycleConfigurationInput{Bucket: teamBucket,
		LifecycleConfiguration: &types.BucketLifecycleConfiguration{Rules: []types.LifecycleRule{{ID: new("tidy"), Status: "Enabled",
			Filter: &types.LifecycleRuleFilter{}, Expiration: &types.LifecycleExpiration{Days: new(int32(7))}}}}}))
	w.inject("deny", "GetBucketEncryption")
	if hasWrite(w.during(func() {
		w.mentions(succeed(w.init(w.store())), "leaves its settings unchanged", "Block Public Access is not fully on", "versioning is off",
			"rule tidy expires current objects", "no lifecycle rule expires", "s3:GetEncryptionConfiguration")
	})) {
		t.Error("init changed the bucket")
	}
}

func (w *storageWorld) allowEveryone(condition string) {
	policy := `{"Statement": {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::team/*"` +
		condition + `}}`
	succeed(w.admin.PutBucketPolicy(w.Context(), &s3.PutBucketPolicyInput{Bucket: teamBucket, Policy: &policy}))
}

func TestAPublicBucketIsRefused(t *testing.T) {
	for cause, open := range map[string]func(*storageWorld){
		"its policy": func(w *storageWorld) { w.allowEveryone("") },
		"its policy allows": func(w *storageWorld) {
			w.allowEveryone("")
			w.transport = answering{w.transport, "policyStatus", http.StatusNotImplemented, "<Error><Code>NotImplemented</Code></Error>"}
		},
		"its ACL": func(w *storageWorld) {
			succeed(w.admin.PutBucketAcl(t.Context(), &s3.PutBucketAclInput{Bucket: teamBucket, ACL: "authenticated-read"}))
		},
	} {
		w := newStorageWorld(t, sandbox.Options{})
		w.foreignBucket()
		w.allowEveryone(`, "Condition": {"StringEquals": {"aws:PrincipalOrgID": "o-1"}}`)
		succeed(0, w.store().CheckPrivate(t.Context()))
		open(w)
		w.expect(w.store().CheckPrivate(t.Context()), state.ErrPublicStorage, cause)
		_, err := w.init(w.store())
		w.expect(err, state.ErrPublicStorage, cause)
	}
}

func TestPrivacyThatCannotBeShownIsNotAssumed(t *testing.T) {
	blocked, open := newStorageWorld(t, sandbox.Options{}), newStorageWorld(t, sandbox.Options{})
	blocked.expect(blocked.store().CheckPrivate(t.Context()), state.ErrNoStorage)
	blocked.initialized()
	blocked.inject("deny", "GetBucket*")
	succeed(0, blocked.store().CheckPrivate(t.Context()))
	blocked.inject("deny", "GetPublicAccessBlock")
	blocked.expect(blocked.store().CheckPrivate(t.Context()), state.ErrStorageRefused,
		"s3:GetBucketPolicyStatus, s3:GetBucketAcl, s3:GetBucketPublicAccessBlock")

	open.foreignBucket()
	open.inject("deny", "GetPublicAccessBlock")
	succeed(0, open.store().CheckPrivate(t.Context()))
	open.inject("error", "GetBucketAcl")
	open.expect(open.store().CheckPrivate(t.Context()), nil)
}
