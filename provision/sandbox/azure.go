package sandbox

import "github.com/shiftwiz/shiftwiz/provision/sandbox/azure"

// The caller's credentials in both Azure clouds. They open nothing else.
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

// RemoveProviderPrincipal deletes the service principal of ARO's resource
// provider in both clouds. Registering the provider again makes a new one.
func (s *Sandbox) RemoveProviderPrincipal() error {
	return s.control(func(w *world) error {
		w.Azure.RemoveProviderPrincipal()
		return nil
	})
}
