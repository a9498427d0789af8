package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Simulate asks IAM which of the permissions the caller lacks. The result has one entry for each, which is nil if it is not denied.
//
// One request has only one set of condition keys, and nearly every permission has its own, so asking about each would double an
// apply's requests to IAM. The first round therefore sends one request for each service, with only the keys that all share.
// A second round repeats the permissions whose results may depend on their own keys.
func (c *Client) Simulate(ctx context.Context, id Identity, permissions []provision.Permission) ([]*provision.Denial, error) {
	denials := make([]*provision.Denial, len(permissions))
	if id.Caller == id.ARN("root") {
		// The root user has no policies, and cannot be simulated.
		return denials, nil
	}
	principal, err := c.Principal(ctx, id)
	if err != nil {
		return nil, err
	}
	trials := slice.Map(permissions, func(p provision.Permission) *trial { return c.newTrial(id, principal, p) })
	if err := c.runTrials(ctx, principal, trials); err != nil {
		return nil, err
	}
	if err := c.runTrials(ctx, principal, refine(trials)); err != nil {
		return nil, err
	}
	return slice.Map(trials, (*trial).denial), nil
}

// Principal returns the ARN of the caller's user or role. A session's ARN omits its role's path, so the role is read.
func (c *Client) Principal(ctx context.Context, id Identity) (string, error) {
	if role, isRole := strings.CutPrefix(id.Principal, id.ARN("role/")); isRole {
		found, err := unlessThrottled(ctx, func(ctx context.Context) (LiveRole, error) { return c.getRole(ctx, role) })
		return found.arn, err
	}
	if !strings.HasPrefix(id.Principal, id.ARN("user/")) {
		return "", errors.New("IAM can simulate only a user or a role, and you are " + id.Caller)
	}
	return id.Principal, nil
}

// unlessThrottled retries only a throttled request, because a simulation is not worth waiting for an outage to end.
func unlessThrottled[T any](ctx context.Context, request func(context.Context) (T, error)) (T, error) {
	var final error
	value, err := provision.Read(ctx, func(ctx context.Context) (value T, _ error) {
		if value, final = request(ctx); provision.Is(final, provision.Throttled) {
			return value, final
		}
		return value, nil
	})
	return value, cmp.Or(err, final)
}

// trial is the simulation of one permission, whose resource is a whole ARN.
type trial struct {
	provision.Permission
	// sent are the condition keys of its request.
	sent map[string][]string
	verdict
}

// verdict is IAM's answer. The zero value reports nothing.
type verdict struct {
	denied, explicit bool
	by               string
	// missing are the condition keys that the caller's own policies test, and that were not sent.
	missing []string
}

func (t *trial) service() string {
	service, _, _ := strings.Cut(t.Action, ":")
	return service
}

func (c *Client) newTrial(id Identity, principal string, p provision.Permission) *trial {
	t, region := &trial{Permission: p}, c.region
	full := arn.ARN{Partition: id.Partition, Service: t.service(), Region: c.region, AccountID: id.Account, Resource: p.Resource}
	switch full.Service {
	case "iam":
		// IAM has one endpoint in each partition, and every request counts as one to that endpoint's region.
		full.Region, region = "", cmp.Or(map[string]string{"aws-us-gov": "us-gov-west-1"}[id.Partition], "us-east-1")
	case "s3":
		full.Region, full.AccountID = "", ""
	}
	if !arn.IsARN(p.Resource) {
		t.Resource = full.String()
	}
	t.sent = map[string][]string{"aws:RequestedRegion": {region}, "aws:PrincipalArn": {principal}, secureTransportKey: {"true"}}
	return t
}

// known returns what the real request has for a condition key, and whether that is known.
func (t *trial) known(name string) (values []string, ok bool) {
	name = strings.ToLower(name)
	if tag, found := strings.CutPrefix(name, t.service()+":resourcetag/"); found {
		name = strings.ToLower(resourceTagKey) + tag
	}
	for key, values := range t.Context {
		if strings.EqualFold(key, name) {
			return values, true
		}
	}
	// A kind declares all the tags that it sends.
	return nil, strings.HasPrefix(name, strings.ToLower(requestTagKey)) || strings.EqualFold(name, tagKeysKey)
}

// refine adds to each trial the keys that may change its result, and returns the trials that have gained any.
func refine(trials []*trial) (again []*trial) {
	sampled := map[string]bool{}
	for _, t := range trials {
		keys, before := t.missing, len(t.sent)
		if t.by != "" {
			// IAM does not say which keys those policies test, so all are sent.
			for key := range t.Context {
				keys = append(keys, key, strings.Replace(key, resourceTagKey, t.service()+":ResourceTag/", 1))
			}
		}
		for _, key := range keys {
			sent := slices.ContainsFunc(slices.Collect(maps.Keys(t.sent)), func(other string) bool { return strings.EqualFold(key, other) })
			if values, _ := t.known(key); len(values) > 0 && !sent {
				t.sent[key] = values
			}
		}
		switch {
		case len(t.sent) == before:
		case t.by != "" && sampled[t.Action]:
			// Each of these needs a request of its own, so one resource stands for the action.
			t.verdict = verdict{}
		default:
			again, sampled[t.Action] = append(again, t), sampled[t.Action] || t.by != ""
		}
	}
	return again
}

func (t *trial) denial() *provision.Denial {
	if !t.denied {
		return nil
	}
	denial := &provision.Denial{Permission: t.Permission, By: t.by}
	var unknown, absent []string
	for _, key := range slice.Distinct(t.missing) {
		if values, known := t.known(key); known && len(values) == 0 {
			absent = append(absent, key)
		} else {
			unknown = append(unknown, key)
		}
	}
	switch {
	case t.by == byOrganization && (t.explicit || !t.Guessed):
	case len(unknown) > 0:
		denial.Doubt = "the result depends on " + strings.Join(unknown, ", ")
	case t.Guessed && !t.explicit:
		denial.Doubt = "the resource's name is not known yet"
	case len(absent) > 0:
		denial.Hint = fmt.Sprintf("your policies test %s, which the request will not have", strings.Join(absent, ", "))
	}
	return denial
}
