package aws

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"golang.org/x/sync/errgroup"

	"github.com/shiftwiz/shiftwiz/internal/slice"
)

const secureTransportKey = "aws:SecureTransport"

// runTrials sets the verdict of each trial. Those with the same service and condition keys share a request.
func (c *Client) runTrials(ctx context.Context, principal string, trials []*trial) error {
	batches := map[string][]*trial{}
	for _, t := range trials {
		key := fmt.Sprintf("%s %q", t.service(), t.sent)
		batches[key] = append(batches[key], t)
	}
	requests, ctx := errgroup.WithContext(ctx)
	for _, batch := range batches {
		requests.Go(func() error { return c.runBatch(ctx, principal, batch) })
	}
	return requests.Wait()
}

// runBatch has IAM evaluate every action on every resource, and reads only the pairs that the trials are about.
func (c *Client) runBatch(ctx context.Context, principal string, batch []*trial) error {
	distinct := func(of func(*trial) string) []string { return slice.Distinct(slice.Map(batch, of)) }
	request := &iam.SimulatePrincipalPolicyInput{PolicySourceArn: &principal, MaxItems: new(int32(1000)),
		ActionNames:    distinct(func(t *trial) string { return t.Action }),
		ResourceArns:   distinct(func(t *trial) string { return t.Resource }),
		ContextEntries: contextEntries(batch[0].sent)}
	results, err := unlessThrottled(ctx, func(ctx context.Context) ([]types.EvaluationResult, error) {
		return collect(ctx, iam.NewSimulatePrincipalPolicyPaginator(c.iam, request),
			func(page *iam.SimulatePrincipalPolicyOutput) []types.EvaluationResult { return page.EvaluationResults })
	})
	if err != nil {
		return err
	}
	for _, t := range batch {
		var answered bool
		if t.verdict, answered = verdictOn(results, t.Action, t.Resource); !answered {
			return fmt.Errorf("IAM's simulation has no result for %s on %s", t.Action, t.Resource)
		}
	}
	return nil
}

func contextEntries(keys map[string][]string) []types.ContextEntry {
	return slice.Map(slices.Sorted(maps.Keys(keys)), func(name string) types.ContextEntry {
		kind := types.ContextKeyTypeEnumString
		if strings.EqualFold(name, tagKeysKey) {
			kind = types.ContextKeyTypeEnumStringList
		} else if name == secureTransportKey {
			kind = types.ContextKeyTypeEnumBoolean
		}
		return types.ContextEntry{ContextKeyName: &name, ContextKeyType: kind, ContextKeyValues: keys[name]}
	})
}

// verdictOn reads one resource's own result, because an action's decision is the most restrictive of all its resources.
func verdictOn(results []types.EvaluationResult, action, resource string) (_ verdict, found bool) {
	for _, result := range results {
		if !strings.EqualFold(aws.ToString(result.EvalActionName), action) {
			continue
		}
		specific := result.ResourceSpecificResults
		if len(specific) == 0 {
			// IAM used to return one result for each resource.
			specific = []types.ResourceSpecificResult{{EvalResourceName: result.EvalResourceName, EvalResourceDecision: result.EvalDecision,
				MissingContextValues:              result.MissingContextValues,
				PermissionsBoundaryDecisionDetail: result.PermissionsBoundaryDecisionDetail}}
		}
		for _, own := range specific {
			if aws.ToString(own.EvalResourceName) == resource {
				return verdictOf(own, result.OrganizationsDecisionDetail), true
			}
		}
	}
	return verdict{}, false
}

func verdictOf(result types.ResourceSpecificResult, organization *types.OrganizationsDecisionDetail) verdict {
	v := verdict{denied: result.EvalResourceDecision != types.PolicyEvaluationDecisionTypeAllowed,
		explicit: result.EvalResourceDecision == types.PolicyEvaluationDecisionTypeExplicitDeny,
		missing:  slices.Clone(result.MissingContextValues)}
	switch boundary := result.PermissionsBoundaryDecisionDetail; {
	case !v.denied:
	case organization != nil && !organization.AllowedByOrganizations:
		v.by = byOrganization
	case boundary != nil && !boundary.AllowedByPermissionsBoundary:
		v.by = byBoundary
	}
	return v
}
