package render_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// repeated returns the text n times, with a different number for each #.
func repeated(text string, n int) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
	}
	return all.String()
}

func offline(rest string) export.Subject {
	return flowtest.Must(export.Offline(load("apiVersion: shiftwiz/v1\nkind: Cluster\nname: big\nproduct: rosa-hcp\nregion: us-east-2\n" +
		"version: 4.20.1\naws: {billingAccount: 123456789012}\n" + rest)))
}

func withPools(n int) export.Subject {
	return offline("network: {zones: [us-east-2a]}\npools:\n- name: first\n" + repeated("- {name: p#, replicas: 0}\n", n-1))
}

func withProfiles(n int) export.Subject {
	return offline("ingress:\n" + repeated("- {name: p#, domain: p#.example.org}\n", n/5))
}

// journalled fakes a finished run that has the subject's additional pools and profiles, because applying one is slow.
func journalled(s export.Subject) export.Subject {
	s.Run = &state.Run{Nodes: map[string]state.Node{}, End: &state.End{Phase: state.PhaseReady}}
	add := func(kind, name string, inputs json.RawMessage) {
		s.Run.Nodes[name] = state.Node{Kind: kind, Stage: state.Done, Inputs: inputs, Handle: json.RawMessage("{}")}
	}
	for _, pool := range s.Spec.Pools[1:] {
		add(ocm.NodePool{}.Name(), pool.Name, flowtest.Must(json.Marshal(ocm.NodePoolIn{ID: pool.Name})))
	}
	for _, profile := range s.Spec.Ingress {
		add(kube.Ingress{}.Name(), profile.Name, flowtest.Must(json.Marshal(kube.IngressIn{Name: profile.Name})))
	}
	return s
}

// shapes are subjects that grow with n, up to 500.
var shapes = []struct {
	name    string
	subject func(n int) export.Subject
}{
	{"pools", withPools},
	{"profiles", withProfiles},
	{"pools of a run", func(n int) export.Subject { return journalled(withPools(n)) }},
	{"profiles of a run", func(n int) export.Subject { return journalled(withProfiles(n)) }},
	{"labels", func(n int) export.Subject {
		return offline("pools:\n- name: a\n- name: b\n  labels:\n" + repeated("    example.org/"+strings.Repeat("k", 50)+"#: v\n", 2*n))
	}},
	{"users with one identifier", func(n int) export.Subject {
		users := "identityProviders:\n- name: a\n  htpasswd:\n    users:\n"
		for i := range n {
			users += fmt.Sprintf("    - name: 王%c\n", '一'+i)
		}
		return offline(users)
	}},
}

func write(t testing.TB, s export.Subject, format export.Format) {
	if b, err := render.Bundle(s, format); err != nil || format != export.Manifests && b.Text() == "" {
		t.Fatalf("got %d files, %v", len(b.Files), err)
	}
}

// The format hcl includes the manifests.
func TestTheMemoryOfAModuleGrowsLinearly(t *testing.T) {
	for _, shape := range shapes {
		spent := func(n int) uint64 {
			var before, after runtime.MemStats
			s := shape.subject(n)
			runtime.ReadMemStats(&before)
			write(t, s, export.HCL)
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		// The fixed cost of a module would hide the growth.
		if fixed, small, large := spent(5), spent(100), spent(500); large-fixed > 7*(small-fixed) {
			t.Errorf("%s: five times the size takes %d bytes more, after %d", shape.name, large-fixed, small-fixed)
		}
	}
}

func BenchmarkBundle(b *testing.B) {
	for _, shape := range shapes {
		for _, format := range export.Formats() {
			if format == export.Script || format == export.CAPI && shape.subject(5).Run != nil {
				// It needs the journal's cluster.
				continue
			}
			for _, n := range []int{50, 500} {
				b.Run(fmt.Sprint(shape.name, "/", format, "/", n), func(b *testing.B) {
					b.ReportAllocs()
					for s := shape.subject(n); b.Loop(); {
						write(b, s, format)
					}
				})
			}
		}
	}
}
