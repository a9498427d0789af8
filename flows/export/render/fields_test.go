package render_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// keys is a spec, as YAML values by declared path. An empty value is the key's example, or an empty section.
// The value of a list of sections is a template in which %s is the item under test.
type keys map[string]string

func merged(all ...keys) keys {
	k := keys{}
	for _, more := range all {
		maps.Copy(k, more)
	}
	return k
}

// contexts has other keys that make a value valid, or that send it through other code. Each key is tried with no context, and with
// each context of the key and of its sections. A context that sets the key itself replaces its example. An invalid spec is skipped.
var contexts = map[string][]keys{
	"region":                            {{"region": "westus2"}},
	"version":                           {{"version": "4.20.5"}},
	"fips":                              {{"aws.etcdKMSKeyARN": ""}},
	"ingress[].routeSelector":           {{"ingress[].routeSelector": "type!=internal"}},
	"ingress[].certificateSecret":       {{"domain": "aro.example.org"}},
	"network.subnets":                   {existingVPC},
	"network.proxy.noProxy":             {{"network.proxy.http": ""}},
	"pools[].machineType":               {{"pools[].machineType": "Standard_D8s_v5"}},
	"pools[].minReplicas":               {{"pools[].maxReplicas": ""}},
	"pools[].maxReplicas":               {{"pools[].minReplicas": ""}},
	"pools[].zones":                     {{"network.zones": "[us-east-2a, us-east-2b, us-east-2c]"}},
	"pools[].securityGroups":            {existingVPC},
	"roles.accountPrefix":               {{"roles.accountPrefix": "acct"}},
	"roles.operatorPrefix":              {{"roles.operatorPrefix": "ops"}},
	"roles.existing":                    {{"roles.existing.oidcID": "", "roles.existing.operatorPrefix": ""}},
	"roles.existing.operatorRoles":      {{"roles.existing.oidcID": ""}},
	"azure.outboundType":                {{"api.visibility": "Private"}},
	"azure.dnsZone":                     {{"domain": "aro.example.org"}},
	"identityProviders":                 {{"identityProviders[].htpasswd": ""}},
	"identityProviders[].google":        {{"identityProviders[].google.hostedDomain": ""}},
	"identityProviders[].github":        {{"identityProviders[].github.organizations": "", "identityProviders[].github.hostname": ""}},
	"identityProviders[].ldap":          {{"identityProviders[].ldap.bindDN": "", "identityProviders[].ldap.bindPassword": ""}},
	"identityProviders[].ldap.insecure": {{"identityProviders[].ldap.url": "ldap://ldap.example.org"}},
}

var existingVPC = keys{"network.subnets": "", "network.cidr": "", "network.zones": ""}

// positions are the places in a list that the exports treat differently.
var positions = map[string][]keys{
	"pools":   {{"pools": "[%s]"}, {"pools": "[%s, {name: other}]"}, {"pools": "[{name: other}, %s]"}},
	"ingress": {{"ingress[].domain": ""}, {"ingress[].name": "default"}},
}

// restates has the keys that can only repeat what another key says, so both change together.
var restates = map[string]keys{
	"aws.privateLink": {"api.visibility": "Private"},
	"azure.cloud":     {"region": "usgovvirginia"},
}

// A format must write each key, report it with Notes.Omit, or refuse it. Advice from Notes.Note does not count, because advice
// about a key that is written would hide the loss of the key.
func TestEveryExportWritesOrReportsEveryKey(t *testing.T) {
	t.Parallel()
	for _, o := range spec.AllOfferings() {
		kinds := []spec.Kind{spec.KindCluster}
		if o.STS {
			kinds = append(kinds, spec.KindRoleConfig)
		}
		for _, kind := range kinds {
			target := spec.Spec{Product: o.Product, Kind: kind, AWS: spec.AWS{CCS: new(true)}}
			for _, f := range spec.Fields() {
				selectsTarget := slices.Contains([]string{"apiVersion", "kind", "product"}, f.Path)
				if len(f.Children()) == 0 && f.TakenBy(target) && !selectsTarget {
					t.Run(fmt.Sprint(o.Product, "/", kind, "/", f.Path), func(t *testing.T) { checkKey(t, target, f) })
				}
			}
		}
	}
}

func checkKey(t *testing.T, target spec.Spec, f *spec.Field) {
	unchecked := export.Fitting(target)
	var obstacles []error
	for _, p := range pairsOf(target, f) {
		if obstacles = append(obstacles, p.err); p.err != nil {
			continue
		}
		for _, format := range export.Fitting(target) {
			before, beforeErr := render.Bundle(p.before, format)
			after, err := render.Bundle(p.after, format)
			switch {
			case refuses(err, f):
			case err != nil || beforeErr != nil:
				obstacles = append(obstacles, err, beforeErr)
				continue
			case code(before) == code(after) && !slices.ContainsFunc(after.Omits, func(key string) bool { return covers(key, f) }):
				t.Errorf("%s neither writes %s nor reports it with Notes.Omit, in:\n%s", format, f.Path, p.text)
			}
			unchecked = slices.DeleteFunc(unchecked, func(other export.Format) bool { return other == format })
		}
	}
	if len(unchecked) > 0 {
		t.Errorf("no spec with the key could be exported as %v; add what it needs to contexts:\n%v", unchecked, errors.Join(obstacles...))
	}
}

