package questions

import (
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const (
	roleSource     Key = "roleSource"
	accountPrefix  Key = "roles.accountPrefix"
	rolePath       Key = "roles.path"
	operatorPrefix Key = "roles.operatorPrefix"

	readyRoles = "RoleConfig"
)

func makesRoles(iv *Interview) bool { return iv.Value(roleSource) != readyRoles }

func prefixOfName(iv *Interview) string { return spec.DefaultPrefix(iv.Value(Name)) }

func prefixesPage() *Page {
	return &Page{ID: "prefixes", Name: "Prefixes", Title: "IAM role prefixes", products: onROSA, notes: roleNotes, Questions: []*Question{
		roleSourceQuestion(),
		{
			Key: "roles.ref", Kind: One, Label: "RoleConfig", List: roleConfigs, when: is(roleSource, readyRoles),
			unlisted: unlisted{help: "Its name."},
			set:      text(func(s *spec.Spec) *string { return &s.Roles.Ref }),
		},
		roleSetQuestion(),
		{
			Key: accountPrefix, Label: "Account role prefix", brief: "account roles %s", when: namesAccountRoles, fallback: prefixOfName,
			set: text(func(s *spec.Spec) *string { return &s.Roles.AccountPrefix }),
		},
		{
			Key: operatorPrefix, Label: "Operator role prefix", brief: "operator roles %s", when: makesRoles, fallback: prefixOfName,
			set: text(func(s *spec.Spec) *string { return &s.Roles.OperatorPrefix }),
		},
		{
			Key: rolePath, Label: "IAM path", brief: "path %s", Advanced: true, when: namesAccountRoles,
			Help: "Where the roles are filed, such as /platform/",
			set:  text(func(s *spec.Spec) *string { return &s.Roles.Path }),
		},
		{
			Key: "roles.permissionsBoundary", Label: "Permissions boundary", brief: "boundary %s", Advanced: true, when: makesRoles,
			Help: "The ARN of a policy that limits every role.",
			set:  text(func(s *spec.Spec) *string { return &s.Roles.PermissionsBoundary }),
		},
		{
			Key: "roles.externalID", Label: "External id", brief: "external id %s", Advanced: true, when: makesRoles,
			Help: "Red Hat must give it to assume the installer and support roles.",
			set:  text(func(s *spec.Spec) *string { return &s.Roles.ExternalID }),
		},
	}}
}

func roleSourceQuestion() *Question {
	mayHaveOne := func(iv *Interview) bool { return !iv.loaded(roleConfigs) || len(iv.reply(roleConfigs).Choices) > 0 }
	return &Question{
		Key: roleSource, Kind: One, Label: "Roles", List: roleConfigs, gated: true, few: true,
		// A draft's choice of a RoleConfig that has gone is reset in the open, not passed over.
		when: func(iv *Interview) bool {
			return isCluster(iv) && (mayHaveOne(iv) || iv.Typed(roleSource) == readyRoles || iv.Reset(roleSource) != "")
		},
		options: func(iv *Interview) []Option {
			options := []Option{{Value: "here", Label: "Make them here", brief: "made here", Note: "New roles and OIDC, removed with the cluster"}}
			if mayHaveOne(iv) {
				options = append(options, Option{Value: readyRoles, Label: "Use a RoleConfig", brief: "from a RoleConfig", Note: "Roles and OIDC that are ready"})
			}
			return options
		},
	}
}

func oidcPage() *Page {
	return &Page{ID: "oidc", Name: "OIDC", Title: "Who hosts the OIDC issuer?", products: onROSA, when: makesRoles, Questions: []*Question{
		{
			Key: "roles.oidc.type", Kind: One, Label: "OIDC type",
			Help: "AWS trusts the cluster's operators by the tokens of this issuer.",
			options: fixed(
				Option{Value: string(spec.Managed), Label: "Managed", Note: "Red Hat hosts the issuer and keeps its signing key"},
				Option{Value: string(spec.Unmanaged), Label: "Unmanaged", Note: "Your S3 bucket hosts it; the key is in your Secrets Manager"},
			),
			set: text(func(s *spec.Spec) *spec.OIDCType { return &s.Roles.OIDC.Type }),
		},
		{
			Key: "roles.oidc.id", Label: "Existing config id", brief: "existing config %s", Advanced: true,
			Help: "Uses that OIDC config. Left empty, a new one is made.",
			set:  text(func(s *spec.Spec) *string { return &s.Roles.OIDC.ID }),
		},
	}}
}
