package aws

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// Caller is who the account's own access key signs in as, and what it may do. The zero value is a user who may do everything.
type Caller struct {
	// Policy, Boundary and SCP are the documents of its identity policy, its permissions boundary and the account's service control
	// policy. Each restricts nothing if it is empty.
	Policy   string `json:",omitempty"`
	Boundary string `json:",omitempty"`
	SCP      string `json:",omitempty"`
	// Role makes the caller a session of the role with this path and name, such as /sso/admin.
	Role string `json:",omitempty"`
}

// SetCaller replaces the caller. It creates the new caller's role, and deletes that of the previous caller.
func (a *Account) SetCaller(caller Caller, now time.Time) error {
	if err := cmp.Or(checkCallerPolicy("policy", caller.Policy), checkCallerPolicy("permissions boundary", caller.Boundary),
		checkCallerPolicy("service control policy", caller.SCP)); err != nil {
		return err
	}
	delete(a.Roles, strings.ToLower(path.Base(a.Caller.Role)))
	if caller.Role != "" {
		folder, name := path.Split("/" + strings.TrimPrefix(caller.Role, "/"))
		if cmp.Or(checkText(name, "roleName", 64, iamName), checkText(folder, "path", 512, iamPath)) != nil {
			return fmt.Errorf("%q is not a role's path and name; use one such as /sso/admin", caller.Role)
		}
		if a.Roles[strings.ToLower(name)] != nil {
			return fmt.Errorf("the role %s already exists; choose another name for the caller's role", name)
		}
		caller.Role = folder + name
		a.AddRole(&Role{Name: name, Path: folder, Created: now, Trust: `{"Version":"2012-10-17","Statement":[{"Effect":"Allow",` +
			`"Principal":{"AWS":"` + AccountID + `"},"Action":"sts:AssumeRole"}]}`})
	}
	a.Caller = caller
	return nil
}

// checkCallerPolicy also refuses a condition that the sandbox would evaluate wrongly.
func checkCallerPolicy(what, raw string) error {
	if raw == "" {
		return nil
	}
	d, err := parsePolicy(raw, permissionPolicy)
	if err != nil {
		return fmt.Errorf("the %s is not valid: %w", what, err)
	}
	for _, s := range d.Statement {
		for name := range s.Condition {
			if !parseOperator(name).supported() {
				return fmt.Errorf("the %s uses the operator %q; the sandbox evaluates only the String, Arn, Bool and Null operators",
					what, name)
			}
		}
	}
	return nil
}

// callerARNs returns the caller's ARN as STS shows it, and that of the user or role behind it.
func (a *Account) callerARNs() (session, principal string) {
	if a.Caller.Role == "" {
		principal = a.Localize(iamPrefix) + "user/sandbox"
		return principal, principal
	}
	return a.Localize("arn:aws:sts::"+AccountID) + ":assumed-role/" + path.Base(a.Caller.Role) + "/sandbox",
		a.Localize(iamPrefix) + "role" + a.Caller.Role
}

func (c Caller) policies() policySet {
	return policySet{identity: []string{cmp.Or(c.Policy, awsPolicyDocument)}, boundary: c.Boundary, scp: c.SCP}
}

// principalKeys returns the condition keys that follow from who makes a request.
func principalKeys(arn string) contextKeys {
	keys := contextKeys{}
	keys.set("aws:PrincipalAccount", AccountID)
	if strings.Contains(arn, ":user/") {
		keys.set("aws:username", path.Base(arn))
	}
	return keys
}

// authorize refuses a request that the caller's policies do not allow. The keys of other users may do everything.
func (c *call) authorize() error {
	caller := c.issuer.Caller
	if c.keyID != AccessKeyID || c.Action == "" || c.Action == "GetCallerIdentity" || caller.Policy+caller.Boundary+caller.SCP == "" {
		return nil
	}
	session, principal := c.issuer.callerARNs()
	for _, a := range c.attempts() {
		for name, values := range principalKeys(principal) {
			a.keys.set(name, values...)
		}
		a.keys.set("aws:PrincipalArn", principal)
		a.keys.set("aws:RequestedRegion", c.regionName)
		a.keys.set("aws:SecureTransport", "true")
		v := caller.policies().evaluate(a)
		if v.decision() == allowed {
			continue
		}
		message := fmt.Sprintf("User: %s is not authorized to perform: %s on resource: %s %s",
			session, a.action, a.resource, v.reason(a.action))
		if c.Service == "ec2" {
			message = "You are not authorized to perform this operation. " + message + "."
		}
		return c.failure(wire.Denied, message)
	}
	return nil
}
