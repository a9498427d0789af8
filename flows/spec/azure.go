package spec

import (
	"regexp"
	"slices"
	"strings"
)

// Holds reports whether a record of that name belongs in the zone.
func (z DNSZone) Holds(name string) bool { return z.Name != "" && strings.HasSuffix(name, "."+z.Name) }

// OutboundType says how the nodes reach the internet.
type OutboundType string

// The outbound types.
const (
	LoadBalancer       OutboundType = "Loadbalancer"
	UserDefinedRouting OutboundType = "UserDefinedRouting"
)

func (OutboundType) choices() []string { return []string{"Loadbalancer", "UserDefinedRouting"} }

// On reads a switch that is off unless it is set.
func On(value *bool) bool { return value != nil && *value }

// IsAzureID tells a resource's id from a CIDR or a name, in a key that takes either.
func IsAzureID(value string) bool { return strings.HasPrefix(value, "/") }

// vnetOf cuts a subnet's id to that of its vnet.
func vnetOf(subnet string) string {
	parts := strings.Split(subnet, "/")
	return strings.Join(parts[:max(len(parts)-2, 0)], "/")
}

// AzureRegion turns a display name, such as East US, into the region's own.
func AzureRegion(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "")) }

// usualID gives the fixed words of a resource's id the spelling that Azure's documents use.
func usualID(id string) string {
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

// CustomDomain reports whether an ARO cluster's domain is one whose DNS is left to the user.
func (s Spec) CustomDomain() bool {
	return s.Offering().OnAzure() && strings.Contains(s.Domain, ".") && !serviceDomain.MatchString(s.Domain)
}
