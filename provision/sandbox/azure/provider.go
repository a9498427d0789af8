package azure

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	authorizationProvider = "Microsoft.Authorization"
	resourcesProvider     = "Microsoft.Resources"
	computeProvider       = "Microsoft.Compute"
	networkProvider       = "Microsoft.Network"
	storageProvider       = "Microsoft.Storage"
	aroProvider           = "Microsoft.RedHatOpenShift"
	hostEncryption        = computeProvider + "/EncryptionAtHost"

	registrationTime = time.Minute
)

var (
	providers     = []string{authorizationProvider, resourcesProvider, computeProvider, networkProvider, storageProvider, aroProvider}
	resourceTypes = map[string][]string{
		authorizationProvider: {"roleAssignments"},
		resourcesProvider:     {"resourceGroups"},
		computeProvider:       {"virtualMachines", "diskEncryptionSets"},
		networkProvider:       {"virtualNetworks", "routeTables", "networkSecurityGroups", "natGateways"},
		storageProvider:       {"storageAccounts"},
		aroProvider:           {"locations/openshiftversions", "OpenShiftClusters"},
	}
)

// registration is the registration of a provider or a feature.
type registration struct {
	Since time.Time `json:",omitzero"`
	Done  bool
}

func (w *cloud) registered(name string) bool {
	r := w.Registrations.get(name)
	return r != nil && r.Done
}

func (w *cloud) registrationState(name string) string {
	switch {
	case w.Registrations.get(name) == nil:
		return "NotRegistered"
	case w.registered(name):
		return "Registered"
	}
	return "Registering"
}

func (w *cloud) settleRegistrations(now clock.Clock) bool {
	changed := false
	for name, r := range w.Registrations {
		if r.Done || !now.Passed(r.Since, registrationTime) {
			continue
		}
		r.Done, changed = true, true
		if strings.EqualFold(name, aroProvider) && w.principalOf(providerAppID) == nil {
			w.addProviderPrincipal(wire.UUID(), now.Now)
		}
	}
	return changed
}

func (c *call) provider() (string, error) {
	i := slices.IndexFunc(providers, func(name string) bool { return strings.EqualFold(name, c.names[1]) })
	if i < 0 {
		return "", refuse(http.StatusNotFound, "InvalidResourceNamespace", "The resource namespace '%s' is invalid.", c.names[1])
	}
	return providers[i], nil
}

func getProvider(c *call) (wire.Reply, error) {
	name, err := c.provider()
	if err != nil {
		return wire.Reply{}, err
	}
	type resourceType struct {
		Name      string   `json:"resourceType"`
		Locations []string `json:"locations"`
	}
	var locations []string
	for _, r := range c.environment().regions {
		if r.aro || name != aroProvider {
			locations = append(locations, r.display)
		}
	}
	var types []resourceType
	for _, t := range resourceTypes[name] {
		types = append(types, resourceType{t, locations})
	}
	return ok(struct {
		ID        string         `json:"id"`
		Namespace string         `json:"namespace"`
		State     string         `json:"registrationState"`
		Types     []resourceType `json:"resourceTypes"`
	}{c.subscription() + "/providers/" + name, name, c.registrationState(name), types})
}

func registerProvider(c *call) (wire.Reply, error) {
	name, err := c.provider()
	if err != nil {
		return wire.Reply{}, err
	}
	if c.Registrations.get(name) == nil || name == aroProvider && c.registered(name) && c.principalOf(providerAppID) == nil {
		c.Registrations.put(name, &registration{Since: c.Now})
	}
	return getProvider(c)
}

// getFeature also registers the feature, if it is asked to.
func getFeature(c *call) (wire.Reply, error) {
	if name := c.names[1] + "/" + c.names[2]; !strings.EqualFold(name, hostEncryption) {
		return wire.Reply{}, refuse(http.StatusNotFound, "FeatureNotFound", "The feature '%s' could not be found.", name)
	}
	if c.Mutating && c.Registrations.get(hostEncryption) == nil {
		c.Registrations.put(hostEncryption, &registration{Since: c.Now})
	}
	return ok(struct {
		header
		Properties map[string]string `json:"properties"`
	}{
		header{ID: strings.TrimSuffix(c.id, "/register"), Name: hostEncryption, Type: "Microsoft.Features/providers/features"},
		map[string]string{"state": c.registrationState(hostEncryption)},
	})
}
