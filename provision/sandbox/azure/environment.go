package azure

import (
	"slices"
	"strings"
)

const (
	publicCloud     = "AzurePublicCloud"
	governmentCloud = "AzureUSGovernmentCloud"
)

// The services, as the request log names them.
const (
	loginService = "login"
	armService   = "arm"
	graphService = "graph"
)

// environment contains the constants of a cloud.
type environment struct {
	domain, subscription string
	// audiences are the token audiences that Resource Manager accepts, without a final slash.
	audiences []string
	// clusterDomain is the domain under which the RP manages DNS for clusters.
	clusterDomain string
	// callerID and providerID are the object ids of two prepared service principals.
	callerID, providerID string
	regions              []region
}

type region struct {
	name, display string
	zoned, aro    bool
}

var environments = map[string]environment{
	publicCloud: {
		domain: "azure.sandbox.invalid", subscription: "00000000-0000-4000-8000-000000000001", clusterDomain: "aroapp.io",
		audiences: []string{"https://management.core.windows.net", "https://management.azure.com"},
		callerID:  "00000000-0000-4000-8000-0000000000c1", providerID: "00000000-0000-4000-8000-0000000000d1",
		regions: []region{
			{"eastus", "East US", true, true}, {"eastus2", "East US 2", true, true}, {"centralus", "Central US", true, true},
			{"westus", "West US", false, true}, {"westus2", "West US 2", true, true}, {"canadacentral", "Canada Central", true, true},
			{"northeurope", "North Europe", true, true}, {"westeurope", "West Europe", true, true}, {"uksouth", "UK South", true, true},
			{"australiaeast", "Australia East", true, true}, {"japaneast", "Japan East", true, true},
			{"westindia", "West India", false, false},
		},
	},
	governmentCloud: {
		domain: "usgov.sandbox.invalid", subscription: "00000000-0000-4000-8000-000000000002", clusterDomain: "aroapp.azure.us",
		audiences: []string{"https://management.core.usgovcloudapi.net", "https://management.usgovcloudapi.net"},
		callerID:  "00000000-0000-4000-8000-0000000000c2", providerID: "00000000-0000-4000-8000-0000000000d2",
		regions: []region{
			{"usgovvirginia", "USGov Virginia", true, true}, {"usgovarizona", "USGov Arizona", false, true},
			{"usgovtexas", "USGov Texas", false, false},
		},
	},
}

func (e environment) url(service string) string { return "https://" + service + "." + e.domain }

// region looks up a region by name or display name, ignoring letter case.
func (e environment) region(name string) (region, bool) {
	name = strings.ToLower(strings.ReplaceAll(name, " ", ""))
	if i := slices.IndexFunc(e.regions, func(r region) bool { return r.name == name }); i >= 0 {
		return e.regions[i], true
	}
	return region{}, false
}

// Endpoints returns a cloud's URLs, which are empty if there is no such cloud.
func Endpoints(cloud string) (login, arm, graph string) {
	e, found := environments[cloud]
	if !found {
		return "", "", ""
	}
	return e.url(loginService), e.url(armService), e.url(graphService)
}

func locate(host string) (cloud, service string) {
	if IsVault(host) {
		return vaultCloud(host), vaultService
	}
	service, domain, _ := strings.Cut(host, ".")
	for name, e := range environments {
		if domain == e.domain && slices.Contains([]string{loginService, armService, graphService}, service) {
			return name, service
		}
	}
	return "", ""
}

// Serves reports whether a host name belongs to the simulator.
func Serves(host string) bool {
	cloud, _ := locate(host)
	return cloud != ""
}
