package aws

import (
	"context"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// The types of what a sweep finds that others look for.
const (
	RoleType     = "role"
	ProviderType = "oidc-provider"
)

// IAM and S3 list no tags, so each candidate takes a request. Only these names can be a run's: a prefix
// is short enough that the word outlasts the cut to 64. The roles that serve the whole account are not among them.
var (
	iamCandidate    = regexp.MustCompile(`-(Installer|Support|Worker|ControlPlane)-Role|-(openshift|kube-system)-`)
	bucketCandidate = regexp.MustCompile(`-oidc-[a-z0-9]{8}$`)
)

// Sweep lists one sort of resource that bears a run's tags. Unlike the client's other calls, it tries again through passing faults.
type Sweep func(context.Context) ([]provision.Tagged, error)

// Sweeper searches an account by the runs' tags.
type Sweeper struct {
	*Client
	// Only spares the requests for the tags of roles, policies, providers and buckets that it rules out. A provider has no name.
	Only func(name, id string) bool
}

// Everything suits Sweeper.Only.
func Everything(_, _ string) bool { return true }

// GlobalSweeps are those that no region has to itself, by what they list. In gives the client of a bucket's region.
func (c Sweeper) GlobalSweeps(in func(region string) *Client) map[string]Sweep {
	return map[string]Sweep{"roles": c.TaggedRoles, "policies": c.taggedPolicies, "OIDC providers": c.taggedProviders,
		"buckets": func(ctx context.Context) ([]provision.Tagged, error) { return c.taggedBuckets(ctx, in) }}
}

// RegionalSweeps are those of the client's region, by what they list.
func (c *Client) RegionalSweeps() map[string]Sweep {
	return map[string]Sweep{"secrets": c.taggedSecrets,
		"VPCs": sweepEC2(c, "vpc", c.vpcs, describeVPC), "subnets": sweepEC2(c, "subnet", c.subnets, describeSubnet),
		"internet gateways": sweepEC2(c, "internet-gateway", c.gateways, describeGateway),
		"NAT gateways":      sweepEC2(c, "nat-gateway", c.natGateways, c.describeNAT),
		"addresses":         sweepEC2(c, "address", c.addresses, describeAddress),
		"route tables":      sweepEC2(c, "route-table", c.routeTables, describeRouteTable),
		"VPC endpoints":     sweepEC2(c, "s3-endpoint", c.endpoints, describeEndpoint)}
}

// Regions lists those that the account has turned on.
func (c *Client) Regions(ctx context.Context) ([]string, error) {
	out, err := c.ec2.DescribeRegions(ctx, &ec2.DescribeRegionsInput{})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, region := range out.Regions {
		names = append(names, aws.ToString(region.RegionName))
	}
	return names, nil
}

func sweepEC2[T any](c *Client, resourceType string, list func(context.Context, []string, []ec2types.Filter) ([]T, error), describe func(T) described) Sweep {
	return func(ctx context.Context) (all []provision.Tagged, err error) {
		items, err := provision.Read(ctx, func(ctx context.Context) ([]T, error) { return list(ctx, nil, filter("tag-key", provision.OwnerKey)) })
		for _, item := range items {
			// EC2 shows some resources for a while after they have gone.
			if d := describe(item); d.seen().Status != provision.Absent {
				all = provision.AppendTagged(all, resourceType, aws.ToString(d.id), c.region, ec2TagMap(d.tags))
			}
		}
		return all, err
	}
}

// candidate is a resource whose tags are yet to be read.
type candidate struct{ name, id, region string }

// sweepEach reads the tags of all candidates at once. One that has gone since it was listed is passed over.
func sweepEach(ctx context.Context, only func(name, id string) bool, resourceType string, list func(context.Context) ([]candidate, error),
	tagsOf func(context.Context, candidate) (map[string]string, error),
) (all []provision.Tagged, err error) {
	candidates, err := provision.Read(ctx, list)
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !only(c.name, c.id) })
	reads := make([]func() (map[string]string, error), len(candidates))
	for i, c := range candidates {
		reads[i] = provision.Later(ctx, func(ctx context.Context) (map[string]string, error) { return tagsOf(ctx, c) })
	}
	for i, c := range candidates {
		tags, unread := reads[i]()
		if all = provision.AppendTagged(all, resourceType, c.id, c.region, tags); err == nil {
			err = unlessMissing(unread)
		}
	}
	return all, err
}

func named(pattern *regexp.Regexp, all []candidate) []candidate {
	return slices.DeleteFunc(all, func(c candidate) bool { return !pattern.MatchString(c.name) })
}

