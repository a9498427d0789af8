package ocm

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

const (
	externalIDKey = "sts:ExternalId"
	versionTag    = "rosa_openshift_version"
)

var (
	rolePrefix = regexp.MustCompile(`^[\w+=,.@-]{1,32}$`)
	externalID = regexp.MustCompile(`^[\w+=,.@:/-]{2,}$`)
)

// Prepare creates an OCM role in the account, and links it.
func (o *Organization) Prepare(now time.Time, account *aws.Account) {
	r := o.realm()
	name := "ManagedOpenShift-OCM-Role-" + r.externalID
	role := &aws.Role{
		Name: name, Path: "/", Created: now, Propagated: true,
		Trust: strings.NewReplacer("%{aws_account_id}", r.jumpAccount, "%{ocm_organization_id}", o.id()).
			Replace(account.Localize(ocmTrustTemplate)),
		Attached: []string{account.AddPolicy(name+"-NoConsole-Policy", noConsolePolicy, map[string]string{"red-hat-managed": "true"}, now)},
		Tags: map[string]string{
			"red-hat-managed": "true", "rosa_role_prefix": "ManagedOpenShift", "rosa_role_type": "OCM",
			"rosa_environment": r.environment, "rosa_no_console_role": "true",
		},
	}
	account.AddRole(role)
	o.setLabel(ocmRoleLabel, role.ARN(), now)
}

// asJumpRole is an attempt by one of Red Hat's roles to assume a customer's.
func (c *call) asJumpRole(name, externalID string) aws.Access {
	principal := c.account.Localize("arn:aws:iam::") + c.org.realm().jumpAccount + ":role/" + name
	access := aws.Access{PrincipalKind: "AWS", Principal: principal, Action: "sts:AssumeRole"}
	if externalID != "" {
		access.Context = map[string]string{externalIDKey: externalID}
	}
	return access
}

// assume returns the same error for a role that is missing, too new or has the wrong trust policy, because STS does not tell
// the service which it is.
func (c *call) assume(arn string, access aws.Access) error {
	if role := c.account.Role(arn); role == nil || !role.Propagated || !role.Trusts(access) {
		return invalid("Failed to assume role with ARN '%s': AccessDenied: User: %s is not authorized to perform: sts:AssumeRole "+
			"on resource: %s",
			arn, access.Principal, arn)
	}
	return nil
}

func (c *call) checkAttached(arn, policy string) error {
	wanted := c.account.Localize(managedPolicyARN(policy))
	if role := c.account.Role(arn); role == nil || !slices.Contains(role.Attached, wanted) {
		return invalid("Role '%s' is missing the attached managed policy '%s'", arn, wanted)
	}
	return nil
}

func (c *call) checkOCMRole() error {
	if i := c.org.labelIndex(ocmRoleLabel); i >= 0 {
		for arn := range strings.SplitSeq(c.org.Labels[i].Value, ",") {
			if role := c.account.Role(arn); role != nil {
				if !hasPolicy(role) {
					return refuse(http.StatusForbidden, "The OCM role '%s' has no permission policy", arn)
				}
				return c.assume(arn, c.asJumpRole(installerPrincipal, c.org.id()))
			}
		}
	}
	return refuse(http.StatusForbidden,
		"Organization '%s' has no OCM role linked for AWS account '%s'. Create one with 'rosa create ocm-role'", c.org.id(), aws.AccountID)
}

