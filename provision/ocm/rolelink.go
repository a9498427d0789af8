package ocm

import (
	"context"
	"slices"
	"strings"

	amv1 "github.com/openshift-online/ocm-sdk-go/accountsmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

type (
	bareOp   = provision.Op[provision.None]
	bareSeen = provision.Observation[provision.None]
)

const roleLabel = "sts_ocm_role"

// RoleLink is an OCM role's entry in the organization's list. It serves the whole
// account, so there is no Delete.
type RoleLink struct{ *Client }

// RoleLinkIn names the organization, and the role by ARN.
type RoleLinkIn struct {
	Organization string `json:"organization"`
	Role         string `json:"role"`
}

// LinkedRoles lists the organization's OCM roles, of all its AWS accounts.
func (c *Client) LinkedRoles(ctx context.Context, organization string) ([]string, error) {
	reply, err := c.accounts.Organizations().Organization(organization).Labels().Label(roleLabel).Get().SendContext(ctx)
	if provision.Is(err, provision.Missing) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return given(strings.Split(strings.ReplaceAll(reply.Body().Value(), " ", ""), ",")...), nil
}

// Name implements provision.Kind.
func (RoleLink) Name() string { return "ocm.role-link" }

// Observe implements provision.Kind.
func (k RoleLink) Observe(ctx context.Context, _ bareOp, in RoleLinkIn) (bareSeen, error) {
	linked, err := k.LinkedRoles(ctx, in.Organization)
	if slices.Contains(linked, in.Role) {
		return bareSeen{Status: provision.Ready}, nil
	}
	return bareSeen{}, err
}

// Create reads the list again just before it writes, since the write replaces other accounts' entries too.
func (k RoleLink) Create(ctx context.Context, _ bareOp, in RoleLinkIn) (bareSeen, error) {
	linked, err := k.LinkedRoles(ctx, in.Organization)
	if err != nil || slices.Contains(linked, in.Role) {
		return bareSeen{Status: provision.Ready}, err
	}
	label, err := amv1.NewLabel().Key(roleLabel).Value(strings.Join(append(linked, in.Role), ",")).Build()
	if err == nil {
		_, err = k.accounts.Organizations().Organization(in.Organization).Labels().Add().Body(label).SendContext(ctx)
	}
	return bareSeen{Status: provision.Ready}, err
}
