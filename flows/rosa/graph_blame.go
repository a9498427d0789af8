package rosa

import (
	"reflect"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// clusterKey gives the spec key behind an input of the cluster. Most inputs are named after theirs.
func (b builder) clusterKey(field string) string {
	switch {
	case strings.HasPrefix(field, "roles."):
		return b.rolesKey(field)
	case field == "product":
		return "aws.ccs"
	default:
		return field
	}
}

// rolesKey gives the key under roles that has changed since the last apply. Several of them make up each ARN, so the field cannot tell.
func (b builder) rolesKey(string) string {
	old, now := b.Before.Resolved.Roles, b.spec.Roles
	switch {
	case old.Ref != now.Ref:
		return "roles.ref"
	case !reflect.DeepEqual(old.Existing, now.Existing):
		return "roles.existing"
	case old.Path != now.Path:
		return "roles.path"
	case old.AccountPrefix != now.AccountPrefix:
		return "roles.accountPrefix"
	case old.OperatorPrefix != now.OperatorPrefix:
		return "roles.operatorPrefix"
	case old.ExternalID != now.ExternalID:
		return "roles.externalID"
	case old.OIDC != now.OIDC:
		return "roles.oidc"
	default:
		return ""
	}
}

func networkKey(field string) string {
	if field == "cidr" || field == "network.cidr" {
		return "network.cidr"
	}
	return ""
}

// poolFieldKey gives the spec key behind an input of a pool.
func (b builder) poolFieldKey(pool spec.Pool) func(field string) string {
	return func(field string) string {
		switch field {
		case "machineType", "diskGiB", "securityGroups":
			return b.poolKey(pool.Name) + "." + field
		case "zone", "id":
			return b.poolKey(pool.Name) + ".zones"
		case "aws.metadataTokens":
			return field
		default:
			return ""
		}
	}
}
