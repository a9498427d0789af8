package aws

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// This file says which IAM actions, resources and condition keys a request is authorized with, as in the Service Authorization Reference.

// s3Actions has the IAM action of each S3 call whose name differs from it.
var s3Actions = map[string]string{
	"ListBuckets": "ListAllMyBuckets", "HeadBucket": "ListBucket", "ListObjectsV2": "ListBucket", "HeadObject": "GetObject",
	"ListObjectVersions": "ListBucketVersions", "DeleteObjects": "DeleteObject",
	"GetPublicAccessBlock": "GetBucketPublicAccessBlock", "PutPublicAccessBlock": "PutBucketPublicAccessBlock",
	"DeletePublicAccessBlock": "PutBucketPublicAccessBlock",
	"GetBucketEncryption":     "GetEncryptionConfiguration", "PutBucketEncryption": "PutEncryptionConfiguration",
	"GetBucketLifecycleConfiguration": "GetLifecycleConfiguration", "PutBucketLifecycleConfiguration": "PutLifecycleConfiguration",
}

// ec2Creates has the type of resource that each EC2 call creates.
var ec2Creates = map[string]kind{
	"CreateVpc": vpcKind, "CreateSubnet": subnetKind, "CreateInternetGateway": gatewayKind, "AllocateAddress": addressKind,
	"CreateNatGateway": natKind, "CreateRouteTable": routeTableKind, "CreateVpcEndpoint": endpointKind,
	"CreateSecurityGroup": groupKind, "CreateDhcpOptions": dhcpKind,
}

func (c *call) attempts() []attempt {
	switch c.Service {
	case "iam":
		return c.iamAttempts()
	case "ec2":
		return c.ec2Attempts()
	case "s3":
		return c.s3Attempts()
	case "secretsmanager":
		return c.secretAttempts()
	default:
		var in struct{ KeyID string }
		_ = json.Unmarshal(c.body, &in) // The operation reports a body that it cannot read.
		return []attempt{c.attempt(c.Action, cmp.Or(in.KeyID, "*"), nil, nil)}
	}
}

// attempt has the keys for the tags that the resource has, and for those in the request.
func (c *call) attempt(action, resource string, has tags, requested []tag) attempt {
	a := attempt{c.Service + ":" + action, resource, contextKeys{}}
	a.keys.setTags(has, "aws:ResourceTag/", c.Service+":ResourceTag/")
	sent := tags{}
	for _, t := range requested {
		sent[t.Key] = t.Value
	}
	a.keys.setTags(sent, "aws:RequestTag/")
	a.keys.set("aws:TagKeys", slices.Concat(slices.Sorted(maps.Keys(sent)), c.list("TagKeys.member"))...)
	return a
}

func (c *call) regionalARN(resource string) string {
	return c.account.Localize("arn:aws:") + c.Service + ":" + c.regionName + ":" + AccountID + ":" + resource
}