func (c *call) checkAccountRoles(k *cluster) error {
	s := &k.Spec.AWS.STS
	worker, master := s.InstanceRoles.Worker, s.InstanceRoles.Master
	switch {
	case s.RoleARN == "" || s.SupportRoleARN == "" || worker == "":
		return invalid("Attributes 'aws.sts.role_arn', " +
			"'aws.sts.support_role_arn' and 'aws.sts.instance_iam_roles.worker_role_arn' are required")
	case k.hosted() && master != "":
		return invalid("A control plane role is not supported for hosted control plane clusters")
	case !k.hosted() && master == "":
		return invalid("Attribute 'aws.sts.instance_iam_roles.master_role_arn' is required for ROSA classic clusters")
	case s.ExternalID != "" && (len(s.ExternalID) > 1224 || !externalID.MatchString(s.ExternalID)):
		return invalid("Attribute 'aws.sts.external_id' must have 2 to 1224 characters, and match '%s'", externalID)
	}
	if err := cmp.Or(c.assume(s.RoleARN, c.asJumpRole(installerPrincipal, s.ExternalID)),
		c.assume(s.SupportRoleARN, c.asJumpRole(supportPrincipal, s.ExternalID)), c.checkInstanceRole("Worker", worker)); err != nil {
		return err
	}
	if k.hosted() {
		return cmp.Or(c.checkAttached(s.RoleARN, installerPolicy), c.checkAttached(s.SupportRoleARN, supportPolicy),
			c.checkAttached(worker, workerPolicy))
	}
	if err := c.checkInstanceRole("Control plane", master); err != nil {
		return err
	}
	for _, arn := range []string{s.RoleARN, s.SupportRoleARN, worker, master} {
		if err := checkClassicRole(c.account.Role(arn), semver.MustParse(k.Spec.Version.RawID)); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) checkInstanceRole(kind, arn string) error {
	ec2 := aws.Access{PrincipalKind: "Service", Principal: "ec2.amazonaws.com", Action: "sts:AssumeRole"}
	if role := c.account.Role(arn); role == nil || !role.Trusts(ec2) {
		return invalid("%s role '%s' does not exist, or does not trust ec2.amazonaws.com", kind, arn)
	}
	return nil
}

func hasPolicy(role *aws.Role) bool { return len(role.Attached)+len(role.Inline) > 0 }

func checkClassicRole(role *aws.Role, cluster *semver.Version) error {
	needed := semver.New(cluster.Major(), cluster.Minor(), 0, "", "")
	switch tagged, err := semver.NewVersion(role.Tags[versionTag]); {
	case !hasPolicy(role):
		return invalid("Role '%s' has no permission policy", role.ARN())
	case role.Tags["rosa_hcp_policies"] == "true":
		return invalid("Role '%s' is for hosted control plane clusters", role.ARN())
	case err != nil || tagged.LessThan(needed):
		return invalid("Role '%s' is not compatible with version %s: its tag '%s' must be at least %d.%d",
			role.ARN(), cluster, versionTag, needed.Major(), needed.Minor())
	}
	return nil
}

func (s *stsSpec) roleOf(o operator) string {
	for _, role := range s.OperatorRoles {
		if role.Namespace == o.namespace && role.Name == o.name {
			return role.ARN
		}
	}
	return ""
}

// nameOperatorRoles derives the roles from the prefix, unless they are listed.
// They need not exist yet.
func (s *stsSpec) nameOperatorRoles(account *aws.Account, needed []operator) error {
	if (s.OperatorRolePrefix != "" || len(s.OperatorRoles) == 0) && !rolePrefix.MatchString(s.OperatorRolePrefix) {
		return invalid("Either 'aws.sts.operator_iam_roles' or an 'aws.sts.operator_role_prefix' that matches '%s' is required", rolePrefix)
	}
	if len(s.OperatorRoles) == 0 {
		installerPath, _ := path.Split(s.RoleARN)
		for _, o := range needed {
			name := s.OperatorRolePrefix + "-" + o.namespace + "-" + o.name
			arn := installerPath + name[:min(len(name), 64)]
			s.OperatorRoles = append(s.OperatorRoles, operatorRole{Name: o.name, Namespace: o.namespace, ARN: arn})
		}
	}
	for _, o := range needed {
		if arn := s.roleOf(o); !roleARN.MatchString(arn) || account.Foreign(arn) {
			return invalid("Attribute 'aws.sts.operator_iam_roles' has no role ARN for operator '%s' in namespace '%s'",
				o.name, o.namespace)
		}
	}
	if len(s.OperatorRoles) != len(needed) {
		return invalid("Expected %d operator roles, but got %d", len(needed), len(s.OperatorRoles))
	}
	return nil
}

// awaited describes what a cluster needs before it can install, or returns "".
func (k *cluster) awaited(account *aws.Account) string {
	s := &k.Spec.AWS.STS
	audiences, found := account.ProviderClientIDs(s.OIDCEndpointURL)
	if !found {
		return "Waiting for OIDC configuration"
	}
	if !slices.Contains(audiences, "openshift") || !slices.Contains(audiences, "sts.amazonaws.com") {
		return "Waiting for the OIDC provider to have the client ids 'openshift' and 'sts.amazonaws.com'"
	}
	issuer := strings.TrimPrefix(s.OIDCEndpointURL, "https://")
	for _, o := range operatorsOf(k.hosted()) {
		arn := s.roleOf(o)
		role := account.Role(arn)
		if role == nil {
			return fmt.Sprintf("Operator Role(s) not found: waiting for '%s'", arn)
		}
		for _, serviceAccount := range o.serviceAccounts {
			subject := "system:serviceaccount:" + o.namespace + ":" + serviceAccount
			if !role.Trusts(aws.Access{
				PrincipalKind: "Federated", Principal: account.Localize(aws.ProviderARN(s.OIDCEndpointURL)),
				Action:  "sts:AssumeRoleWithWebIdentity",
				Context: map[string]string{issuer + ":sub": subject, issuer + ":aud": "openshift"},
			}) {
				return fmt.Sprintf("Waiting for operator role '%s' to trust '%s' of issuer '%s'", arn, subject, issuer)
			}
		}
		if wanted := account.Localize(managedPolicyARN(o.policy)); k.hosted() && !slices.Contains(role.Attached, wanted) {
			return fmt.Sprintf("Waiting for operator role '%s' to have the policy '%s'", arn, wanted)
		}
		if !hasPolicy(role) {
			return fmt.Sprintf("Waiting for operator role '%s' to have a permission policy", arn)
		}
	}
	return ""
}
