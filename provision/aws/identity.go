package aws

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// Identity is the account and principal that the credentials belong to.
type Identity struct {
	Account, Partition string
	// Caller is the ARN that STS returns. Principal is the ARN of the user or role behind the session.
	Caller, Principal string
}

// Identity returns the caller's identity.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	out, err := c.sts.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return Identity{}, err
	}
	return ParseIdentity(aws.ToString(out.Arn))
}

// ParseIdentity returns the identity for an ARN that STS has returned.
func ParseIdentity(callerARN string) (Identity, error) {
	caller, err := arn.Parse(callerARN)
	if err != nil {
		return Identity{}, fmt.Errorf("read the caller's ARN: %w", err)
	}
	id := Identity{Account: caller.AccountID, Partition: caller.Partition, Caller: callerARN, Principal: callerARN}
	if session, ok := strings.CutPrefix(caller.Resource, "assumed-role/"); ok {
		role, _, _ := strings.Cut(session, "/")
		id.Principal = id.ARN("role/" + role)
	}
	return id, nil
}

// ARN returns the ARN of an IAM resource in the account, such as role/name.
func (id Identity) ARN(resource string) string {
	return arn.ARN{Partition: id.Partition, Service: "iam", AccountID: id.Account, Resource: resource}.String()
}
