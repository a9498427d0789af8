package aws

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"

	"github.com/shiftwiz/shiftwiz/provision"
)

// The condition keys that kinds supply.
const (
	requestTagKey  = "aws:RequestTag/"
	resourceTagKey = "aws:ResourceTag/"
	tagKeysKey     = "aws:TagKeys"
	boundaryARNKey = "iam:PermissionsBoundary"
	policyARNKey   = "iam:PolicyARN"
)

// target is a resource, with the condition keys of a request to it. Its methods return changed copies.
type target provision.Permission

// on takes an ARN, or only the part after the account, such as role/name.
func on(resource string) target { return target{Resource: resource} }

// with adds a condition key. An empty value means that the request lacks the key.
func (t target) with(key, value string) target {
	if value == "" {
		return t.withValues(key)
	}
	return t.withValues(key, value)
}

func (t target) withValues(key string, values ...string) target {
	keys := map[string][]string{key: values}
	maps.Copy(keys, t.Context)
	t.Context = keys
	return t
}

func (t target) withTags(prefix string, tags map[string]string) target {
	for key, value := range tags {
		t = t.withValues(prefix+key, value)
	}
	return t
}

// tagged adds the tags that the resource has.
func (t target) tagged(tags map[string]string) target { return t.withTags(resourceTagKey, tags) }

// sending adds the tags in the request.
func (t target) sending(tags map[string]string) target {
	return t.withTags(requestTagKey, tags).withValues(tagKeysKey, slices.Sorted(maps.Keys(tags))...)
}

func (t target) needs(actions ...string) (all []provision.Permission) {
	for _, t.Action = range actions {
		all = append(all, provision.Permission(t))
	}
	return all
}

// needsIf returns no permissions unless the condition holds.
func (t target) needsIf(condition bool, actions ...string) []provision.Permission {
	if !condition {
		return nil
	}
	return t.needs(actions...)
}

// either returns the permission for a write to a resource that is never updated.
func (t target) either(w provision.Write, createAction, deleteAction string) []provision.Permission {
	if w.Action == provision.Create {
		return t.needs(createAction)
	}
	return t.needs(deleteAction)
}

// retagging returns the permissions for the tags that an update sets and removes. A new version is recorded in a tag too.
func (t target) retagging(w provision.Write, tagAction, untagAction string) []provision.Permission {
	set, removed := map[string]string{}, []string{}
	if key, pruned := strings.CutPrefix(w.Pruned, TagItem); pruned {
		removed = append(removed, key)
	}
	for _, f := range w.Fields {
		switch key, isTag := strings.CutPrefix(f.Path, tagsKey+"."); {
		case f.Path == "version":
			set[VersionTag] = f.To
		case isTag && f.To == "":
			removed = append(removed, key)
		case isTag:
			set[key] = strings.TrimPrefix(f.To, displayValue(""))
		}
	}
	return append(t.sending(set).needsIf(len(set) > 0, tagAction),
		t.withValues(tagKeysKey, removed...).needsIf(len(removed) > 0, untagAction)...)
}

// authorizedAs maps the calls whose IAM action has a different name.
var authorizedAs = map[string]string{
	"s3:HeadBucket": "s3:ListBucket", "s3:ListObjectsV2": "s3:ListBucket", "s3:HeadObject": "s3:GetObject",
	"s3:ListBuckets":          "s3:ListAllMyBuckets",
	"s3:GetPublicAccessBlock": "s3:GetBucketPublicAccessBlock", "s3:PutPublicAccessBlock": "s3:PutBucketPublicAccessBlock",
}

const (
	byOrganization = "a service control policy"
	byBoundary     = "your permissions boundary"
)

var deniedAction = regexp.MustCompile(`not authorized to perform: ([\w-]+:\w+)(?: on resource: "?(arn:[^\s"]*[^\s".]))?`)

// noteDenial records which permission a denied call lacked. AWS's message takes precedence, because it may name an implied action.
func noteDenial(ctx context.Context, err error) error {
	fault, ok := errors.AsType[*provision.Fault](err)
	if !ok || !slices.Contains([]string{"AccessDenied", "AccessDeniedException", "UnauthorizedOperation"}, fault.Code) {
		return err
	}
	operation := awsmiddleware.GetOperationName(ctx)
	call := strings.ToLower(strings.ReplaceAll(awsmiddleware.GetServiceID(ctx), " ", "")) + ":" + operation
	denial := &provision.Denial{Read: readOperation.MatchString(operation)}
	denial.Action = cmp.Or(authorizedAs[call], call)
	if named := deniedAction.FindStringSubmatch(fault.Message); named != nil {
		denial.Action, denial.Resource = named[1], named[2]
	}
	if provision.Mentions(err, "service control policy") {
		denial.By = byOrganization
	} else if provision.Mentions(err, "permissions boundary") {
		denial.By = byBoundary
	}
	fault.Denied = denial
	return err
}
