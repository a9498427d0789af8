package aws

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
)

// Trusted is what a role's maker chose of its trust policy and its limits. Any may be empty.
type Trusted struct {
	// Provider is the ARN of an OIDC provider.
	Provider   string
	ExternalID string
	// Boundary is the role's permissions boundary.
	Boundary string
}

// Trusts reads that from the role with the ARN.
func (c *Client) Trusts(ctx context.Context, arn string) (trusted Trusted, err error) {
	out, err := c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: new(path.Base(arn))})
	if err != nil {
		return trusted, err
	}
	if boundary := out.Role.PermissionsBoundary; boundary != nil {
		trusted.Boundary = aws.ToString(boundary.PermissionsBoundaryArn)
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
