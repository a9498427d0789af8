package ocm

import (
	"context"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/internal/slice"
)

// Policy is either a template with %{...} placeholders or the ARN of a managed policy.
type Policy struct{ Template, ARN string }

// Policies returns the service's IAM policies by id.
func (c *Client) Policies(ctx context.Context) (map[string]Policy, error) {
	listed, err := listAll(ctx, c.clusters.AWSInquiries().STSPolicies().List())
	policies := map[string]Policy{}
	for _, policy := range listed {
		policies[policy.ID()] = Policy{Template: policy.Details(), ARN: policy.ARN()}
	}
	return policies, err
}

// Operator is a cluster operator that needs a role.
type Operator struct {
	// Key is the operator-specific part of its policy's id.
	Key             string
	Namespace, Name string
	ServiceAccounts []string
	// MinVersion and MaxVersion are X.Y, or empty.
	MinVersion, MaxVersion string
}

// Operators lists the operators of a ROSA cluster.
func (c *Client) Operators(ctx context.Context) ([]Operator, error) {
	listed, err := listAll(ctx, c.clusters.AWSInquiries().STSCredentialRequests().List().Parameter("is_hypershift", c.product == HCP))
	return slice.Map(listed, func(request *cmv1.STSCredentialRequest) Operator {
		o := request.Operator()
		return Operator{request.Name(), o.Namespace(), o.Name(), o.ServiceAccounts(), o.MinVersion(), o.MaxVersion()}
	}), err
}
