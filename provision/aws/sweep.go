package aws

import (
	"context"
	"path"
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
	// Any issuer may be a run's.
	providerCandidate = regexp.MustCompile(``)
)

// Sweep lists the resources of one type that have a run's tags. Unlike the client's other calls, it retries transient errors.
type Sweep func(context.Context) ([]provision.Tagged, error)

// Sweeper searches an account for resources that have a run's tags.
type Sweeper struct {
	*Client
	// Only, if it is set, selects the roles, policies, providers and buckets whose tags are read, to save requests.
	Only func(resourceType, id string) bool
}

// GlobalSweeps returns the sweeps of global services, keyed by what they list. in returns the client for a bucket's region.
func (c Sweeper) GlobalSweeps(in func(region string) *Client) map[string]Sweep {
	return map[string]Sweep{"roles": c.TaggedRoles, "policies": c.taggedPolicies, "OIDC providers": c.taggedProviders,
		"buckets": func(ctx context.Context) ([]provision.Tagged, error) { return c.taggedBuckets(ctx, in) }}
}

// RegionalSweeps returns the sweeps of the client's region, keyed by what they list.
func (c *Client) RegionalSweeps() map[string]Sweep {
	return map[string]Sweep{
		"secrets":           c.taggedSecrets,
		"VPCs":              NewVPC(c, nil).sweep("vpc"),
		"subnets":           NewSubnet(c).sweep("subnet"),
		"internet gateways": NewGateway(c).sweep("internet-gateway"),
		"NAT gateways":      NewNAT(c).sweep("nat-gateway"),
		"addresses":         NewAddress(c).sweep("address"),
		"route tables":      NewRouteTable(c).sweep("route-table"),
		"VPC endpoints":     NewS3Endpoint(c).sweep("s3-endpoint"),
	}
}

func (k ec2Kind[In]) sweep(resourceType string) Sweep {
	return func(ctx context.Context) (all []provision.Tagged, err error) {
		found, err := provision.Read(ctx, func(ctx context.Context) ([]ec2Resource, error) {
			return k.list(ctx, nil, filter("tag-key", provision.OwnerKey))
		})
		for _, resource := range found {
			// EC2 still lists some resources for a while after they are deleted.
			if resource.seen().Status != provision.Absent {
				all = provision.AppendTagged(all, resourceType, aws.ToString(resource.id), k.region, ec2TagMap(resource.tags))
			}
		}
		return all, err
	}
}

// sweep lists ids, and reads the tags of all candidates concurrently. It skips those that were deleted after they were listed.
func (c Sweeper) sweep(ctx context.Context, resourceType string, candidate *regexp.Regexp,
	list func(context.Context) ([]string, error), tagsOf func(ctx context.Context, id string) (map[string]string, error),
) (all []provision.Tagged, err error) {
	ids, err := provision.Read(ctx, list)
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return !candidate.MatchString(path.Base(id)) || c.Only != nil && !c.Only(resourceType, id)
	})
	reads := make([]func() (map[string]string, error), len(ids))
	for i, id := range ids {
		reads[i] = provision.Later(ctx, func(ctx context.Context) (map[string]string, error) { return tagsOf(ctx, id) })
	}
	for i, id := range ids {
		tags, unread := reads[i]()
		if all = provision.AppendTagged(all, resourceType, id, "", tags); err == nil {
			err = unlessMissing(unread)
		}
	}
	return all, err
}

func (c Sweeper) taggedPolicies(ctx context.Context) ([]provision.Tagged, error) {
	return c.sweep(ctx, "policy", iamCandidate, c.policyARNs, c.policyTags)
}

func (c Sweeper) taggedProviders(ctx context.Context) ([]provision.Tagged, error) {
	return c.sweep(ctx, ProviderType, providerCandidate, c.providerARNs, c.providerTags)
}

func (c Sweeper) TaggedRoles(ctx context.Context) ([]provision.Tagged, error) {
	return c.sweep(ctx, RoleType, iamCandidate, c.roleARNs, func(ctx context.Context, arn string) (map[string]string, error) {
		role, err := c.getRole(ctx, path.Base(arn))
		return role.Tags, err
	})
}

func (c Sweeper) taggedBuckets(ctx context.Context, in func(region string) *Client) ([]provision.Tagged, error) {
	regions := map[string]string{}
	list := func(ctx context.Context) (names []string, err error) {
		// S3 only returns the buckets' regions if the request has a parameter.
		buckets, err := collect(ctx, s3.NewListBucketsPaginator(c.s3, &s3.ListBucketsInput{MaxBuckets: new(int32(1000))}),
			func(page *s3.ListBucketsOutput) []s3types.Bucket { return page.Buckets })
		for _, bucket := range buckets {
			name := aws.ToString(bucket.Name)
			names, regions[name] = append(names, name), aws.ToString(bucket.BucketRegion)
		}
		return names, err
	}
	tagsOf := func(ctx context.Context, name string) (map[string]string, error) {
		return in(regions[name]).bucketTags(ctx, name, nil)
	}
	all, err := c.sweep(ctx, "bucket", bucketCandidate, list, tagsOf)
	for i, bucket := range all {
		all[i].Region = provision.Escaped(regions[bucket.ID])
	}
	return all, err
}

func (c *Client) taggedSecrets(ctx context.Context) (all []provision.Tagged, err error) {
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
