package ocm

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// providerSettings contains the provider settings that the service returns, keyed by their paths in a plan. Unset values are omitted.
type providerSettings map[string]string

func (in IdentityProviderIn) settings() providerSettings {
	if in.Type == HTPasswd {
		return nil
	}
	ordered := func(values []string) string { return strings.Join(values, ", ") }
	unordered := func(values []string) string { return ordered(slice.Sorted(values)) }
	all := providerSettings{"mappingMethod": in.MappingMethod, "clientID": in.ClientID, "hostname": in.Hostname,
		"organizations": unordered(in.Organizations), "teams": unordered(in.Teams), "extraScopes": unordered(in.ExtraScopes),
		"hostedDomain": in.HostedDomain, "url": in.URL, "bindDN": in.BindDN, "issuer": in.Issuer}
	if in.Type == LDAP {
		all["insecure"] = strconv.FormatBool(in.Insecure)
	}
	for block, facts := range map[string]UserAttributes{"attributes.": in.Attributes, "claims.": in.Claims} {
		for name, values := range map[string][]string{"id": facts.ID, "email": facts.Email, "name": facts.Name,
			"preferredUsername": facts.PreferredUsername, "groups": facts.Groups} {
			all[block+name] = ordered(values)
		}
	}
	for key, value := range in.ExtraAuthorizeParameters {
		all["extraAuthorizeParameters."+key] = value
	}
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
	return all
}

func liveSettings(providerType ProviderType, p *cmv1.IdentityProvider) providerSettings {
	live := liveProvider(p)
	live.Type = providerType
	return live.settings()
}

// drift returns the fields that an update would change, and the paths that it would clear. It ignores a value that the
// spec has never set, because that may be a default from the service.
func (live providerSettings) drift(want providerSettings, had []string) (fields []provision.Field, clearing []string) {
	// These two settings are mutually exclusive, so setting one clears the other.
	paths := slices.AppendSeq(append([]string{"organizations", "teams"}, had...), maps.Keys(want))
	for _, path := range sortedSet(paths) {
		if sameSetting(path, live[path], want[path]) {
			continue
		}
		fields = append(fields, provision.Field{Path: path, From: live[path], To: want[path]})
		if want[path] == "" {
			clearing = append(clearing, path)
		}
	}
	return fields, clearing
}

func sameSetting(path, live, want string) bool {
	switch path {
	case "organizations", "teams", "hostname", "hostedDomain":
		fold := func(list string) []string { return slices.Sorted(strings.SplitSeq(strings.ToLower(list), ", ")) }
		return slices.Equal(fold(live), fold(want))
	case "url":
		return strings.TrimSuffix(live, "/") == strings.TrimSuffix(want, "/")
	default:
		return live == want
	}
}
