package aws

import (
	"slices"
	"strings"
)

const defaultGroupName = "default"

type securityGroup struct {
	entity
	VPC, Name, Description string
}

func (g *securityGroup) row() row {
	return g.newRow(field{"group-id", "groupId", g.ID}, field{"group-name", "groupName", g.Name}, field{"vpc-id", "vpcId", g.VPC},
		field{"description", "groupDescription", g.Description}, field{"owner-id", "ownerId", AccountID})
}

// HasSecurityGroup reports whether a VPC in one of the account's regions has a group.
func (a *Account) HasSecurityGroup(region, vpcID, id string) bool {
	g, err := find(groupKind, a.Networks[region].Groups, id)
	return err == nil && g.VPC == vpcID
}

func createSecurityGroup(c *call) ([]node, error) {
	v, err := c.vpc()
	if err != nil {
		return nil, err
	}
	e, err := c.newEntity(groupKind)
	g := &securityGroup{e, v.ID, c.get("GroupName"), c.get("GroupDescription")}
	switch {
	case err != nil:
		return nil, err
	case g.Name == "" || len(g.Name) > 255 || g.Name == defaultGroupName || strings.HasPrefix(g.Name, groupKind.prefix):
		return nil, invalidValue("security group name")(g.Name)
	case g.Description == "" || len(g.Description) > 255:
		return nil, invalidValue("security group description")(g.Description)
	case slices.ContainsFunc(c.network.Groups, func(o *securityGroup) bool { return o.VPC == v.ID && strings.EqualFold(o.Name, g.Name) }):
		return nil, invalid("InvalidGroup.Duplicate", "The security group '%s' already exists for VPC '%s'", g.Name, v.ID)
	}
	c.network.Groups = append(c.network.Groups, g)
	return []node{text("groupId", g.ID), g.Tags.xml("tagSet", "item", "key", "value")}, nil
}

func describeSecurityGroups(c *call) ([]node, error) {
	return c.describe(listing{"securityGroupInfo", "GroupId", groupKind.missing, "tag group-id group-name vpc-id description owner-id"},
		rowsOf(c.network.Groups, (*securityGroup).row))
}

func deleteSecurityGroup(c *call) error {
	g, err := find(groupKind, c.network.Groups, c.get("GroupId"))
	switch {
	case err != nil:
		return err
	case g.Name == defaultGroupName:
		return invalid("CannotDelete", "the specified group: %q name: %q cannot be deleted by a user", g.ID, g.Name)
	case slices.ContainsFunc(c.network.Interfaces, func(i *networkInterface) bool { return slices.Contains(i.Groups, g.ID) }):
		return invalid("DependencyViolation", "resource %s has a dependent object", g.ID)
	}
	remove(&c.network.Groups, g.ID)
	return nil
}
