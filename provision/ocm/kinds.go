package ocm

import "github.com/shiftwiz/shiftwiz/provision"

// Kinds lists this package's kinds for a provision.Registry. Never remove a kind, because journals refer to kinds by name.
// ManagedOIDC is a parameter because it needs more than a client.
func Kinds(c *Client, managedOIDC ManagedOIDC) []provision.Driver {
	return []provision.Driver{
		provision.Drive(RoleLink{Client: c}),
		provision.Drive(managedOIDC),
		provision.Drive(UnmanagedOIDC{Client: c}),
		provision.Drive(ExistingOIDC{Client: c}),
		provision.Drive(Cluster{Client: c}),
		provision.Drive(Protection{Client: c}),
		provision.Drive(Settings{Client: c}),
		provision.Drive(Expiry{Client: c}),
		provision.Drive(Proxy{Client: c}),
		provision.Drive(Ingress{Client: c}),
		provision.Drive(DefaultPool{Client: c}),
		provision.Drive(NodePool{DefaultPool{Client: c}}),
		provision.Drive(DefaultMachinePool{Client: c}),
		provision.Drive(MachinePool{DefaultMachinePool{Client: c}}),
		provision.Drive(IdentityProvider{Client: c}),
		provision.Drive(Member{Client: c}),
		provision.Drive(Upgrade{Client: c}),
		provision.Drive(Channel{Client: c}),
	}
}

type (
	bareOp   = provision.Op[provision.None]
	bareSeen = provision.Observation[provision.None]
)
