package capi_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/capi"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

const (
	// settled has the keys that only a service could fill in.
	settled = "version: 4.20.3\naws: {billingAccount: \"123456789012\"}\n"
	key     = "arn:aws:kms:us-east-2:123456789012:key/11111111-2222-3333-4444-555555555555"

	oneSubnet    = "network: {cidr: 10.20.0.0/16, zones: [us-east-2a], subnets: [subnet-0a000000000000001]}\n"
	accountRoles = "installerRoleARN: 'arn:aws:iam::123456789012:role/team/i', supportRoleARN: 'arn:aws:iam::123456789012:role/s', " +
		"workerRoleARN: 'arn:aws:iam::123456789012:role/w', oidcID: abc123"
)

func load(kind, name, rest string) spec.Spec {
	if !strings.Contains(rest, "region:") {
		rest += "\nregion: us-east-2"
	}
	text := fmt.Sprintf("apiVersion: shiftwiz/v1\nkind: %s\nname: %s\nproduct: rosa-hcp\n%s", kind, name, rest)
	return flowtest.Must(spec.Load(name, strings.NewReader(text), "")).Spec
}

func offline(name, rest string) export.Subject {
	return flowtest.Must(export.Offline(load("Cluster", name, rest)))
}

// output is an export, read as Kubernetes reads it.
type output struct {
	*testing.T
	export.Bundle
	documents []string
}

// render also checks the export against the webhooks' rules, and that it is repeatable and has its notes as comments.
func render(t *testing.T, s export.Subject) output {
	t.Helper()
	b, err := capi.Render(s)
	if err != nil {
		t.Fatal(err)
	}
	if faults := faultsOf(s, b); len(faults) > 0 {
		t.Fatalf("%q in:\n%s", faults, b.Text())
	}
	return output{t, b, strings.Split(b.Text(), "\n---\n")}
}

func faultsOf(s export.Subject, b export.Bundle) []string {
	faults := refusals(b.Text())
	if !reflect.DeepEqual(b, flowtest.Must(capi.Render(s))) {
		faults = append(faults, "a second export differs")
	}
	head, _, _ := strings.Cut(b.Text(), "\napiVersion: ")
	for _, note := range b.Notes {
		if !strings.Contains(head+"\n", export.Comment(note)) {
			faults = append(faults, "no comment says "+note)
		}
	}
	return faults
}

func decode[T any](text string) (value T) {
	flowtest.Must(0, yaml.Unmarshal([]byte(text), &value))
	return value
}

func (o output) names() (names []string) {
	for _, document := range o.documents {
		object := decode[admitted](document)
		names = append(names, object.Kind+"/"+object.Metadata.Name)
	}
	return names
}

func (o output) hasObjects(names ...string) {
	o.Helper()
	if !slices.Equal(o.names(), names) {
		o.Errorf("the objects are %q, want %q", o.names(), names)
	}
}

// has compares the keys that want has with those of an object's spec. A null means that the key must be omitted.
func (o output) has(name, want string) {
	o.Helper()
	i := slices.Index(o.names(), name)
	if i < 0 {
		o.Fatalf("%s is not among %q", name, o.names())
	}
	got := decode[struct{ Spec map[string]any }](o.documents[i]).Spec
	for field, value := range decode[map[string]any]("{" + want + "}") {
		if !reflect.DeepEqual(got[field], value) {
			o.Errorf("%s has %s: %#v, want %#v", name, field, got[field], value)
		}
	}
}

func (o output) notes(keys ...string) {
	o.Helper()
	var got []string
	for _, note := range o.Notes {
		key, _, _ := strings.Cut(note, ": ")
		got = append(got, key)
	}
	if !slices.Equal(got, keys) {
		o.Errorf("the notes are on %q, want %q", got, keys)
	}
}
