package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/provision"
)

// ServiceRole is a service-linked role. The whole account shares it, so there is no Delete.
type ServiceRole struct{ *Client }

// ServiceRoleIn names the service and the role that IAM creates for it.
type ServiceRoleIn struct {
	Service string `json:"service"`
	Role    string `json:"role"`
}

func (ServiceRole) Name() string { return "aws.service-role" }

func (ServiceRole) Traits() provision.Traits { return provision.Traits{Area: provision.IAM} }

func (k ServiceRole) Observe(ctx context.Context, _ bareOp, in ServiceRoleIn) (bareSeen, error) {
	return readyIf(k.HasRole(ctx, in.Role))
}

func (ServiceRole) Requires(_ provision.Write, _ bareOp, in ServiceRoleIn) []provision.Permission {
	return on("role/aws-service-role/"+in.Service+"/"+in.Role).with("iam:AWSServiceName", in.Service).needs("iam:CreateServiceLinkedRole")
}

func (k ServiceRole) Create(ctx context.Context, _ bareOp, in ServiceRoleIn) (bareSeen, error) {
	_, err := k.iam.CreateServiceLinkedRole(ctx, &iam.CreateServiceLinkedRoleInput{AWSServiceName: &in.Service})
	if provision.Is(err, provision.Conflict) {
		// The role is never deleted, so it does not matter who created it.
		err = nil
	}
	return readyIf(true, err)
}
