package aws

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const noEncryption = "ServerSideEncryptionConfigurationNotFoundError"

// exposure is what a bucket's settings say about public access. Each has the error with which it could not be read.
type exposure struct {
	block                       types.PublicAccessBlockConfiguration
	publicPolicy, publicACL     bool
	blockErr, policyErr, aclErr error
	// encryption is the default, and has no algorithm if the bucket has none.
	encryption    types.ServerSideEncryptionByDefault
	encryptionErr error
}

// CheckPrivate refuses a bucket whose privacy the caller cannot see. It is enough to see that the public access block is on, or
// that both the policy and the ACL are private.
func (s *StateStore) CheckPrivate(ctx context.Context) error {
	return s.checkExposure(s.readExposure(ctx))
}

// readExposure takes one round trip, which also tells Put how to ask for encryption.
func (s *StateStore) readExposure(ctx context.Context) (e exposure) {
	var reads sync.WaitGroup
	reads.Go(func() { e.block, e.blockErr = s.readBlock(ctx) })
	reads.Go(func() { e.publicPolicy, e.policyErr = s.hasPublicPolicy(ctx) })
	reads.Go(func() { e.publicACL, e.aclErr = s.hasPublicACL(ctx) })
	reads.Go(func() { e.encryption, e.encryptionErr = s.readEncryption(ctx) })
	reads.Wait()
	if e.encryptionErr == nil {
		s.lacksKMSKey.Store(!strings.HasPrefix(string(e.encryption.SSEAlgorithm), "aws:kms"))
	}
	return e
}

func (s *StateStore) checkExposure(e exposure) error {
	ignoresACLs := aws.ToBool(e.block.IgnorePublicAcls)
	public := func(cause string) error {
		message := fmt.Sprintf("the bucket %s is public, because its %s allows access to everyone. State contains secrets, "+
			"so remove that access or choose another bucket", s.at.Bucket, cause)
		return &storageError{state.ErrPublicStorage, message, &provision.Fault{Class: provision.Permanent, Message: message}}
	}
	switch {
	// The block can disarm a public policy, but the bucket was then meant to be public, and may be again.
	case e.publicPolicy:
		return public("policy")
	case e.publicACL && !ignoresACLs:
		return public("ACL")
	}
	var unread []error
	var permissions []string
	if e.policyErr != nil && !aws.ToBool(e.block.RestrictPublicBuckets) {
		unread, permissions = append(unread, e.policyErr), append(permissions, "s3:GetBucketPolicyStatus")
	}
	if e.aclErr != nil && !ignoresACLs {
		unread, permissions = append(unread, e.aclErr), append(permissions, "s3:GetBucketAcl")
	}
	if len(unread) == 0 {
		return nil
	}
	if e.blockErr != nil {
		unread, permissions = append(unread, e.blockErr), append(permissions, "s3:GetBucketPublicAccessBlock")
	}
	if i := slices.IndexFunc(unread, func(err error) bool { return !isDenial(err) }); i >= 0 {
		return unread[i]
	}
	return &storageError{state.ErrStorageRefused, fmt.Sprintf("cannot check that the bucket %s is private: AWS denied %s. "+
		"Grant those permissions, or check that the bucket is your team's", s.at.Bucket, strings.Join(permissions, ", ")), unread[0]}
}

// isDenial includes MethodNotAllowed, which S3 answers to another account even if the bucket's policy allows the request.
func isDenial(err error) bool {
	return provision.HasCode(err, "AccessDenied") || provision.HasCode(err, "MethodNotAllowed")
}

// unlessCode treats the error for a setting that was never made as success.
func unlessCode(err error, code string) error {
	if provision.HasCode(err, code) {
		return nil
	}
	return err
}

func (s *StateStore) readBlock(ctx context.Context) (block types.PublicAccessBlockConfiguration, _ error) {
	out, err := call(ctx, s, "GetPublicAccessBlock", "s3:GetBucketPublicAccessBlock", s.s3.GetPublicAccessBlock,
		&s3.GetPublicAccessBlockInput{Bucket: &s.at.Bucket})
	if err != nil {
		return block, unlessCode(err, "NoSuchPublicAccessBlockConfiguration")
	}
	return *cmp.Or(out.PublicAccessBlockConfiguration, &block), nil
}

func (s *StateStore) hasPublicACL(ctx context.Context) (bool, error) {
	out, err := call(ctx, s, "GetBucketAcl", "s3:GetBucketAcl", s.s3.GetBucketAcl, &s3.GetBucketAclInput{Bucket: &s.at.Bucket})
	if err != nil {
		return false, err
	}
	if out.Owner == nil {
		return false, incompleteReply()
	}
	// The global groups are AllUsers, and AuthenticatedUsers, which is anyone with an AWS account.
	return slices.ContainsFunc(out.Grants, func(g types.Grant) bool {
		return g.Grantee != nil && strings.Contains(aws.ToString(g.Grantee.URI), "/groups/global/")
	}), nil
}

func (s *StateStore) hasPublicPolicy(ctx context.Context) (bool, error) {
	const noPolicy = "NoSuchBucketPolicy"
	status, err := call(ctx, s, "GetBucketPolicyStatus", "s3:GetBucketPolicyStatus", s.s3.GetBucketPolicyStatus,
		&s3.GetBucketPolicyStatusInput{Bucket: &s.at.Bucket})
	switch {
	case err != nil && !provision.HasCode(err, "NotImplemented"):
		return false, unlessCode(err, noPolicy)
	case err == nil && status.PolicyStatus != nil && status.PolicyStatus.IsPublic != nil:
		return *status.PolicyStatus.IsPublic, nil
	}
	// Other implementations of S3 do not evaluate the policy.
	out, err := call(ctx, s, "GetBucketPolicy", "s3:GetBucketPolicy", s.s3.GetBucketPolicy, &s3.GetBucketPolicyInput{Bucket: &s.at.Bucket})
	if err != nil {
		return false, unlessCode(err, noPolicy)
	}
	return allowsEveryone(aws.ToString(out.Policy))
}

// allowsEveryone reports whether any statement allows something to all principals, whatever its conditions.
func allowsEveryone(policy string) (bool, error) {
	type grant struct {
		Effect                  string
		Principal, NotPrincipal json.RawMessage
	}
	var many struct{ Statement []grant }
	if json.Unmarshal([]byte(policy), &many) != nil {
		var one struct{ Statement grant }
		if err := json.Unmarshal([]byte(policy), &one); err != nil {
			return false, errors.Join(incompleteReply(), err)
		}
		many.Statement = []grant{one.Statement}
	}
	return slices.ContainsFunc(many.Statement, func(g grant) bool {
		return g.Effect == "Allow" && (g.NotPrincipal != nil || slices.Contains(g.Principal, '*'))
	}), nil
}

func (s *StateStore) readEncryption(ctx context.Context) (none types.ServerSideEncryptionByDefault, _ error) {
	out, err := call(ctx, s, "GetBucketEncryption", "s3:GetEncryptionConfiguration", s.s3.GetBucketEncryption,
		&s3.GetBucketEncryptionInput{Bucket: &s.at.Bucket})
	if err != nil {
		return none, unlessCode(err, noEncryption)
	}
	if out.ServerSideEncryptionConfiguration == nil || len(out.ServerSideEncryptionConfiguration.Rules) == 0 {
		return none, incompleteReply()
	}
	for _, rule := range out.ServerSideEncryptionConfiguration.Rules {
		if rule.ApplyServerSideEncryptionByDefault != nil {
			return *rule.ApplyServerSideEncryptionByDefault, nil
		}
	}
	return none, nil
}
