package aws

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
)

// Trusted is what of a role's trust policy its maker chose. Either may be empty.
type Trusted struct {
	// Provider is the ARN of an OIDC provider.
	Provider   string
	ExternalID string
}

// Trusts reads that from the role with the ARN.
func (c *Client) Trusts(ctx context.Context, arn string) (trusted Trusted, err error) {
	out, err := c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: new(path.Base(arn))})
	if err != nil {
		return trusted, err
	}
	var document policyDocument
	text, err := url.PathUnescape(aws.ToString(out.Role.AssumeRolePolicyDocument))
	if err == nil {
		err = json.Unmarshal([]byte(text), &document)
	}
	if err != nil {
		return trusted, fmt.Errorf("read the role's trust policy: %w", err)
	}
	// What others have added comes after the service's own statement.
	for _, s := range document.Statement {
		if providers := s.Principal["Federated"]; len(providers) > 0 && trusted.Provider == "" {
			trusted.Provider = providers[0]
		}
		if ids := s.Condition["StringEquals"][externalIDKey]; len(ids) > 0 && trusted.ExternalID == "" {
			trusted.ExternalID = string(ids[0])
		}
	}
	return trusted, nil
}

// ProviderMade is when the OIDC provider with the ARN was created.
func (c *Client) ProviderMade(ctx context.Context, arn string) (time.Time, error) {
	out, err := c.iam.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &arn})
	if err != nil {
		return time.Time{}, err
	}
	return aws.ToTime(out.CreateDate), nil
}
