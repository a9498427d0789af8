package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// plainName is valid as it is, and with any suffix of ours, for a resource group, a vnet, a subnet and a zone link.
var plainName = regexp.MustCompile(`^[A-Za-z0-9]([-\w.]{0,52}\w)?$`)

// AzurePrefix starts the names of what is created for an ARO cluster. If the cluster's name has to be changed
// for that, the prefix ends in a hash of it, so that two clusters never share one.
func AzurePrefix(name string) string {
	if name == "" || plainName.MatchString(name) {
		return name
	}
	const kept = 47
	sum := sha256.Sum256([]byte(strings.ToLower(name)))
	start := strings.NewReplacer("(", "-", ")", "-").Replace(name[:min(len(name), kept)])
	return strings.TrimRight(start, "-.") + "-" + hex.EncodeToString(sum[:3])
}

// NetworkName names a network resource that is created for an ARO cluster. It is the same for every spelling of the cluster's name.
func (s Spec) NetworkName(suffix string) string {
	return strings.ToLower(AzurePrefix(s.Name)) + "-" + suffix
}

func (s Spec) defaultResourceGroup() string {
	if !aroNameFormat.matches(s.Name) && s.Name != "" {
		// The mistake in the name is reported once, and not for the group as well.
		return "rg-cluster"
	}
	return "rg-" + AzurePrefix(s.Name)
}

// ShellWord quotes a valid name or Azure id, in which only parentheses mean anything to a shell.
func ShellWord(name string) string {
	if strings.ContainsAny(name, "()") {
		return "'" + name + "'"
	}
	return name
}
