package aws

import (
	"slices"
	"strings"
)

// decision is the outcome of evaluating policies. A greater one is more restrictive.
type decision int

const (
	allowed decision = iota
	implicitDeny
	explicitDeny
)

func (d decision) String() string { return [...]string{"allowed", "implicitDeny", "explicitDeny"}[d] }

// attempt is one action on one resource. A request can make several.
type attempt struct {
	action, resource string
	keys             contextKeys
}

// policySet has the documents that decide what a principal may do. An empty boundary or scp means that there is none.
type policySet struct {
	identity      []string
	boundary, scp string
}

// verdict has the decision of each type of policy.
type verdict struct {
	identity, boundary, scp decision
	// missing are the condition keys that the identity policies test for this attempt, and that the attempt lacks.
	missing []string
}

// decision applies AWS's rule: every type of policy must allow the attempt, and none may deny it.
func (v verdict) decision() decision { return max(v.identity, v.boundary, v.scp) }

// reason ends an error message, in the words that AWS uses.
func (v verdict) reason(action string) string {
	policy := "identity-based policy"
	switch v.decision() {
	case v.scp:
		policy = "service control policy"
	case v.identity:
	default:
		policy = "permissions boundary"
	}
	if v.decision() == implicitDeny {
		return "because no " + policy + " allows the " + action + " action"
	}
	return strings.Replace("with an explicit deny in a "+policy, " a identity", " an identity", 1)
}

func (p policySet) evaluate(a attempt) (v verdict) {
	v.identity, v.missing = decide(a, p.identity...)
	if p.boundary != "" {
		v.boundary, _ = decide(a, p.boundary)
	}
	if p.scp != "" {
		v.scp, _ = decide(a, p.scp)
	}
	return v
}

// decide evaluates policies of one type, which were checked when they were stored.
func decide(a attempt, documents ...string) (_ decision, missing []string) {
	effects := map[string]bool{}
	for _, raw := range documents {
		d, _ := parsePolicy(raw, permissionPolicy)
		for _, s := range d.Statement {
			if !s.appliesTo(a) {
				continue
			}
			holds := true
			for name, tests := range s.Condition {
				for key, wanted := range tests {
					holds = holds && parseOperator(name).holds(key, wanted, a.keys)
					if a.keys[strings.ToLower(key)] == nil {
						missing = append(missing, key)
					}
				}
			}
			effects[s.Effect] = effects[s.Effect] || holds
		}
	}
	switch {
	case effects["Deny"]:
		return explicitDeny, distinct(missing)
	case effects["Allow"]:
		return allowed, distinct(missing)
	default:
		return implicitDeny, distinct(missing)
	}
}

func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

// appliesTo reports whether a statement is about the attempt's action and resource.
func (s statement) appliesTo(a attempt) bool {
	action := func(pattern string) bool { return glob(strings.ToLower(pattern), strings.ToLower(a.action)) }
	resource := func(pattern string) bool { return glob(a.keys.expand(pattern), a.resource) }
	return (len(s.Action) == 0 || slices.ContainsFunc(s.Action, action)) && !slices.ContainsFunc(s.NotAction, action) &&
		(len(s.Resource) == 0 || slices.ContainsFunc(s.Resource, resource)) && !slices.ContainsFunc(s.NotResource, resource)
}
