package spec

import (
	"fmt"
	"strings"
)

func checkRoles(ps *Problems, s Spec) {
	r := s.Roles
	own := r
	own.Ref, own.Existing = "", nil
	const oneWay = "keep only ref, only existing, or only the keys that create roles"
	switch {
	case r.Ref != "" && r.Existing != nil:
		ps.Add("roles.ref", "cannot be combined with roles.existing", oneWay)
	case r.Ref != "" && own != Roles{}:
		ps.Add("roles.ref", "cannot be combined with keys that create roles", oneWay)
	case r.Existing != nil && r.Existing.accountOnly():
		const created = "applies only to account roles that shiftwiz creates, and roles.existing names existing ones"
		ps.addIf(r.AccountPrefix != "", "roles.accountPrefix", created, "remove it")
		ps.addIf(r.Path != "", "roles.path", created, "remove it")
		ps.addIf(r.ExternalID != "", "roles.externalID", created, "move it to roles.existing.externalID")
	case r.Existing != nil && own != Roles{}:
		ps.Add("roles.existing", "cannot be combined with keys that create roles", oneWay)
	}
	ps.addIf(s.Offering().RoleInfix == "" && strings.HasSuffix(r.AccountPrefix, "-HCP"),
		"roles.accountPrefix", "ends in -HCP, which marks the roles of ROSA HCP", "choose another prefix")
	ps.addIf(r.Ref != "" && r.Ref == s.Name, "roles.ref", "refers to this spec itself",
		"give the cluster and its RoleConfig different names")
	if r.Existing != nil && !r.Existing.accountOnly() {
		checkOperatorRoles(ps, *r.Existing)
	}
}

func checkOperatorRoles(ps *Problems, e ExistingRoles) {
	const at = "roles.existing"
	ps.require(at+".oidcID", e.OIDCID, oidcIDFormat)
	if (e.OperatorPrefix == "") == (len(e.OperatorRoles) == 0) {
		ps.Add(at+".operatorPrefix", "the operator roles must be named in exactly one way",
			"set either operatorPrefix or operatorRoles; to have shiftwiz create them, omit both and move oidcID to roles.oidc.id")
	}
	seen := map[Operator]bool{}
	for i, role := range e.OperatorRoles {
		operator := Operator{role.Namespace, role.Name}
		if seen[operator] {
			ps.Add(index(at+".operatorRoles", i), fmt.Sprintf("%q is listed twice", role.Namespace+"/"+role.Name), "remove one")
		}
		seen[operator] = true
	}
}
