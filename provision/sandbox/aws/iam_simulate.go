package aws

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var (
	simulatedAction = regexp.MustCompile(`^[\w-]+:\w+$`)
	policySource    = regexp.MustCompile(`^arn:aws[a-z-]*:iam::\d{12}:(user|group|role)/[!-~]+$`)
	contextKeyType  = regexp.MustCompile(`^(string|numeric|boolean|ip|binary|date)(List)?$`)
)

// unsimulated are the parameters of SimulatePrincipalPolicy that the sandbox refuses, because it would ignore them.
var unsimulated = []string{"PermissionsBoundaryPolicyInputList", "PolicyExclusionList", "ResourcePolicy", "ResourceOwner",
	"ResourceHandlingOption", "CallerArn"}

// simulation is a request to SimulatePrincipalPolicy.
type simulation struct {
	policies  policySet
	resources []string
	keys      contextKeys
	// denied is set if the principal is the caller, to whom faults apply.
	denied func(wire.Call) bool
}

func simulatePrincipalPolicy(c *call) ([]node, error) {
	s, err := c.readSimulation()
	if err != nil {
		return nil, err
	}
	actions := c.list("ActionNames.member")
	if len(actions) == 0 {
		return nil, constraint("null", "actionNames", "not be null")
	}
	var positions []string
	for i, action := range actions {
		if len(action) > 128 || !simulatedAction.MatchString(action) {
			return nil, invalid("InvalidInput", "Invalid action name: %s", action)
		}
		positions = append(positions, fmt.Sprintf("%06d", i))
	}
	return c.iamPage("EvaluationResults", positions, func(position string) node {
		i, _ := strconv.Atoi(position) // It was formatted above.
		return s.result(actions[i])
	})
}

func (c *call) readSimulation() (s simulation, err error) {
	for name := range c.form {
		if parameter, _, _ := strings.Cut(name, "."); slices.Contains(unsimulated, parameter) {
			return s, invalid("InvalidInput", "The sandbox does not simulate with %s.", parameter)
		}
	}
	source := c.get("PolicySourceArn")
	if _, caller := c.issuer.callerARNs(); source == caller {
		s.policies, s.denied = c.issuer.Caller.policies(), c.Denied
	} else if s.policies, err = c.account.policiesOf(source); err != nil {
		return s, err
	}
	for _, document := range c.list("PolicyInputList.member") {
		if _, err := parsePolicy(document, permissionPolicy); err != nil {
			return s, invalid("InvalidInput", "The policy input list has invalid content: %v", err)
		}
		s.policies.identity = append(s.policies.identity, document)
	}
	s.resources, s.keys = c.list("ResourceArns.member"), principalKeys(source)
	for _, resource := range s.resources {
		if len(resource) > 2048 || !resourcePattern.MatchString(resource) {
			return s, invalidARN(resource)
		}
	}
	for _, entry := range c.members("ContextEntries.member", ".ContextKeyName") {
		name, kind, values := c.get(entry+".ContextKeyName"), c.get(entry+".ContextKeyType"), c.list(entry+".ContextKeyValues.member")
		switch {
		case len(name) < 5 || len(name) > 256:
			return s, constraint(name, "contextKeyName", "have length between 5 and 256")
		case !contextKeyType.MatchString(kind):
			return s, constraint(kind, "contextKeyType", "satisfy enum value set")
		case len(values) == 0, len(values) > 1 && !strings.HasSuffix(kind, "List"):
			return s, invalid("InvalidInput", "The context key %s of type %s has %d values.", name, kind, len(values))
		}
		s.keys[strings.ToLower(name)] = values
	}
	return s, nil
}

// policiesOf returns the policies of a user or role. A session, a federated user and the root user are not valid sources.
func (a *Account) policiesOf(arn string) (policySet, error) {
	if !policySource.MatchString(arn) {
		return policySet{}, invalid("InvalidInput", "Invalid Entity Arn: %s does not clearly define entity type and name.", arn)
	}
	set := policySet{scp: a.Caller.SCP}
	var attached []string
	var boundary string
	if r := a.Role(arn); r != nil {
		attached, boundary, set.identity = r.Attached, r.Boundary, slices.Collect(maps.Values(r.Inline))
	} else if u := a.Users[strings.ToLower(path.Base(arn))]; u != nil && u.ARN == arn {
		attached, boundary = u.Attached, u.Boundary
	} else {
		return set, noSuchEntity("The entity %s cannot be found.", arn)
	}
	for _, policy := range attached {
		set.identity = append(set.identity, a.policy(policy).defaultDocument())
	}
	if p := a.policy(boundary); p != nil {
		set.boundary = p.defaultDocument()
	}
	return set, nil
}

func (s simulation) evaluate(action, resource string) verdict {
	v := s.policies.evaluate(attempt{action, resource, s.keys})
	service, name, _ := strings.Cut(action, ":")
	for operation, authorizedAs := range s3Actions {
		if service == "s3" && authorizedAs == name && strings.HasPrefix(operation, "Put") {
			name = operation
		}
	}
	if s.denied != nil && s.denied(wire.Call{Service: service, Action: name, Mutating: !readAction.MatchString(name)}) {
		v.identity, v.missing = explicitDeny, nil
	}
	return v
}

// result is an action's one EvaluationResult, which has the most restrictive decision among the resources.
func (s simulation) result(action string) node {
	var overall verdict
	specific := element("ResourceSpecificResults")
	if len(s.resources) == 0 || slices.Equal(s.resources, []string{"*"}) {
		overall, specific, s.resources = s.evaluate(action, "*"), node{}, nil
	}
	for _, resource := range s.resources {
		v := s.evaluate(action, resource)
		specific.children = append(specific.children, element("member", text("EvalResourceName", resource),
			text("EvalResourceDecision", v.decision().String()), texts("MissingContextValues", "member", v.missing), s.boundaryDetail(v)))
		overall = verdict{max(overall.identity, v.identity), max(overall.boundary, v.boundary), max(overall.scp, v.scp),
			distinct(append(overall.missing, v.missing...))}
	}
	result := element("member", text("EvalActionName", action), text("EvalResourceName", "*"),
		text("EvalDecision", overall.decision().String()), texts("MissingContextValues", "member", overall.missing),
		s.boundaryDetail(overall), specific)
	if s.policies.scp != "" {
		result.children = append(result.children,
			element("OrganizationsDecisionDetail", boolean("AllowedByOrganizations", overall.scp == allowed)))
	}
	return result
}

func (s simulation) boundaryDetail(v verdict) node {
	if s.policies.boundary == "" {
		return node{}
	}
	return element("PermissionsBoundaryDecisionDetail", boolean("AllowedByPermissionsBoundary", v.boundary == allowed))
}
