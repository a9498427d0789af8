package outline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// noun is what people call a kind of resource.
type noun struct {
	text string
	// counted resources are mentioned in a summary, and identified ones by name. The others are only counted together.
	counted, identified bool
	// setting means that the resource is a setting of the cluster, or its upgrade.
	setting bool
}

// nouns has each kind by the first part of its ids.
var nouns = map[string]noun{
	"settings": {text: "cluster settings", setting: true}, "delete-protection": {text: "delete protection", setting: true},
	"proxy": {text: "proxy", setting: true}, "channel": {text: "channel", setting: true}, "upgrade": {text: "upgrade", setting: true},
	"expiry": {text: "expiry", setting: true},

	"role": {text: "IAM role", counted: true}, "policy": {text: "IAM policy", counted: true},
	"attachment": {text: "policy attachment"}, "permissions": {text: "permission set"}, "ocm-role-link": {text: "OCM role link"},
	"user": {text: "IAM user", identified: true}, "access-key": {text: "access key", counted: true},
	"kms-key": {text: "KMS key", counted: true},

	"oidc-config": {text: "OIDC config", counted: true}, "oidc-provider": {text: "OIDC provider"},
	"bucket": {text: "S3 bucket", counted: true}, "bucket-tags": {text: "bucket tag set"}, "bucket-policy": {text: "bucket policy"},
	"bucket-access": {text: "bucket access setting"}, "signing-key": {text: "signing key"},
	"discovery-document": {text: "discovery document"}, "key-set": {text: "key set"},

	"vpc": {text: "VPC", counted: true}, "vnet": {text: "vnet", counted: true}, "subnet": {text: "subnet", counted: true},
	"nat-gateway": {text: "NAT gateway", counted: true}, "security-group": {text: "security group", counted: true},
	"vpc-hostnames": {text: "VPC DNS setting"}, "internet-gateway": {text: "internet gateway"}, "address": {text: "Elastic IP address"},
	"gateway-attachment": {text: "gateway attachment"}, "route-table": {text: "route table"}, "route": {text: "route"},
	"route-association": {text: "route association"}, "s3-endpoint": {text: "S3 endpoint"}, "security-rule": {text: "security rule"},

	"resource-group": {text: "resource group"}, "provider": {text: "resource provider", counted: true},
	"application": {text: "application", identified: true}, "service-principal": {text: "service principal", counted: true},
	"client-secret": {text: "client secret", counted: true}, "dns-record": {text: "DNS record"}, "dns-link": {text: "DNS zone link"},
}

// nounOf has no text for a kind that is not known.
func nounOf(c provision.Change) noun {
	if c.Group == assignmentsGroup {
		return noun{text: "role assignment", counted: true}
	}
	kind, _, _ := strings.Cut(c.Resource, "/")
	return nouns[kind]
}

func nameOf(c provision.Change) string {
	_, name, _ := strings.Cut(c.Resource, "/")
	return name
}

// namedAtMost is the number of resources up to which a summary of existing ones names each.
const namedAtMost = 3

func (b *builder) plumbing(e *entry) Line {
	line, c := Line{Subject: summaryTitles[e.topic]}, e.changes[0]
	switch what := nounOf(c).text; {
	case e.topic != topicSingle:
		line.Text = b.summary(e)
	case what == "":
		line.Subject = c.Resource
	default:
		line.Subject, line.Text, line.Name = what, nameOf(c), what+" "+nameOf(c)
	}
	switch e.action {
	case provision.Update:
		line.Edits = edits(e.changes, "", "roles.", "network.", "azure.")
	case Keep:
		line.Text = strings.TrimSpace(line.Text + " (" + e.variant + ")")
	}
	return line
}

// summary counts the resources that matter, such as "new VPC 10.0.0.0/16, 6 subnets, 3 NAT gateways".
func (b *builder) summary(e *entry) string {
	var order []noun
	names := map[noun][]string{}
	for _, c := range e.changes {
		n := nounOf(c)
		if names[n] = append(names[n], nameOf(c)); len(names[n]) == 1 {
			order = append(order, n)
		}
	}
	if at := slices.Index(order, nouns["role"]); at > 0 {
		order = slices.Insert(slices.Delete(order, at, at+1), 0, nouns["role"])
	}
	// What comes with a new cluster or RoleConfig is as its spec says. Anything else may be a surprise, and is accounted for in full.
	expected := e.action == provision.Create && (b.wholeCluster() != "" || b.preview.Before.Name == "")
	// A prerequisite changes the whole account, and can be a grant of administrator access.
	byName := len(e.changes) == 1 || e.topic == topicAccount && e.action != Keep ||
		len(e.changes) <= namedAtMost && !expected && e.topic != topicIdentity
	minor := func(n noun) bool { return !n.counted && !n.identified }
	others := slice.Filter(order, minor)
	if !byName && len(others) < len(order) && (expected || len(others) > 1) {
		order = slices.DeleteFunc(order, minor)
	}
	rest := len(e.changes)
	text := join(slice.Map(order, func(n noun) string {
		rest -= len(names[n])
		switch {
		case byName, n.identified, e.topic == topicAccount && n == nouns["role"]:
			return named(n.text, names[n], ", ")
		case e.action == provision.Create:
			return cmp.Or(created(b.preview.Resolved, e.topic, n, len(names[n])), count(len(names[n]), n.text))
		default:
			return count(len(names[n]), n.text)
		}
	})...)
	if s := b.preview.Resolved; expected && s.Kind == spec.KindRoleConfig && e.topic == topicRoles {
		text = join(text, labelled("expires after", s.ExpiresAfter))
	}
	return text + when(rest > 0 && !expected, " and "+count(rest, "related resource"))
}

// created describes new resources of the kinds that have settings to review. It is empty for other kinds.
func created(s spec.Spec, t topic, n noun, howMany int) string {
	switch {
	case n == nouns["vpc"], n == nouns["vnet"]:
		return "new " + n.text + " " + s.Network.CIDR
	case n == nouns["oidc-config"]:
		return labelled(string(s.Roles.OIDC.Type), when(s.Roles.OIDC.Type != "", "OIDC"))
	case n == nouns["role"] && t == topicRoles:
		boundary := s.Roles.PermissionsBoundary
		return count(howMany, n.text) + labelled(" under", when(s.Roles.Path != "/", s.Roles.Path)) +
			when(boundary != "" && boundary != spec.NoBoundary, " with boundary "+lastPart(boundary)) +
			when(s.Roles.ExternalID != "", ", an external id")
	default:
		return ""
	}
}
