package spec

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	prefixFormat = format{regexp.MustCompile(`^[\w+=,.@-]{1,32}$`), "a valid role prefix",
		"use up to 32 letters, digits and +=,.@_-"}
	pathFormat = format{regexp.MustCompile(`^/([a-zA-Z0-9/]{0,510}/)?$`), "a valid IAM path",
		"use letters and digits between slashes, such as /platform/"}
	policyFormat = format{regexp.MustCompile(`^(arn:aws[a-z-]*:iam::(\d{12}|aws):policy/[!-~]+|` + NoBoundary + `)$`), "a policy's ARN",
		"use one such as arn:aws:iam::123456789012:policy/boundary, or " + NoBoundary}
	roleFormat = format{regexp.MustCompile(`^arn:aws[a-z-]*:iam::\d{12}:role/([!-~]+/)?[\w+=,.@-]{1,64}$`), "a role's ARN",
		"use one such as arn:aws:iam::123456789012:role/name"}
	oidcIDFormat = format{regexp.MustCompile(`^[a-zA-Z0-9-]{1,64}$`), "an OIDC config's id",
		"use the id that `rosa list oidc-config` shows"}
	operatorFormat = format{regexp.MustCompile(`^[a-z0-9][-a-z0-9.]*$`), "a Kubernetes name",
		"use the one that the operator's credentials have, such as kube-system or kms-provider"}
	externalIDPattern = regexp.MustCompile(`^[\w+=,.@:/-]{2,}$`)
)

func (ps *Problems) roles(s Spec) {
	r := s.Roles
	own := r
	own.Ref, own.Existing = "", nil
	const oneWay = "a cluster takes its roles one way: keep only ref, only existing, or only the keys for making them here"
	switch {
	case r.Ref != "" && r.Existing != nil:
		ps.Add("roles.ref", "stands beside roles.existing", oneWay)
	case r.Ref != "" && own != Roles{}:
		ps.Add("roles.ref", "stands beside keys that make roles", oneWay)
	case r.Existing != nil && r.Existing.accountOnly():
		ps.unused("is for account roles that shiftwiz creates, and roles.existing names those", "remove it",
			setKey{"roles.accountPrefix", r.AccountPrefix != ""}, setKey{"roles.path", r.Path != ""})
		ps.unused("is for account roles that shiftwiz creates", "move it to roles.existing.externalID", setKey{"roles.externalID", r.ExternalID != ""})
	case r.Existing != nil && own != Roles{}:
		ps.Add("roles.existing", "stands beside keys that make roles", oneWay)
	}
	ps.optional("roles.accountPrefix", r.AccountPrefix, prefixFormat)
	if s.Offering().CustomerPolicies && strings.HasSuffix(r.AccountPrefix, "-HCP") {
		ps.Add("roles.accountPrefix", "ends in -HCP, which marks the roles of ROSA HCP", "choose another")
	}
	ps.optional("roles.operatorPrefix", r.OperatorPrefix, prefixFormat)
	ps.optional("roles.path", r.Path, pathFormat)
	ps.optional("roles.permissionsBoundary", r.PermissionsBoundary, policyFormat)
	ps.externalID("roles.externalID", r.ExternalID)
	oneOf(ps, "roles.oidc.type", r.OIDC.Type, false)
	ps.optional("roles.oidc.id", r.OIDC.ID, oidcIDFormat)
	ps.optional("roles.ref", r.Ref, nameFormat)
	if r.Ref != "" && r.Ref == s.Name {
		ps.Add("roles.ref", "names this spec itself", "give the cluster and its RoleConfig different names")
	}
	if r.Existing != nil {
		ps.existingRoles(*r.Existing, s.Product)
	}
}

func (ps *Problems) externalID(path, id string) {
	if id != "" && (len(id) > 1224 || !externalIDPattern.MatchString(id)) {
		ps.Add(path, "is not a valid external id", "use 2 to 1224 letters, digits and +=,.@:/_-")
	}
}

func (ps *Problems) existingRoles(e ExistingRoles, product Product) {
	const at = "roles.existing"
	ps.required(at+".installerRoleARN", e.InstallerRoleARN, roleFormat)
	ps.required(at+".supportRoleARN", e.SupportRoleARN, roleFormat)
	ps.required(at+".workerRoleARN", e.WorkerRoleARN, roleFormat)
	if product.Offering().CustomerPolicies {
		ps.required(at+".controlPlaneRoleARN", e.ControlPlaneRoleARN, roleFormat)
	} else {
		ps.unused("is for ROSA classic", "remove it", setKey{at + ".controlPlaneRoleARN", e.ControlPlaneRoleARN != ""})
	}
	ps.externalID(at+".externalID", e.ExternalID)
	if e.accountOnly() {
		return
	}
	ps.required(at+".oidcID", e.OIDCID, oidcIDFormat)
	ps.optional(at+".operatorPrefix", e.OperatorPrefix, prefixFormat)
	if (e.OperatorPrefix == "") == (len(e.OperatorRoles) == 0) {
		ps.Add(at+".operatorPrefix", "the operator roles must be named in exactly one way",
			"give either operatorPrefix or operatorRoles; to have shiftwiz create them, give neither and move oidcID to roles.oidc.id")
	}
	seen := map[Operator]bool{}
	for i, role := range e.OperatorRoles {
		path, operator := index(at+".operatorRoles", i), Operator{role.Namespace, role.Name}
		ps.required(path+".namespace", role.Namespace, operatorFormat)
		ps.required(path+".name", role.Name, operatorFormat)
		ps.required(path+".arn", role.ARN, roleFormat)
		if seen[operator] {
			ps.Add(path, fmt.Sprintf("%q is listed twice", role.Namespace+"/"+role.Name), "remove one")
		}
		seen[operator] = true
	}
}
