package sandbox

import (
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/azure"
)

// The caller's credentials in both Azure clouds. They work only in the sandbox.
const (
	AzureTenantID     = azure.TenantID
	AzureClientID     = azure.ClientID
	AzureClientSecret = azure.ClientSecret
)

// AzureEndpoints returns the URLs of "AzurePublicCloud" or
// "AzureUSGovernmentCloud", which only a Connection's Transport can reach.
// They are empty for any other name.
func AzureEndpoints(cloud string) (login, arm, graph string) { return azure.Endpoints(cloud) }

// FailNextOperation makes the next update or deletion of an ARO cluster fail
// partway, with this error.
func (s *Sandbox) FailNextOperation(code, message string) error {
	return s.control(func(w *world) error {
		w.Azure.FailNextOperation(code, message)
		return nil
	})
}

// SetAzureQuota sets a limit, such as "cores" or "standardDSv5Family", in
// every region of both clouds.
func (s *Sandbox) SetAzureQuota(name string, limit int) error {
	return s.control(func(w *world) error { return w.Azure.SetQuota(name, limit) })
}

// DenyAzureAction adds a notAction to the caller's permissions in both clouds.
func (s *Sandbox) DenyAzureAction(action string) error {
	return s.control(func(w *world) error { return w.Azure.Deny(action) })
}

// RemoveProviderPrincipal deletes the service principal of ARO's resource provider in both clouds. Registering the provider
// again creates a new one.
func (s *Sandbox) RemoveProviderPrincipal() error {
	return s.control(func(w *world) error {
		w.Azure.RemoveProviderPrincipal()
		return nil
	})
}

// AzureSecretPolicy is a tenant's policy for client secrets.
type AzureSecretPolicy = azure.SecretPolicy

// SetAzureSecretPolicy sets the policy of both tenants. Existing secrets stay valid.
func (s *Sandbox) SetAzureSecretPolicy(policy AzureSecretPolicy) error {
	return s.control(func(w *world) error {
		w.Azure.SecretPolicy = policy
		return nil
	})
}

// SetGraphPermissions replaces the caller's Application.ReadWrite.All, for
// tokens that are issued later.
func (s *Sandbox) SetGraphPermissions(names ...string) error {
	return s.control(func(w *world) error { return w.Azure.SetGraphPermissions(names) })
}

// ConfineAzureCaller moves the caller's Owner role from the public cloud's
// subscription to one of its resource groups.
func (s *Sandbox) ConfineAzureCaller(group string) error {
	return s.control(func(w *world) error { return w.Azure.ConfineCaller(group) })
}

// RequireAzureMFA sets whether Resource Manager answers writes with a claims
// challenge, as it does for a user who signed in with a password alone.
func (s *Sandbox) RequireAzureMFA(required bool) error {
	return s.control(func(w *world) error {
		w.Azure.RequireMFA = required
		return nil
	})
}

// OccupyAzureDNS makes writes to record sets fail with a pending-operation conflict until the given time.
func (s *Sandbox) OccupyAzureDNS(until time.Time) error {
	return s.control(func(w *world) error {
		w.Azure.DNSBusyUntil = until
		return nil
	})
}

// FailNextNetworkOperation makes the next PUT or DELETE of a type of network
// resource, such as "subnets", fail with this error after it was accepted.
func (s *Sandbox) FailNextNetworkOperation(resourceType, code, message string) error {
	return s.control(func(w *world) error {
		w.Azure.FailNextNetworkOperation(resourceType, code, message)
		return nil
	})
}

// SetAzureSoftDelete turns on soft delete for the blobs of a storage account, as the portal does for the accounts that it creates.
func (s *Sandbox) SetAzureSoftDelete(account string, days int) error {
	return s.control(func(w *world) error { return w.Azure.SetSoftDelete(account, days) })
}