func (c *call) iamAttempts() []attempt {
	var (
		prefix, folder  = c.account.Localize(iamPrefix), c.getOr("Path", "/")
		resource, typed = "*", ""
		has             tags
		boundary        = c.get("PermissionsBoundary")
	)
	switch role, user := c.get("RoleName"), c.get("UserName"); {
	case c.Action == "CreateServiceLinkedRole":
		resource = c.account.Localize(serviceLinkedRole(c.get("AWSServiceName")).ARN())
	case role != "":
		resource, typed = prefix+"role"+folder+role, "Role"
		if r := c.account.Roles[strings.ToLower(role)]; r != nil && c.Action != "CreateRole" {
			resource, has, boundary = r.ARN(), r.Tags, cmp.Or(boundary, r.Boundary)
		}
	case user != "":
		resource, typed = prefix+"user"+folder+user, "User"
		if u := c.account.Users[strings.ToLower(user)]; u != nil && c.Action != "CreateUser" {
			resource, has, boundary = u.ARN, u.Tags, cmp.Or(boundary, u.Boundary)
		}
	case c.Action == "CreatePolicy":
		resource, typed = prefix+"policy"+folder+c.get("PolicyName"), "Policy"
	case c.Action == "CreateOpenIDConnectProvider":
		resource, typed = c.account.Localize(ProviderARN(c.get("Url"))), "OpenIDConnectProvider"
	default:
		resource = cmp.Or(c.get("PolicyArn"), c.get("OpenIDConnectProviderArn"), c.get("PolicySourceArn"), resource)
		if p := c.account.policy(resource); p != nil {
			has = p.Tags
		} else if p := c.account.Providers[resource]; p != nil {
			has = p.Tags
		}
	}
	requested := c.tagList("Tags.member")
	a := c.attempt(c.Action, resource, has, requested)
	a.keys.set("iam:AWSServiceName", c.get("AWSServiceName"))
	if !strings.Contains(strings.ToLower(c.Action), "tag") {
		a.keys.set("iam:PermissionsBoundary", boundary)
	}
	if typed != "" {
		a.keys.set("iam:PolicyARN", c.get("PolicyArn"))
	}
	if c.Action == "Create"+typed && len(requested) > 0 {
		return []attempt{a, c.attempt("Tag"+typed, resource, nil, requested)}
	}
	return []attempt{a}
}

// ec2Attempts has one attempt for the new resource, one for its tags, and one for each existing resource that a write names.
func (c *call) ec2Attempts() (all []attempt) {
	if k, creates := ec2Creates[c.Action]; creates {
		resource, requested := c.regionalARN(k.name+"/*"), c.tagList("TagSpecification.1.Tag")
		if all = append(all, c.attempt(c.Action, resource, nil, requested)); len(requested) > 0 {
			tagging := c.attempt("CreateTags", resource, nil, requested)
			tagging.keys.set("ec2:CreateAction", c.Action)
			all = append(all, tagging)
		}
	}
	named := slices.Concat(slices.Collect(maps.Values(c.form))...)
	for kind, e := range c.network.live() {
		if !readAction.MatchString(c.Action) && slices.Contains(named, e.ID) {
			all = append(all, c.attempt(c.Action, c.regionalARN(kind+"/"+e.ID), e.Tags, c.tagList("Tag")))
		}
	}
	if len(all) == 0 {
		return []attempt{c.attempt(c.Action, "*", nil, nil)}
	}
	return all
}

func (c *call) s3Attempts() []attempt {
	resource := "*"
	if bucket, key := c.bucketAndKey(); bucket != "" {
		resource = c.account.Localize("arn:aws:s3:::") + strings.TrimSuffix(bucket+"/"+key, "/")
	}
	all := []attempt{c.attempt(cmp.Or(s3Actions[c.Action], c.Action), resource, nil, nil)}
	if c.Action == "PutObject" && c.http.Header.Get("X-Amz-Tagging") != "" {
		all = append(all, c.attempt("PutObjectTagging", resource, nil, nil))
	}
	return all
}

func (c *call) secretAttempts() []attempt {
	var in struct {
		Name, SecretID string
		Tags           []tag
	}
	_ = json.Unmarshal(c.body, &in) // The operation reports a body that it cannot read.
	var has tags
	resource := cmp.Or(in.SecretID, in.Name, "*")
	if s, err := c.secret(in.SecretID); err == nil {
		resource, has = s.ARN, s.Tags
	} else if resource != "*" && !strings.HasPrefix(resource, "arn:") {
		// Secrets Manager ends an ARN with six random characters.
		resource = c.regionalARN("secret:" + resource + "-AbCdEf")
	}
	all := []attempt{c.attempt(c.Action, resource, has, in.Tags)}
	if c.Action == "CreateSecret" && len(in.Tags) > 0 {
		all = append(all, c.attempt("TagResource", resource, nil, in.Tags))
	}
	return all
}
