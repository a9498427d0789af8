package spec

import (
	"regexp"
	"slices"
	"strings"
)

// Holds reports whether a DNS record with the given name belongs in the zone.
func (z DNSZone) Holds(name string) bool { return z.Name != "" && strings.HasSuffix(name, "."+z.Name) }

// OutboundType says how the nodes reach the internet.
type OutboundType string

// The outbound types.
const (
	LoadBalancer       OutboundType = "Loadbalancer"
	UserDefinedRouting OutboundType = "UserDefinedRouting"
)

func (OutboundType) choices() []string { return []string{"Loadbalancer", "UserDefinedRouting"} }

// On reports whether an optional boolean is set to true.
func On(value *bool) bool { return value != nil && *value }

// IsAzureID reports whether a value is a resource id, in a key that also accepts a CIDR or a name.
func IsAzureID(value string) bool { return strings.HasPrefix(value, "/") }

// vnetOf returns the id of the vnet that contains a subnet.
func vnetOf(subnet string) string {
	parts := strings.Split(subnet, "/")
	return strings.Join(parts[:max(len(parts)-2, 0)], "/")
}

// AzureRegion converts a display name, such as East US, to the region's name, such as eastus.
func AzureRegion(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "")) }

// canonicalID spells the fixed words of a resource id as Azure's documentation does.
func canonicalID(id string) string {
	if !IsAzureID(id) {
		return id
	}
	words := []string{"subscriptions", "resourceGroups", "providers", "Microsoft.Network", "Microsoft.Compute",
		"virtualNetworks", "subnets", "routeTables", "diskEncryptionSets"}
	parts := strings.Split(id, "/")
	for i, part := range parts {
		const subscriptionAt, providerAt = 2, 6
		known := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, part) })
		if i == subscriptionAt {
			parts[i] = strings.ToLower(part)
		} else if known >= 0 && (i%2 == 1 || i == providerAt) {
			parts[i] = words[known]
		}
	}
	return strings.Join(parts, "/")
}

var serviceDomain = regexp.MustCompile(`\.aroapp\.(io|azure\.us)$`)

// CustomDomain reports whether an ARO cluster has a domain whose DNS records the user manages.
func (s Spec) CustomDomain() bool {
	return s.Offering().OnAzure() && strings.Contains(s.Domain, ".") && !serviceDomain.MatchString(s.Domain)
}
