package capi_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/capi"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func drawCluster(t *rapid.T) spec.Spec {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	text := func(pattern string) string { return rapid.StringMatching(pattern).Draw(t, "text") }
	s := load("Cluster", "x", settled+pick("", "roles: {ref: other}\n", "roles: {oidc: {type: Unmanaged, id: abc}}\n",
		"roles: {oidc: {type: Unmanaged}}\n",
		"roles: {existing: {"+accountRoles+", operatorPrefix: p}}\n")+
		pick("", oneSubnet, "network: {multiAZ: true}\n", "network: {zones: [us-east-2a, us-east-2b, us-east-2c]}\n",
			"network: {cidr: 10.20.0.0/16, zones: [us-east-2a, us-east-2b], "+
				"subnets: [subnet-0a000000000000001, subnet-0a000000000000002]}\n"))
	s.Name = text(`[a-z]([-a-z0-9]{0,3}[a-z0-9]|[-a-z0-9]{45,52}[a-z0-9])?`)
	s.Version = pick(s.Version, s.Version, s.Version, "4.19.10", "4.20")
	s.API.Visibility = spec.Visibility(pick("", "Public", "Private"))
	if s.Roles.MadeHere() {
		s.Roles.AccountPrefix, s.Roles.ExternalID = pick("", "", "ab", text(`[\w-]{1,5}`)), pick("", "0123", text(`[\w+=,.@:/-]{2,9}`))
	}
	if rapid.Bool().Draw(t, "fips") {
		s.FIPS, s.AWS.EtcdKMSKeyARN = new(true), key
	}
	tricky := func() string {
		return pick("no", "1.10", "0x1F", "null", "a:", "-", "1e3", text(`[a-z0-9_.:/=+@-]{1,12}`))
	}
	s.Tags = map[string]string{}
	for range rapid.IntRange(0, 4).Draw(t, "tags") {
		s.Tags[tricky()] = tricky()
	}
	zones := s.Network.ZoneCount()
	for i := range rapid.IntRange(1, 4).Draw(t, "pools") {
		pool, count := spec.Pool{Name: fmt.Sprint(text(`[a-v][a-z]{0,11}`), i)}, rapid.IntRange(0, 20).Draw(t, "count")
		if i == 0 {
			count = (count + 2) * zones
		}
		if count >= zones && rapid.Bool().Draw(t, "autoscales") {
			pool.MinReplicas, pool.MaxReplicas = &count, new(count+2*zones)
		} else {
			pool.Replicas = &count
		}
		s.Pools = append(s.Pools, pool)
	}
	return s
}

func TestAnyValidSpecIsAdmittedWholeOrRefusedByKey(t *testing.T) {
	var written, refused int
	rapid.Check(t, func(t *rapid.T) {
		s, err := export.Offline(drawCluster(t))
		if err != nil {
			t.Skip(err)
		}
		b, err := capi.Render(s)
		if err != nil {
			problems, _ := errors.AsType[spec.Problems](err)
			refused++
			if len(problems) == 0 || slices.ContainsFunc(problems, func(p spec.Problem) bool { return p.Path == "" || p.Fix == "" }) {
				t.Fatal(err)
			}
			return
		}
		written++
		if faults := faultsOf(s, b); len(faults) > 0 {
			t.Fatalf("%q in:\n%s", faults, b.Text())
		}

		var want, got [3]int
		for _, pool := range s.Spec.Pools {
			for i, count := range []*int{pool.Replicas, pool.MinReplicas, pool.MaxReplicas} {
				want[i] += *cmp.Or(count, new(0))
			}
		}
		tags := map[string]string{}
		for document := range strings.SplitSeq(b.Text(), "\n---\n") {
			o := decode[admitted](document).Spec
			got = [3]int{got[0] + o.Replicas, got[1] + o.Autoscaling.MinReplicas, got[2] + o.Autoscaling.MaxReplicas}
			maps.Copy(tags, o.AdditionalTags)
		}
		if got != want {
			t.Fatalf("the counts add up to %v, want %v", got, want)
		}
		for key, value := range s.Spec.Tags {
			noted := slices.ContainsFunc(b.Notes, func(note string) bool { return strings.HasPrefix(note, "tags."+key+": omitted") })
			if (tags[key] == value) == noted {
				t.Fatalf("the tag %q: %q is %q, and the notes are %q", key, value, tags[key], b.Notes)
			}
		}
	})
	if written < 40 || refused < 5 {
		t.Errorf("%d specs were written and %d refused, which shows too little", written, refused)
	}
}