// pair is two subjects that differ in one key. It has an error if either is invalid.
type pair struct {
	before, after export.Subject
	text          string
	err           error
}

func pairsOf(target spec.Spec, f *spec.Field) (pairs []pair) {
	others, places, sections := []keys{nil}, []keys{nil}, keys{}
	for at := f; at != nil; at = at.Parent() {
		others, places = append(others, contexts[at.Path]...), append(places, positions[at.Path]...)
		if at != f {
			sections[at.Path] = ""
		}
	}
	for _, base := range basesOf(target) {
		for _, place := range places {
			for _, context := range others {
				without := merged(base, sections, place, context)
				value := cmp.Or(context[f.Path], f.ExampleYAML())
				if delete(without, f.Path); base[f.Path] != "" {
					without[f.Path] = base[f.Path]
				}
				pairs = append(pairs, pairOf(target, f, without, value))
			}
		}
	}
	return pairs
}

// pairOf compares a value with the key's absence. If the spec needs the key, it compares two values.
func pairOf(target spec.Spec, f *spec.Field, without keys, value string) (p pair) {
	p.text = document(target, merged(without, restates[f.Path], keys{f.Path: value}))
	if p.after, p.err = subjectOf(p.text); p.err != nil {
		return p
	}
	if p.before, p.err = subjectOf(document(target, without)); p.err != nil || reflect.DeepEqual(p.before.Typed, p.after.Typed) {
		p.before, p.err = subjectOf(document(target, merged(without, keys{f.Path: anotherValue(f, value)})))
	}
	return p
}

// basesOf returns the smallest specs that every format accepts, one for each account that the product can run in.
func basesOf(target spec.Spec) []keys {
	o, base := target.Offering(), keys{"kind": string(target.Kind), "product": string(target.Product), "version": "4.19.10"}
	if o.OnAzure() {
		base["region"] = "eastus"
	}
	if o.BillingAccount && target.Kind == spec.KindCluster {
		base["aws.billingAccount"] = `"123456789012"`
	}
	if o.Subscription {
		return []keys{base, merged(base, keys{"aws.ccs": "true"})}
	}
	return []keys{base}
}

// anotherValue returns the first choice, or the value with another last letter or digit.
func anotherValue(f *spec.Field, value string) string {
	if choices := f.Choices(); len(choices) > 0 {
		return choices[0]
	}
	text, last := []byte(value), len(strings.TrimRight(value, `"]}/`))-1
	if c := text[last]; c >= '0' && c <= '9' {
		text[last] ^= 1
	} else if text[last] = 'a'; c == 'a' {
		text[last] = 'b'
	}
	return string(text)
}

func document(target spec.Spec, k keys) string {
	return mapping(target, slices.DeleteFunc(spec.Fields(), func(f *spec.Field) bool { return f.Parent() != nil }), k)
}

// mapping writes the keys of one section, and adds the examples of those that are required.
func mapping(target spec.Spec, fields []*spec.Field, k keys) string {
	var entries []string
	for i, f := range fields {
		// A required section must not be empty.
		firstOfRequired := i == 0 && f.Parent() != nil && f.Parent().Rule.Required
		wanted := f.TakenBy(target) && (f.RuleOn(target.Product).Required || firstOfRequired)
		for path := range k {
			wanted = wanted || spec.Within(path, f.Path)
		}
		switch {
		case !wanted:
		case len(f.Children()) == 0:
			entries = append(entries, f.Key()+": "+cmp.Or(k[f.Path], f.ExampleYAML()))
		case f.IsList():
			entries = append(entries, f.Key()+": "+fmt.Sprintf(cmp.Or(k[f.Path], "[%s]"), mapping(target, f.Children(), k)))
		default:
			entries = append(entries, f.Key()+": "+mapping(target, f.Children(), k))
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func subjectOf(text string) (export.Subject, error) {
	file, err := spec.Load("spec.yaml", strings.NewReader(text), "")
	if err != nil {
		return export.Subject{}, err
	}
	return export.Offline(file.Spec)
}

var (
	commentLine = regexp.MustCompile(`(?m)^\s*#.*\n`)
	listIndex   = regexp.MustCompile(`\[\d+\]`)
)

// code is the content of the files without their comments, which include the headings and the notes.
func code(b export.Bundle) (text string) {
	for _, f := range b.Files {
		text += commentLine.ReplaceAllString(f.Content, "")
	}
	return text
}

// covers reports whether a reported path is the field's, or that of a section which contains the field.
func covers(path string, f *spec.Field) bool {
	return spec.Within(f.Path, listIndex.ReplaceAllString(path, "[]"))
}

func refuses(err error, f *spec.Field) bool {
	problems, _ := errors.AsType[spec.Problems](err)
	return slices.ContainsFunc(problems, func(p spec.Problem) bool {
		return covers(p.Path, f) || slices.Contains(strings.Fields(p.Fix), f.Path)
	})
}
