package spec

import (
	"regexp"
	"strings"
)

// plainName matches a name that is valid for a resource group, vnet, subnet and zone link, with any suffix that shiftwiz adds.
var plainName = regexp.MustCompile(`^[A-Za-z0-9]([-\w.]{0,52}\w)?$`)

// AzurePrefix returns the name prefix of the resources created for an ARO cluster. If the cluster's name is not a valid
// prefix, the result ends in a hash of the name, so that two clusters never share a prefix.
func AzurePrefix(name string) string {
	if name == "" || plainName.MatchString(name) {
		return name
	}
	const kept = 47
	start := strings.NewReplacer("(", "-", ")", "-").Replace(name[:min(len(name), kept)])
	return strings.TrimRight(start, "-.") + hashSuffix(strings.ToLower(name))
}

// NetworkName returns the name of a network resource created for an ARO cluster. It ignores the letter case of the cluster's name.
func (s Spec) NetworkName(suffix string) string {
	return strings.ToLower(AzurePrefix(s.Name)) + "-" + suffix
}

func (s Spec) defaultResourceGroup() string {
	if !aroNameFormat.matches(s.Name) && s.Name != "" {
		// An invalid cluster name must not be reported a second time as an invalid group name.
		return "rg-cluster"
	}
	return "rg-" + AzurePrefix(s.Name)
}

// ShellWord quotes a valid name or Azure id for a shell. Parentheses are the only special characters that these can contain.
func ShellWord(name string) string {
	if strings.ContainsAny(name, "()") {
		return "'" + name + "'"
	}
	return name
}
