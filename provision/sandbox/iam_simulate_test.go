package sandbox_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	callerARN  = "arn:aws:iam::123456789012:user/sandbox"
	allowAll   = `{"Effect":"Allow","Action":"*","Resource":"*"}`
	trustOfEC2 = `{"Statement":{"Effect":"Allow","Principal":{"Service":"ec2.amazonaws.com"},"Action":"sts:AssumeRole"}}`
)

func statements(all ...string) string { return `{"Statement":[` + strings.Join(all, ",") + `]}` }

func (c *client) simulate(source, action string, resources []string, keys ...types.ContextEntry) (types.EvaluationResult, error) {
	out, err := c.iam.SimulatePrincipalPolicy(c.Context(),
		&iam.SimulatePrincipalPolicyInput{PolicySourceArn: &source, ActionNames: []string{action}, ResourceArns: resources,
			ContextEntries: keys})
	if err != nil {
		return types.EvaluationResult{}, err
	}
	return out.EvaluationResults[0], nil
}

func TestASimulationAndARealRequestFollowTheSamePolicies(t *testing.T) {
	t.Parallel()
	c := start(t, instant)
	allowIf := func(condition string) sandbox.Caller {
		return sandbox.Caller{Policy: statements(`{"Effect":"Allow","Action":"*","Resource":"*","Condition":{` + condition + `}}`)}
	}
	const onlyEC2, denyIAM = `{"Effect":"Allow","Action":"ec2:*","Resource":"*"}`, `{"Effect":"Deny","Action":"IAM:create*","Resource":"*"}`
	keys := []types.ContextEntry{
		{ContextKeyName: new("aws:RequestTag/team"), ContextKeyType: "string", ContextKeyValues: []string{"a"}},
		{ContextKeyName: new("aws:TagKeys"), ContextKeyType: "stringList", ContextKeyValues: []string{"team", "cost"}},
	}
	for i, test := range []struct {
		caller           sandbox.Caller
		decision, reason string
	}{
		{sandbox.Caller{}, "allowed", ""},
		{sandbox.Caller{Policy: statements(onlyEC2)}, "implicitDeny", "because no identity-based policy allows the iam:CreateRole action"},
		{sandbox.Caller{Policy: statements(allowAll, denyIAM)}, "explicitDeny", "with an explicit deny in an identity-based policy"},
		{sandbox.Caller{Policy: statements(`{"Effect":"Allow","NotAction":"ec2:*","Resource":"*"}`)}, "allowed", ""},
		{sandbox.Caller{Policy: statements(`{"Effect":"Allow","Action":"*","NotResource":"arn:aws:iam::*:role/*"}`)},
			"implicitDeny", "role/"},
		{sandbox.Caller{Policy: statements(`{"Effect":"Allow","Action":"*","Resource":"arn:aws:iam::*:role/${aws:username}/r?*"}`)},
			"allowed", ""},
		{sandbox.Caller{Boundary: statements(onlyEC2)}, "implicitDeny", "because no permissions boundary allows"},
		{sandbox.Caller{SCP: statements(allowAll, denyIAM)}, "explicitDeny", "with an explicit deny in a service control policy"},
		{allowIf(`"StringEquals":{"aws:requesttag/team":["a","b"]}`), "allowed", ""},
		{allowIf(`"StringNotEquals":{"aws:RequestTag/team":["a","b"]}`), "implicitDeny", "no identity-based policy"},
		{allowIf(`"StringNotLike":{"aws:RequestTag/other":"*"}`), "allowed", ""},
		{allowIf(`"StringLike":{"aws:RequestTag/other":"*"}`), "implicitDeny", "no identity-based policy"},
		{allowIf(`"StringEqualsIfExists":{"aws:RequestTag/other":"x"}`), "allowed", ""},
		{allowIf(`"Null":{"aws:RequestTag/team":true}`), "implicitDeny", "no identity-based policy"},
		{allowIf(`"ForAnyValue:StringEquals":{"aws:TagKeys":"team"}`), "allowed", ""},
		{allowIf(`"ForAllValues:StringEquals":{"aws:TagKeys":"team"}`), "implicitDeny", "no identity-based policy"},
	} {
		// The simulation itself must be allowed.
		const simulation = `{"Effect":"Allow","Action":"iam:Simulate*","Resource":"*"},`
		for _, document := range []*string{&test.caller.Policy, &test.caller.Boundary} {
			*document = strings.Replace(*document, "[", "["+simulation, 1)
		}
		check(c.SetCaller(test.caller))
		name := fmt.Sprint("r", i)
		result := must(c.simulate(callerARN, "iam:CreateRole", []string{rolePrefix + "sandbox/" + name}, keys...))
		_, err := c.iam.CreateRole(t.Context(), &iam.CreateRoleInput{RoleName: &name, Path: new("/sandbox/"),
			AssumeRolePolicyDocument: new(trustOfEC2),
			Tags:                     []types.Tag{{Key: new("team"), Value: new("a")}, {Key: new("cost"), Value: new("1")}}})
		if string(result.EvalDecision) != test.decision || (err == nil) != (test.reason == "") ||
			!strings.Contains(fmt.Sprint(err), test.reason) {
			t.Errorf("%+v: the simulation says %s, and the request %v", test.caller, result.EvalDecision, err)
		}
		organization, boundary := result.OrganizationsDecisionDetail, result.PermissionsBoundaryDecisionDetail
		if (organization != nil && !organization.AllowedByOrganizations) != (test.caller.SCP != "") ||
			(boundary != nil && !boundary.AllowedByPermissionsBoundary) != (test.caller.Boundary != "") {
			t.Errorf("%+v: the details are %+v and %+v", test.caller, organization, boundary)
		}
	}
}