// TaggedRoles is the Sweep of account and operator roles.
func (c Sweeper) TaggedRoles(ctx context.Context) ([]provision.Tagged, error) {
	return sweepEach(ctx, c.Only, RoleType, func(ctx context.Context) (all []candidate, err error) {
		roles, err := c.roles(ctx)
		for _, role := range roles {
			all = append(all, candidate{name: aws.ToString(role.RoleName), id: aws.ToString(role.Arn)})
		}
		return named(iamCandidate, all), err
	}, func(ctx context.Context, role candidate) (map[string]string, error) {
		out, err := c.iam.GetRole(ctx, &iam.GetRoleInput{RoleName: &role.name})
		if err != nil {
			return nil, err
		}
		return iamTagMap(out.Role.Tags), nil
	})
}

func (c *Client) localPolicies(ctx context.Context) (all []candidate, err error) {
	policies, err := collect(ctx, iam.NewListPoliciesPaginator(c.iam, &iam.ListPoliciesInput{Scope: iamtypes.PolicyScopeTypeLocal, MaxItems: new(int32(1000))}),
		func(page *iam.ListPoliciesOutput) []iamtypes.Policy { return page.Policies })
	for _, policy := range policies {
		all = append(all, candidate{name: aws.ToString(policy.PolicyName), id: aws.ToString(policy.Arn)})
	}
	return all, err
}

func (c Sweeper) taggedPolicies(ctx context.Context) ([]provision.Tagged, error) {
	return sweepEach(ctx, c.Only, "policy", func(ctx context.Context) ([]candidate, error) {
		all, err := c.localPolicies(ctx)
		return named(iamCandidate, all), err
	}, func(ctx context.Context, policy candidate) (map[string]string, error) {
		out, err := c.iam.GetPolicy(ctx, &iam.GetPolicyInput{PolicyArn: &policy.id})
		if err != nil {
			return nil, err
		}
		return iamTagMap(out.Policy.Tags), nil
	})
}

func (c *Client) providers(ctx context.Context) (all []candidate, err error) {
	out, err := c.iam.ListOpenIDConnectProviders(ctx, &iam.ListOpenIDConnectProvidersInput{})
	if err != nil {
		return nil, err
	}
	for _, provider := range out.OpenIDConnectProviderList {
		all = append(all, candidate{id: aws.ToString(provider.Arn)})
	}
	return all, nil
}

func (c Sweeper) taggedProviders(ctx context.Context) ([]provision.Tagged, error) {
	return sweepEach(ctx, c.Only, ProviderType, c.providers, func(ctx context.Context, provider candidate) (map[string]string, error) {
		return c.providerTags(ctx, provider.id)
	})
}

func (c Sweeper) taggedBuckets(ctx context.Context, in func(region string) *Client) ([]provision.Tagged, error) {
	return sweepEach(ctx, c.Only, "bucket", func(ctx context.Context) (all []candidate, err error) {
		// S3 gives the regions only to a request that has a parameter.
		buckets, err := collect(ctx, s3.NewListBucketsPaginator(c.s3, &s3.ListBucketsInput{MaxBuckets: new(int32(1000))}),
			func(page *s3.ListBucketsOutput) []s3types.Bucket { return page.Buckets })
		for _, bucket := range buckets {
			all = append(all, candidate{aws.ToString(bucket.Name), aws.ToString(bucket.Name), aws.ToString(bucket.BucketRegion)})
		}
		return named(bucketCandidate, all), err
	}, func(ctx context.Context, bucket candidate) (map[string]string, error) {
		out, err := in(bucket.region).s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: &bucket.name})
		if err != nil {
			return nil, err
		}
		return tagMap(out.TagSet, func(t s3types.Tag) (*string, *string) { return t.Key, t.Value }), nil
	})
}

func (c *Client) taggedSecrets(ctx context.Context) (all []provision.Tagged, err error) {
	secrets, err := provision.Read(ctx, func(ctx context.Context) ([]secrettypes.SecretListEntry, error) {
		return collect(ctx, secretsmanager.NewListSecretsPaginator(c.secrets, &secretsmanager.ListSecretsInput{
			Filters: []secrettypes.Filter{{Key: secrettypes.FilterNameStringTypeTagKey, Values: []string{provision.OwnerKey}}}}),
			func(page *secretsmanager.ListSecretsOutput) []secrettypes.SecretListEntry { return page.SecretList })
	})
	for _, secret := range secrets {
		all = provision.AppendTagged(all, "signing-key", aws.ToString(secret.ARN), c.region,
			tagMap(secret.Tags, func(t secrettypes.Tag) (*string, *string) { return t.Key, t.Value }))
	}
	return all, err
}
