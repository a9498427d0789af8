package ocm

import (
	"context"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Member is a user's membership of one of a cluster's groups.
type Member struct{ *Client }

// MemberIn names the cluster, the group and the user.
type MemberIn struct {
	Cluster string `json:"cluster"`
	Group   string `json:"group"`
	User    string `json:"user"`
}

func (Member) Name() string { return "ocm.group-member" }

// Traits has UniqueID because the cluster, group and user fully identify a membership.
func (Member) Traits() provision.Traits { return provision.Traits{UniqueID: true} }

func (c *Client) members(cluster, group string) *cmv1.UsersClient {
	return c.cluster(cluster).Groups().Group(group).Users()
}

// Observe treats a member as someone else's if the run never tried to add it.
func (k Member) Observe(ctx context.Context, op bareOp, in MemberIn) (bareSeen, error) {
	_, err := k.members(in.Cluster, in.Group).User(in.User).Get().SendContext(ctx)
	seen := bareSeen{Status: provision.Ready}
	if op.Known == nil && op.Intent == nil {
		seen.Owner = provision.Other
	}
	return seen, err
}

func (k Member) Listed(ctx context.Context, _ bareOp, in MemberIn) (bool, error) {
	names, err := k.LiveMembers(ctx, in.Cluster, in.Group)
	return slices.Contains(names, in.User), err
}

func (k Member) Create(ctx context.Context, _ bareOp, in MemberIn) (bareSeen, error) {
	return bareSeen{Status: provision.Ready}, write(ctx, k.members(in.Cluster, in.Group).Add(), cmv1.NewUser().ID(in.User))
}

func (k Member) Delete(ctx context.Context, _ bareOp, in MemberIn) (bool, error) {
	_, err := k.members(in.Cluster, in.Group).User(in.User).Delete().SendContext(ctx)
	return true, err
}
