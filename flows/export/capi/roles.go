package capi

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// operatorFields are the keys of rolesRef, which needs all of them.
var operatorFields = map[string]spec.Operator{
	"controlPlaneOperatorARN": {Namespace: "kube-system", Name: "control-plane-operator"},
	"imageRegistryARN":        {Namespace: "openshift-image-registry", Name: "installer-cloud-credentials"},
	"ingressARN":              {Namespace: "openshift-ingress-operator", Name: "cloud-credentials"},
	"kmsProviderARN":          {Namespace: "kube-system", Name: "kms-provider"},
	"kubeCloudControllerARN":  {Namespace: "kube-system", Name: "kube-controller-manager"},
	"networkARN":              {Namespace: "openshift-cloud-network-config-controller", Name: "cloud-credentials"},
	"nodePoolManagementARN":   {Namespace: "kube-system", Name: "capa-controller-manager"},
	"storageARN":              {Namespace: "openshift-cluster-csi-drivers", Name: "ebs-cloud-credentials"},
}

func (w *writer) newRoles() roleFields {
	switch r := w.Spec.Roles; {
	case r.Existing != nil && r.MakesOperatorRoles():
		w.problems.Add("roles.existing", "names only account roles, and Cluster API cannot create operator roles for existing ones",
			"add the oidcID and operatorPrefix of existing operator roles, or remove roles.existing")
		return roleFields{}
	case r.Existing != nil:
		return w.directRoles(*r.Existing)
	case r.Ref != "":
		w.Note("roles.ref: the ROSARoleConfig %s is not in this file. Export it too, and apply it in the same namespace.", r.Ref)
		return roleFields{Config: reference{Name: r.Ref}}
	default:
		w.roleConfig()
		return roleFields{Config: reference{Name: w.Spec.Name}}
	}
}

// roleConfig has the spec's own name, so that another export's roles.ref finds it.
func (w *writer) roleConfig() {
	r, typed := w.Spec.Roles, w.Typed.Roles
	config := roleConfigSpec{OIDCType: spec.Managed}
	account, operator := &config.Account, &config.Operator
	account.Prefix = w.prefix("roles.accountPrefix", r.AccountPrefix, typed.AccountPrefix != "")
	operator.Prefix = w.prefix("roles.operatorPrefix", r.OperatorPrefix, typed.OperatorPrefix != "")
	account.Version, account.ExternalID = w.Spec.Version, w.externalID("roles.externalID", r.ExternalID)
	account.Boundary, operator.Boundary = r.PermissionsBoundary, r.PermissionsBoundary
	if r.Path != "/" {
		account.Path = r.Path
	}
	switch {
	case r.OIDC.ID != "":
		// To the controller, Unmanaged is any config that it neither creates nor deletes, whoever hosts it.
		config.OIDCType, operator.OIDCID = spec.Unmanaged, r.OIDC.ID
	case r.OIDC.Type == spec.Unmanaged:
		// A managed config in its place would give Red Hat the signing key, for the cluster's whole life.
		w.problems.Add("roles.oidc.id", "is missing, and Cluster API cannot create an issuer in your own bucket",
			"use the id from `rosa create oidc-config --managed=false`, or set roles.oidc.type to Managed")
	}
	const untagged = "a ROSARoleConfig has no field for tags, so the roles and the OIDC provider are not tagged."
	if len(w.Spec.Tags) > 0 && w.Spec.Kind == spec.KindRoleConfig {
		w.Omit("tags", untagged)
	} else if len(w.Spec.Tags) > 0 {
		w.Note("tags: " + untagged)
	}
	add(w, roleConfigType, metadata{Name: w.Spec.Name}, config)
}

var prefixPattern = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,2}[a-z0-9])?$`)

func (w *writer) prefix(key, prefix string, typed bool) string {
	if prefixPattern.MatchString(prefix) {
		return prefix
	}
	short := shortPrefix(w.Spec.Name)
	if typed {
		w.problems.Add(key, fmt.Sprintf("%q is not valid in a ROSARoleConfig, whose prefixes are limited to 4 characters", prefix),
			fmt.Sprintf("use up to 4 lower-case letters and digits with a letter first, or remove the key to get %q", short))
	} else {
		w.Note("%s: %s replaces %s, because a ROSARoleConfig's prefixes are limited to 4 characters. "+
			"Check that no other roles in the account use it.", key, short, prefix)
	}
	return short
}

// shortPrefix uses three characters of a hash, because names with the same start must not share roles.
func shortPrefix(name string) string {
	if prefixPattern.MatchString(name) {
		return name
	}
	const digits = "0123456789abcdefghijklmnopqrstuvwxyz"
	sum, short := sha256.Sum256([]byte(name)), []byte{name[0]}
	for _, b := range sum[:3] {
		short = append(short, digits[int(b)%len(digits)])
	}
	return string(short)
}

// externalID returns "" for an id that IAM accepts and the CRDs do not.
func (w *writer) externalID(key, id string) string {
	switch {
	case !strings.ContainsAny(id, "_+"):
		return id
	case !w.IsNew():
		// The controller reads the field only to create a cluster.
		w.Omit(key, "omitted, because Cluster API does not accept _ or + in an external id.%s", w.unchanged())
	default:
		w.problems.Add(key, "has a _ or +, which Cluster API does not accept in an external id", "use only letters, digits and =,.@:/-")
	}
	return ""
}

func (w *writer) directRoles(e spec.ExistingRoles) roleFields {
	key := "roles"
	if w.Spec.Roles.Existing != nil {
		key = "roles.existing"
	}
	fields := roleFields{OIDCID: e.OIDCID, Installer: e.InstallerRoleARN, Support: e.SupportRoleARN, Worker: e.WorkerRoleARN,
		ExternalID: w.externalID(key+".externalID", e.ExternalID), Operators: map[string]string{}}
	listed := map[string]string{}
	for _, role := range e.OperatorRoles {
		listed[role.Namespace+"/"+role.Name] = role.ARN
	}
	var missing []string
	for _, field := range slices.Sorted(maps.Keys(operatorFields)) {
		operator := operatorFields[field]
		id := operator.Namespace + "/" + operator.Name
		if arn, ok := listed[id]; ok {
			fields.Operators[field] = arn
			delete(listed, id)
		} else if e.OperatorPrefix != "" {
			// The operator roles are in the installer role's account and path.
			name, _ := operator.RoleName(e.OperatorPrefix)
			fields.Operators[field] = e.InstallerRoleARN[:strings.LastIndex(e.InstallerRoleARN, "/")+1] + name
		} else {
			missing = append(missing, id)
		}
	}
	if len(missing) > 0 {
		w.problems.Add(key+".operatorRoles", "has no role for "+strings.Join(missing, ", "), "add them; Cluster API needs all eight")
	}
	if len(listed) > 0 {
		additional := slices.Sorted(maps.Keys(listed))
		w.Omit(key+".operatorRoles", "Cluster API has no field for the role of %s.%s", strings.Join(additional, ", "), w.unchanged())
	}
	return fields
}
