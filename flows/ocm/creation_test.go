package ocm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func numbered(format string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ", ")
}

func TestANewClusterMustFollowTheServiceRulesForRangesTagsAndNoProxy(t *testing.T) {
	t.Parallel()
	const proxy = "network: {proxy: {http: 'http://proxy.example.org', noProxy: [%s]}}"
	products := map[string]func(string, string) spec.Spec{"hcp": cluster, "classic": classic,
		"osd": func(name, rest string) spec.Spec { return osd(name, rest+"\naws: {ccs: true}") }}
	for _, c := range []struct{ rest, on, problem string }{
		{"network: {podCIDR: 100.64.0.0/14}", "hcp classic osd", "network.podCIDR: 100.64.0.0/14 overlaps 100.64.0.0/16"},
		{"network: {serviceCIDR: 100.88.0.0/16}", "hcp classic osd", "network.serviceCIDR: 100.88.0.0/16 overlaps 100.88.0.0/16"},
		{"network: {serviceCIDR: 169.254.64.0/24}", "hcp classic osd", "overlaps 169.254.0.0/17"},
		{"network: {cidr: 100.65.0.0/16}", "", ""},
		{"network: {cidr: 172.20.0.0/16}", "hcp", "network.cidr: 172.20.0.0/16 contains 172.20.0.1"},
		{"network: {cidr: 172.20.1.0/24}", "", ""},
		{"tags: {team: a b}", "hcp", "tags.team: "},
		{"tags: {team: é}", "hcp classic osd", "tags.team: "},
		{"tags: {team: ''}", "hcp classic osd", "tags.team: has no value"},
		{"tags: {config.openshift.io/a: b}", "classic osd", "reserved"},
		{"tags: {" + numbered("k%d: v", 17) + "}", "", ""},
		{"tags: {" + numbered("k%d: v", 18) + "}", "hcp", "keep at most 17"},
		{fmt.Sprintf(proxy, ".example.org, 10.1.0.0/16, 10.1.2.3, .svc, localhost"), "", ""},
		{fmt.Sprintf(proxy, "a.example, intranet"), "hcp classic osd", "noProxy[1]: item 2"},
		{fmt.Sprintf(proxy, "300.1.0.0/16"), "hcp classic osd", "noProxy[0]: item 1"},
		{"pools: [{name: a, securityGroups: [" + numbered("sg-%08d", 11) + "]}]" + inPreparedVPC, "hcp classic osd",
			"has 11 security groups"},
	} {
		for product, load := range products {
			// A file loads either way, since its cluster may exist.
			problems := spec.Validate(load("c", c.rest))
			if refused := strings.Contains(c.on, product); refused != (len(problems) > 0) ||
				refused && !strings.Contains(problems.Error(), c.problem) {
				t.Errorf("%s on %s: got %v", c.rest, product, problems)
			}
		}
	}
	if problems := spec.Validate(roleConfig("r", "tags: {team: '', place: a é}")); len(problems) > 0 {
		t.Errorf("a RoleConfig's tags follow IAM's rule, got %v", problems)
	}
}

func TestPreflightAppliesTheRulesOfCreationOnlyToWhatIsNew(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Refused(cluster("c", "network: {podCIDR: 100.64.0.0/14}\ntags: {team: a b}"), "network.podCIDR", "tags.team")
	const proxy = "network: {proxy: {http: 'http://proxy.example.org', noProxy: [%s]}}"
	w.Ready(cluster("c", fmt.Sprintf(proxy, ".example.org")))
	w.Refused(cluster("c", fmt.Sprintf(proxy, ".example.org, intranet")), "noProxy[1]")

	stored := cluster("old",
		"tags: {team: ''}\nnetwork: {podCIDR: 100.64.0.0/14, proxy: {http: 'http://proxy.example.org', noProxy: [intranet]}}")
	if problems := append(spec.ValidateExisting(stored, ""), spec.ValidateAdded(stored, stored)...); len(problems) > 0 {
		t.Errorf("a cluster that exists is refused: %v", problems)
	}
}
