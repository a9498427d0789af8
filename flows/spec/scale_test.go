package spec

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

// numbered repeats the text n times, and replaces each # with the number of the repetition.
func numbered(text string, n int) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
	}
	return all.String()
}

const onSubnets = head + "network:\n  subnets: [subnet-01234567]\n"

func TestAListOverItsLimitIsOneProblem(t *testing.T) {
	for _, c := range []struct {
		start, item string
		most        int
		want        string
	}{
		{head + "pools:\n", "- name: p#\n", 500, "f:6:1: pools: has 501 items; use at most 500"},
		{head + "ingress:\n", "- {name: p#, domain: p#.example.org}\n", MaxProfiles, "f:6:1: ingress: has 101 items; use at most 100"},
		{onSubnets + "  zones:\n", "  - us-east-#a\n", maxZones, "f:8:3: network.zones: has 27 items; use at most 26"},
		{onSubnets + "pools:\n- name: a\n  zones:\n", "  - us-east-#a\n", maxZones, "f:10:3: pools[0].zones: has 27 items; use at most 26"},
	} {
		load(t, c.start+numbered(c.item, c.most))
		if _, err := Load("f", strings.NewReader(c.start+numbered(c.item, c.most+1)), ""); fmt.Sprint(err) != c.want {
			t.Errorf("got  %.200s\nwant %s", err, c.want)
		}
	}
}

// shapes are specs that grow with n, up to 500.
var shapes = []struct {
	name  string
	valid bool
	text  func(n int) string
}{
	{"pools", true, func(n int) string {
		return head + "network: {multiAZ: true}\npools:\n- name: first\n" +
			numbered("- {name: p#, replicas: 0, labels: {a: b}, taints: [a=b:NoSchedule]}\n", n-1)
	}},
	{"merged pools", true, func(n int) string {
		return head + "pools:\n- &p {name: first, labels: {a: b}}\n" + numbered("- {<<: *p, name: p#, replicas: 0}\n", n-1)
	}},
	{"profiles", true, func(n int) string {
		return aroHead + "ingress:\n" + numbered("- {name: a#, domain: a#.example.org, routeSelector: t=a#}\n"+
			"- {name: b#, domain: b#.example.org, routeSelector: t=b#, visibility: Private}\n", n/10)
	}},
	{"labels", true, func(n int) string { return head + "pools:\n- name: a\n  labels:\n" + numbered("    k#: v\n", 4*n) }},
	{"users", true, func(n int) string {
		return head + "identityProviders:\n- name: a\n  htpasswd:\n    users:\n" +
			numbered("    - name: u#\n", 2*n) + "groups:\n  cluster-admins:\n" + numbered("  - u#\n", 2*n)
	}},
	{"selector", false, func(n int) string {
		return aroHead + "ingress:\n- name: default\n  routeSelector: " + numbered("a!=v#,", 4*n) + "a in (" + numbered("v#,", 4*n) + "v0)"
	}},
	{"bad values in a selector", false, func(n int) string {
		return head + "ingress:\n- name: a\n  routeSelector: a in (" + numbered("x/#,", 2*n) + "v)"
	}},
	{"tags", false, func(n int) string { return head + "tags:\n" + numbered("  k;#: v;\n", 2*n) }},
	{"unknown keys", false, func(n int) string { return head + numbered("key#: 1\n", 2*n) }},
	{"duplicate keys", false, func(n int) string { return head + strings.Repeat("name: a\n", 4*n) }},
	{"bad pools", false, func(n int) string {
		return head + "pools:\n" + numbered("- {name: A, replicas: x, diskGiB: 1, zones: [#]}\n", n)
	}},
	{"a long key over many problems", false, func(n int) string {
		return head + "groups:\n  ? " + strings.Repeat("k", 40*n) + "\n  :\n" + strings.Repeat("  - a/\n", n)
	}},
	{"a long zone in many problems", false, func(n int) string {
		return head + "network: {zones: [" + strings.Repeat("z", 40*n) + "]}\npools:\n" + numbered("- {name: p#, zones: [a]}\n", n)
	}},
}

// resolve runs every step that a file goes through before the first service call.
func resolve(t testing.TB, text string, valid bool) {
	file, err := Load("f", strings.NewReader(text), "")
	if problems, invalid := errors.AsType[Problems](err); invalid == valid {
		t.Fatalf("got %.300v", err)
	} else if invalid {
		if len(problems.Besides(problems)) > 0 || problems.Error() == "" {
			t.Fatalf("%d problems do not cover themselves", len(problems))
		}
		return
	}
	resolved := file.Spec.Inherit(file.Spec.WithDefaults()).WithDefaults()
	if problems := Validate(resolved); len(problems) > 0 {
		t.Fatal(problems)
	}
	if warnings := file.Locate(Warnings(resolved)); len(warnings) > len(resolved.Ingress) {
		t.Fatalf("%d warnings are more than one for each profile", len(warnings))
	}
}

func TestMemoryGrowsLinearlyWithSize(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			spent := func(n int) uint64 {
				var before, after runtime.MemStats
				text := shape.text(n)
				runtime.ReadMemStats(&before)
				resolve(t, text, shape.valid)
				runtime.ReadMemStats(&after)
				return after.TotalAlloc - before.TotalAlloc
			}
			if large, small := spent(500), spent(50); large > 20*small {
				t.Errorf("ten times the size takes %d bytes, after %d", large, small)
			}
		})
	}
}

func BenchmarkResolve(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{50, 500} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for text := shape.text(n); b.Loop(); {
					resolve(b, text, shape.valid)
				}
			})
		}
	}
}
