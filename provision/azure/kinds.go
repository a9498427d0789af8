package azure

import "github.com/shiftwiz/shiftwiz/provision"

// Kinds lists the package's kinds for a provision.Registry. Journals name them, so none may ever be removed.
// The parameters are the kinds that need more than a client.
func Kinds(c *Client, password Password, assignment Assignment, link ZoneLink) []provision.Driver {
	return []provision.Driver{
		provision.Drive(Registration{Client: c}),
		provision.Drive(Group{Client: c}),
		provision.Drive(Existing{}),
		provision.Drive(Vnet{Client: c}),
		provision.Drive(Subnet{Client: c}),
		provision.Drive(RouteTable{Client: c}),
		provision.Drive(SecurityGroup{Client: c}),
		provision.Drive(SecurityRule{Client: c}),
		provision.Drive(Application{Client: c}),
		provision.Drive(Principal{ExistingPrincipal: ExistingPrincipal{Client: c}}),
		provision.Drive(ExistingPrincipal{Client: c}),
		provision.Drive(password),
		provision.Drive(assignment),
		provision.Drive(Cluster{Client: c}),
		provision.Drive(Record{Client: c}),
		provision.Drive(link),
	}
}
