package ocm

import (
	"context"
	"slices"
	"strings"

	amv1 "github.com/openshift-online/ocm-sdk-go/accountsmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

const roleLabel = "sts_ocm_role"

// RoleLink is an OCM role's entry in the organization's list of linked roles. The whole account shares it, so there is no Delete.
type RoleLink struct{ *Client }

// RoleLinkIn contains the organization's id and the role's ARN.
type RoleLinkIn struct {
	Organization string `json:"organization"`
	Role         string `json:"role"`
}

// LinkedRoles lists the organization's OCM roles in all of its AWS accounts.
func (c *Client) LinkedRoles(ctx context.Context, organization string) ([]string, error) {
	label, err := get(ctx, c.accounts.Organizations().Organization(organization).Labels().Label(roleLabel).Get())
	return splitCommas(label.Value()), unlessMissing(err)
}

func (RoleLink) Name() string { return "ocm.role-link" }

func (k RoleLink) Observe(ctx context.Context, _ bareOp, in RoleLinkIn) (bareSeen, error) {
	linked, err := k.LinkedRoles(ctx, in.Organization)
	if slices.Contains(linked, in.Role) {
		return bareSeen{Status: provision.Ready}, nil
	}
	return bareSeen{}, err
}

// Create reads the list again immediately before writing, because the write also replaces other accounts' entries.
func (k RoleLink) Create(ctx context.Context, _ bareOp, in RoleLinkIn) (bareSeen, error) {
	linked, err := k.LinkedRoles(ctx, in.Organization)
	if err != nil || slices.Contains(linked, in.Role) {
		return bareSeen{Status: provision.Ready}, err
	}
	label := amv1.NewLabel().Key(roleLabel).Value(strings.Join(append(linked, in.Role), ","))
	return bareSeen{Status: provision.Ready}, write(ctx, k.accounts.Organizations().Organization(in.Organization).Labels().Add(), label)
}
