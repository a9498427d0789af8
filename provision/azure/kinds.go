package azure

import (
	"context"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Kinds lists the package's kinds for a provision.Registry. Journals refer to them by name, so never remove a kind.
// The password kind is a parameter because it needs the state directory. clusterGroup is as in Subnet.
func Kinds(c *Client, password Password, clusterGroup string, usedBy UsedBy) []provision.Driver {
	return []provision.Driver{
		provision.Drive(Registration{c}), provision.Drive(Group{c}), provision.Drive(Existing{}),
		provision.Drive(Vnet{NetworkResource{c}}), provision.Drive(Subnet{c, clusterGroup}),
		provision.Drive(RouteTable{NetworkResource{c}}),
		provision.Drive(SecurityGroup{NetworkResource{c}}), provision.Drive(SecurityRule{c}),
		provision.Drive(Application{c}), provision.Drive(Principal{ExistingPrincipal{c}}), provision.Drive(ExistingPrincipal{c}),
		provision.Drive(password), provision.Drive(Assignment{c, usedBy}),
		provision.Drive(Cluster{Client: c}), provision.Drive(Record{c}), provision.Drive(ZoneLink{c, usedBy}),
	}
}

// UsedBy returns another cluster or run that depends on a resource, or "" if there is none.
type UsedBy func(context.Context, ID) (string, error)

// unused returns a provision.InUse if anything else depends on the resource.
func (usedBy UsedBy) unused(ctx context.Context, id ID) error {
	user, err := usedBy(ctx, id)
	if err == nil && user != "" {
		return &provision.InUse{Reason: "used by " + user}
	}
	return err
}
