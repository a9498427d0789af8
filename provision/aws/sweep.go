package aws

import (
	"context"
	"regexp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/shiftwiz/shiftwiz/provision"
)

// The resource types that callers look for in the results of a sweep.
const (
	RoleType     = "role"
	ProviderType = "oidc-provider"
)

// IAM and S3 listings have no tags, so each candidate costs a request. Only names that match these patterns can belong to a run: prefixes
// are short enough that the matched part survives truncation to 64 characters. Account-wide roles do not match.
var (
	iamCandidate    = regexp.MustCompile(`-(Installer|Support|Worker|ControlPlane)-Role|-(openshift|kube-system)-`)
	bucketCandidate = regexp.MustCompile(`-oidc-[a-z0-9]{8}$`)
)

// Sweep lists the resources of one type that have a run's tags. Unlike the client's other calls, it retries transient errors.
type Sweep func(context.Context) ([]provision.Tagged, error)

// Sweeper searches an account for resources that have a run's tags.
type Sweeper struct {
	*Client
	// Only selects the roles, policies, providers and buckets whose tags are read, to save requests. A provider's name is empty.
	Only func(name, id string) bool
}

// Everything is a Sweeper.Only that selects every resource.
func Everything(_, _ string) bool { return true }

// GlobalSweeps returns the sweeps of global services, keyed by what they list. in returns the client for a bucket's region.
func (c Sweeper) GlobalSweeps(in func(region string) *Client) map[string]Sweep {
	return map[string]Sweep{"roles": c.TaggedRoles, "policies": c.taggedPolicies, "OIDC providers": c.taggedProviders,
		"buckets": func(ctx context.Context) ([]provision.Tagged, error) { return c.taggedBuckets(ctx, in) }}
}

// RegionalSweeps returns the sweeps of the client's region, keyed by what they list.
func (c *Client) RegionalSweeps() map[string]Sweep {
	return map[string]Sweep{
		"secrets":           Sweeper{Client: c}.taggedSecrets,
		"VPCs":              vpcType.sweep(c, "vpc"),
		"subnets":           subnetType.sweep(c, "subnet"),
		"internet gateways": gatewayType.sweep(c, "internet-gateway"),
		"NAT gateways":      natType(c.redactor).sweep(c, "nat-gateway"),
		"addresses":         addressType.sweep(c, "address"),
		"route tables":      routeTableType.sweep(c, "route-table"),
		"VPC endpoints":     endpointType.sweep(c, "s3-endpoint"),
	}
}

func (t ec2Type[T]) sweep(c *Client, resourceType string) Sweep {
	return func(ctx context.Context) (all []provision.Tagged, err error) {
		items, err := provision.Read(ctx, func(ctx context.Context) ([]T, error) {
			return t.list(ctx, c.ec2, nil, filter("tag-key", provision.OwnerKey))
		})
		for _, item := range items {
			// EC2 still lists some resources for a while after they are deleted.
			if d := t.describe(item); d.seen().Status != provision.Absent {
				all = provision.AppendTagged(all, resourceType, aws.ToString(d.id), c.region, ec2TagMap(d.tags))
			}
		}
		return all, err
	}
}

// candidate is a listed resource whose tags have not been read.
type candidate struct{ name, id, region string }

// sweepEach reads the tags of all candidates concurrently. It skips those that were deleted after they were listed.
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

func (c Sweeper) TaggedRoles(ctx context.Context) ([]provision.Tagged, error) {
	return sweepEach(ctx, c.Only, RoleType, func(ctx context.Context) ([]candidate, error) {
		roles, err := listRoles(ctx, c.iam)
		return named(iamCandidate, roles), err
	}, func(ctx context.Context, role candidate) (map[string]string, error) {
		live, err := getRole(ctx, c.iam, role.name)
		return live.tags, err
	})
}

func (c Sweeper) taggedPolicies(ctx context.Context) ([]provision.Tagged, error) {
	return sweepEach(ctx, c.Only, "policy", func(ctx context.Context) ([]candidate, error) {
		policies, err := listPolicies(ctx, c.iam)
		return named(iamCandidate, policies), err
	}, func(ctx context.Context, policy candidate) (map[string]string, error) {
		return policyTags(ctx, c.iam, policy.id)
	})
}

func (c Sweeper) taggedProviders(ctx context.Context) ([]provision.Tagged, error) {
	return sweepEach(ctx, c.Only, ProviderType, func(ctx context.Context) ([]candidate, error) { return listProviders(ctx, c.iam) },
		func(ctx context.Context, provider candidate) (map[string]string, error) {
			return providerTags(ctx, c.iam, provider.id)
		})
}

func (c Sweeper) taggedBuckets(ctx context.Context, in func(region string) *Client) ([]provision.Tagged, error) {
	return sweepEach(ctx, c.Only, "bucket", func(ctx context.Context) (all []candidate, err error) {
		// S3 only returns the buckets' regions if the request has a parameter.
		buckets, err := collect(ctx, s3.NewListBucketsPaginator(c.s3, &s3.ListBucketsInput{MaxBuckets: new(int32(1000))}),
			func(page *s3.ListBucketsOutput) []s3types.Bucket { return page.Buckets })
		for _, bucket := range buckets {
			all = append(all, candidate{aws.ToString(bucket.Name), aws.ToString(bucket.Name), aws.ToString(bucket.BucketRegion)})
		}
		return named(bucketCandidate, all), err
	}, func(ctx context.Context, bucket candidate) (map[string]string, error) {
		return bucketTags(ctx, in(bucket.region).s3, bucket.name, nil)
	})
}

func (c Sweeper) taggedSecrets(ctx context.Context) (all []provision.Tagged, err error) {
	secrets, err := provision.Read(ctx, func(ctx context.Context) ([]secrettypes.SecretListEntry, error) {
		return collect(ctx, secretsmanager.NewListSecretsPaginator(c.secrets, &secretsmanager.ListSecretsInput{
			Filters: []secrettypes.Filter{{Key: secrettypes.FilterNameStringTypeTagKey, Values: []string{provision.OwnerKey}}}}),
			func(page *secretsmanager.ListSecretsOutput) []secrettypes.SecretListEntry { return page.SecretList })
	})
	for _, secret := range secrets {
		all = provision.AppendTagged(all, "signing-key", aws.ToString(secret.ARN), c.region, secretTagMap(secret.Tags))
	}
	return all, err
}
