package main

import (
	"fmt"
	"strings"
)

// product is the smallest spec of one offering, before and after a change that it supports in place.
type product struct {
	name    string
	onAzure bool
	// head is its kind and product, and aws is any additional keys under aws.
	head, aws     string
	before, after string
}

const (
	twoWorkers   = "pools: [{name: workers, replicas: 2}]"
	threeWorkers = "pools: [{name: workers, replicas: 3}]"
	firstTag     = "tags: {live-test: first}"
	secondTag    = "tags: {live-test: second}"
)

var products = []product{
	{name: "roles", head: "kind: RoleConfig\nproduct: rosa-hcp", before: firstTag, after: secondTag},
	{name: "rosa-hcp", head: "kind: Cluster\nproduct: rosa-hcp", before: twoWorkers, after: threeWorkers},
	{name: "rosa-classic", head: "kind: Cluster\nproduct: rosa-classic", before: twoWorkers, after: threeWorkers},
	{name: "osd", head: "kind: Cluster\nproduct: osd", aws: ", ccs: true", before: twoWorkers, after: threeWorkers},
	{name: "aro", onAzure: true, head: "kind: Cluster\nproduct: aro", before: firstTag, after: secondTag},
}

func productNames() string {
	names := make([]string, len(products))
	for i, p := range products {
		names[i] = p.name
	}
	return strings.Join(names, ",")
}

// spec names the account or subscription, so that shiftwiz refuses to work in any other.
func (p product) spec(o options, name, setting string) string {
	where := fmt.Sprintf("region: %q\naws: {accountID: %q%s}", o.region, o.account, p.aws)
	if p.onAzure {
		where = fmt.Sprintf("region: %q\nazure: {subscription: %q}", o.azureRegion, o.subscription)
	}
	return strings.Join([]string{"apiVersion: shiftwiz/v1", "name: " + name, p.head, where, setting, ""}, "\n")
}
