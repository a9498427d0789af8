package aws

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// listPolicies returns no tags, like every IAM list call.
func listPolicies(c *call) ([]node, error) {
	scope := c.getOr("Scope", "All")
	if !slices.Contains([]string{"All", "AWS", "Local"}, scope) {
		return nil, constraint(scope, "scope", "satisfy enum value set: [All, Local, AWS]")
	}
	var arns []string
	for _, p := range c.account.Policies {
		if scope != "AWS" {
			arns = append(arns, p.ARN)
		}
	}
	for _, full := range awsPolicies {
		if scope != "Local" {
			arns = append(arns, c.account.Localize(awsPolicyPrefix)+full)
		}
	}
	arns = slices.DeleteFunc(arns, func(arn string) bool {
		p := c.account.policy(arn)
		return !strings.HasPrefix(p.Path, c.get("PathPrefix")) || c.get("OnlyAttached") == "true" && len(c.account.holdersOf(p)) == 0
	})
	return c.iamPage("Policies", arns, func(arn string) node {
		p := c.account.policy(arn)
		return element("member", text("PolicyName", p.Name), text("PolicyId", p.ID), text("Arn", p.ARN), text("Path", p.Path),
			text("DefaultVersionId", p.defaultVersion()), boolean("IsAttachable", true), timestamp("CreateDate", p.Created))
	})
}

type listSecretsInput struct {
	MaxResults             int
	NextToken              string
	IncludePlannedDeletion bool
	Filters                []struct {
		Key    string
		Values []string
	}
}

type secretList struct {
	SecretList []secretOutput
	NextToken  string `json:",omitempty"`
}

// listSecrets supports the name and tag-key filters. Both match a prefix.
func listSecrets(c *call, in listSecretsInput) (secretList, error) {
	var arns []string
	for arn, s := range c.account.Secrets {
		listed := s.Region == c.region.Name && (s.Deleted.IsZero() || in.IncludePlannedDeletion)
		for _, filter := range in.Filters {
			texts := []string{s.Name}
			if filter.Key == "tag-key" {
				texts = nil
				for key := range s.Tags {
					texts = append(texts, key)
				}
			} else if filter.Key != "name" {
				return secretList{}, invalid("ValidationException", "The sandbox does not have the filter %s.", filter.Key)
			}
			listed = listed && slices.ContainsFunc(texts, func(text string) bool {
				return slices.ContainsFunc(filter.Values, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
			})
		}
		if listed {
			arns = append(arns, arn)
		}
	}
	if in.MaxResults < 0 || in.MaxResults > 100 {
		return secretList{}, invalid("ValidationException", "MaxResults must be between 1 and 100.")
	}
	found, next, ok := page(arns, in.NextToken, cmp.Or(in.MaxResults, 100))
	if !ok {
		return secretList{}, invalid("InvalidNextTokenException", "The NextToken value is invalid.")
	}
	list := secretList{SecretList: []secretOutput{}, NextToken: next}
	for _, arn := range found {
		described, err := describeSecret(c, struct{ SecretID string }{arn})
		if err != nil {
			return secretList{}, err
		}
		list.SecretList = append(list.SecretList, described)
	}
	return list, nil
}

// listBuckets includes each bucket's region only if the request has a parameter, as S3 does.
func listBuckets(c *call, _ *bucket) (wire.Reply, error) {
	size, err := strconv.Atoi(c.getOr("max-buckets", "10000"))
	if err != nil || size < 1 || size > 10000 {
		return wire.Reply{}, refuse(http.StatusBadRequest, "InvalidArgument",
			"Argument max-buckets must be an integer between 1 and 10000.")
	}
	var names []string
	for name, b := range c.account.Buckets {
		if strings.HasPrefix(name, c.get("prefix")) && c.getOr("bucket-region", b.Region) == b.Region {
			names = append(names, name)
		}
	}
	found, next, ok := page(names, c.get("continuation-token"), size)
	if !ok {
		return wire.Reply{}, invalid("InvalidArgument", "The continuation token provided is incorrect")
	}
	buckets := element("Buckets")
	for _, name := range found {
		region := ""
		if c.get("max-buckets")+c.get("prefix")+c.get("bucket-region")+c.get("continuation-token") != "" {
			region = c.account.Buckets[name].Region
		}
		buckets.children = append(buckets.children, element("Bucket", text("Name", name), optional("BucketRegion", region)))
	}
	return c.s3Document(element("ListAllMyBucketsResult", buckets, optional("ContinuationToken", next)))
}
