package aws

import (
	"slices"
	"strings"
)

const (
	commercial = "aws"
	govCloud   = "aws-us-gov"
)

var govRegions = []Region{
	{"us-gov-east-1", "AWS GovCloud, US East", "abc", "usge1"},
	{"us-gov-west-1", "AWS GovCloud, US West", "abc", "usgw1"},
}

// NewGovAccount returns an empty account in GovCloud.
func NewGovAccount() Account { return newAccount(true) }

// Gov reports whether a request is for the account in GovCloud.
func (q *Request) Gov() bool { return strings.HasPrefix(q.regionName, "us-gov-") }

// Regions lists the regions of the account's partition, sorted by name.
func (a *Account) Regions() []Region {
	if a.Gov {
		return govRegions
	}
	return Regions
}

// Region looks up a region of the account's partition by name.
func (a *Account) Region(name string) (Region, bool) { return findRegion(a.Regions(), name) }

func partitionOf(gov bool) string {
	if gov {
		return govCloud
	}
	return commercial
}

func localize(text string, gov bool) string {
	return strings.ReplaceAll(text, "arn:"+commercial+":", "arn:"+partitionOf(gov)+":")
}

// Localize rewrites the commercial ARNs in a text for the account's partition.
func (a *Account) Localize(text string) string { return localize(text, a.Gov) }

// Foreign reports whether a text is an ARN in another partition.
func (a *Account) Foreign(text string) bool {
	rest, isARN := strings.CutPrefix(text, "arn:")
	partition, _, _ := strings.Cut(rest, ":")
	return isARN && partition != "*" && partition != partitionOf(a.Gov)
}

// inventoryID makes a name unique across partitions, which can each have a resource of that name.
func (a *Account) inventoryID(name string) string {
	if a.Gov {
		return govCloud + "/" + name
	}
	return name
}

// foreignIn returns an ARN from another partition that the policy refers to, or "".
func (a *Account) foreignIn(d policyDocument) string {
	for _, s := range d.Statement {
		names := slices.Concat(s.Resource, s.NotResource, s.Principal["AWS"], s.Principal["Federated"])
		if i := slices.IndexFunc(names, a.Foreign); i >= 0 {
			return names[i]
		}
	}
	return ""
}