func TestASimulationHasAResultForEachResource(t *testing.T) {
	t.Parallel()
	c := start(t, instant)
	check(c.SetCaller(sandbox.Caller{Policy: statements(allowAll, `{"Effect":"Deny","Action":"iam:DeleteRole","Resource":"`+rolePrefix+
		`b","Condition":{"StringNotEquals":{"aws:SourceVpc":"x"}}}`)}))
	result := must(c.simulate(callerARN, "iam:DeleteRole", []string{rolePrefix + "a", rolePrefix + "b"}))
	got := []string{string(result.EvalDecision)}
	for _, r := range result.ResourceSpecificResults {
		name := strings.TrimPrefix(*r.EvalResourceName, rolePrefix)
		got = append(got, fmt.Sprintf("%s %s %v", name, r.EvalResourceDecision, r.MissingContextValues))
	}
	if want := []string{"explicitDeny", "a allowed []", "b explicitDeny [aws:SourceVpc]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASessionIsSimulatedOnlyAsItsRoleWithItsPath(t *testing.T) {
	t.Parallel()
	c := start(t, instant)
	before := must(c.Inventory())
	check(c.SetCaller(sandbox.Caller{Role: "/sso/dev"}))
	session := *must(sts.NewFromConfig(c.config).GetCallerIdentity(t.Context(), &sts.GetCallerIdentityInput{})).Arn
	if session != "arn:aws:sts::123456789012:assumed-role/dev/sandbox" {
		t.Errorf("the caller is %s", session)
	}
	for source, want := range map[string]string{session: "InvalidInput", "arn:aws:iam::123456789012:root": "InvalidInput",
		rolePrefix + "dev": "NoSuchEntity", rolePrefix + "sso/dev": "<nil>"} {
		if _, err := c.simulate(source, "ec2:CreateVpc", nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
	check(c.SetCaller(sandbox.Caller{}))
	if after := must(c.Inventory()); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("the caller's role is left in %v", after)
	}
}

func TestOnlyACertainDenialShowsInASimulation(t *testing.T) {
	t.Parallel()
	c := start(t, instant)
	deny := []string{"deny"}
	check(errors.Join(c.AddFault(sandbox.Fault{Kinds: deny, Service: "iam", Writes: true, Times: 1}),
		c.AddFault(sandbox.Fault{Kinds: deny, Action: "CreateVpc", Skip: 1}),
		c.AddFault(sandbox.Fault{Kinds: deny, Action: "DeleteVpc", Rate: 0.99}),
		c.AddFault(sandbox.Fault{Kinds: deny, Action: "PutPublicAccessBlock"})))
	denied := []string{"iam:CreateRole", "iam:DeleteRole", "s3:PutBucketPublicAccessBlock"}
	for _, action := range append([]string{"iam:GetRole", "ec2:CreateVpc", "ec2:DeleteVpc"}, denied...) {
		decision := must(c.simulate(callerARN, action, nil)).EvalDecision
		if (decision == "explicitDeny") != slices.Contains(denied, action) {
			t.Errorf("%s is %s", action, decision)
		}
	}
}
