package spec

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// undeclared lists the struct fields under a section that have no declaration.
func undeclared(section *Field) (names []string) {
	if section.structType() == nil {
		return nil
	}
	for field := range section.structType().Fields() {
		at := slices.IndexFunc(section.children, func(f *Field) bool { return f.index == field.Index[0] })
		if at < 0 {
			names = append(names, section.structType().Name()+"."+field.Name)
		} else {
			names = append(names, undeclared(section.children[at])...)
		}
	}
	return names
}

func TestEveryStructFieldIsDeclared(t *testing.T) {
	if names := undeclared(root); len(names) > 0 {
		t.Errorf("add a Field for %s", strings.Join(names, ", "))
	}
	for path, f := range byPath {
		if f.typ == nil {
			t.Errorf("%s is declared, but no struct has it", path)
		}
	}
}

func TestEveryDeclarationIsComplete(t *testing.T) {
	for _, f := range Fields() {
		if f.Doc == "" || len(f.On) == 0 || f.ExampleYAML() == "" {
			t.Errorf("%s needs Doc, On and Example", f.Path)
		}
		if parent := f.Parent(); parent != nil && (!subset(f.On, parent.On) || f.RoleConfig && !parent.RoleConfig) {
			t.Errorf("%s is taken where its section is refused", f.Path)
		}
		if !subset(f.Mutable, f.On) {
			t.Errorf("%s is mutable on a product that does not take it", f.Path)
		}
		for _, product := range f.On {
			value := Value{Field: f, v: reflect.New(f.typ).Elem()}
			if text := f.DefaultOn(product); text != "" && (value.SetText(text) != nil || value.Text() != text) {
				t.Errorf("the default of %s, %q, reads as %q", f.Path, text, value.Text())
			}
		}
	}
}

func subset(part, whole Offerings) bool {
	return !slices.ContainsFunc(part, func(p Product) bool { return !whole.Has(p) })
}

// withExample is a spec that has the key, and the path at which a problem with the key is reported.
func withExample(s Spec, f *Field) (text, path string) {
	value := f.ExampleYAML()
	for inner := f; inner.Parent() != nil; inner = inner.Parent() {
		if value = fmt.Sprintf("{%s: %s}", inner.Key(), value); inner.Parent().IsList() {
			value = "[" + value + "]"
		}
	}
	top, _, _ := strings.Cut(strings.ReplaceAll(f.Path, "[]", ""), ".")
	text = fmt.Sprintf("apiVersion: shiftwiz/v1\nkind: %s\nname: c\nproduct: %s\nregion: us-east-2\n%s: %s\n",
		s.Kind, s.Product, top, value)
	return text, strings.ReplaceAll(f.Path, "[]", "[0]")
}

func TestAKeyIsRefusedWhereverItIsNotDeclared(t *testing.T) {
	var targets []Spec
	for _, o := range offerings {
		if targets = append(targets, Spec{Product: o.Product, Kind: KindCluster}); o.STS {
			targets = append(targets, Spec{Product: o.Product, Kind: KindRoleConfig})
		}
	}
	for _, f := range Fields() {
		for _, s := range targets {
			if f.Parent() == nil && f.Rule.Required {
				continue
			}
			text, path := withExample(s, f)
			_, err := Load("f", strings.NewReader(text), "")
			problems, _ := errors.AsType[Problems](err)
			refused := slices.ContainsFunc(problems, func(p Problem) bool {
				return Within(path, p.Path) &&
					(strings.HasPrefix(p.Message, "is not supported") || strings.Contains(p.Message, "your own AWS account"))
			})
			if len(f.children) == 0 && refused == f.TakenBy(s) || strings.Contains(fmt.Sprint(err), "unknown key") {
				t.Errorf("%s %s takes %s: %t, but the loader says: %v", s.Product, s.Kind, f.Path, f.TakenBy(s), err)
			}
		}
	}
}

// This list is independent of the declarations, so that it fails if one of them names the wrong products.
func TestWhichKeysEachProductRefuses(t *testing.T) {
	for product, want := range map[Product]string{
		ROSAHCP:     "roles.existing.controlPlaneRoleARN aws.ccs azure",
		ROSAClassic: "aws.billingAccount aws.etcdKMSKeyARN aws.ccs azure",
		OSD:         "roles aws.billingAccount aws.etcdKMSKeyARN azure",
		ARO: "channel deleteProtection network.hostPrefix network.multiAZ network.zones network.subnets network.proxy " +
			"pools[].minReplicas pools[].maxReplicas pools[].labels pools[].taints pools[].zones pools[].securityGroups " +
			"roles aws identityProviders groups",
	} {
		var got []string
		for _, f := range Fields() {
			if !f.On.Has(product) && (f.Parent() == nil || f.Parent().On.Has(product)) {
				got = append(got, f.Path)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s refuses %s", product, got)
		}
	}
}

func TestFixedChangesNameEachKeyWithBothValues(t *testing.T) {
	const pools = "network: {subnets: [subnet-0a000001, subnet-0a000002]}\npools: [{name: a}, {name: b, diskGiB: 100}]"
	before := load(t, head+pools).WithDefaults()
	typed := load(t, head+"fips: false\ndomain: other\ndeleteProtection: true\nnetwork: {subnets: [subnet-0a000002, subnet-0a000001]}\n"+
		"pools: [{name: b, diskGiB: 200}, {name: new, diskGiB: 300}, {name: a, replicas: 9}]")
	resolved := typed.Inherit(before).WithDefaults()
	resolved.Network.Zones = []string{"us-east-2a"}
	want := []Change{{"domain", "", "other"}, {"pools[0].diskGiB", "100", "200"}}
	if got := FixedChanges(before, typed, resolved); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestResolvingLeavesTheOriginalAlone(t *testing.T) {
	const text = "pools: [{name: a}]\nidentityProviders: [{name: p, ldap: {url: 'ldap://example.org'}}]"
	typed := load(t, head+text)
	if typed.Inherit(typed.WithDefaults()); !reflect.DeepEqual(typed, load(t, head+text)) {
		t.Errorf("it has changed to %+v", typed)
	}
}

func TestSetTextIsTheReverseOfText(t *testing.T) {
	for path, text := range map[string]string{
		"tags": "a=1, b=x=y", "fips": "false", "network.zones": "us-east-2a, us-east-2b", "network.proxy.http": "http://proxy:3128",
		"pools[1].replicas": "0", "pools[0].taints": "gpu=true:NoSchedule, spot:NoExecute", "azure.pullSecret": "$PULL_SECRET",
		"identityProviders[0].htpasswd.users": "ann, bob", "identityProviders[0].ldap.insecure": "true",
	} {
		var s Spec
		if problem := s.At(path).SetText(text); problem != nil || s.At(path).Text() != text {
			t.Errorf("%s reads %q, with %v", path, s.At(path).Text(), problem)
		}
		if problem := s.At(path).SetText(""); problem != nil || s.At(path).IsSet() {
			t.Errorf("empty text leaves %s as %q, with %v", path, s.At(path).Text(), problem)
		}
	}
}

func TestSetTextRefusesTextThatItCannotParse(t *testing.T) {
	for path, text := range map[string]string{"tags": "a", "pools[0].labels": "a=1, a=2", "pools[0].taints": "a=b", "fips": "maybe"} {
		if problem := new(Spec).At(path).SetText(text); problem == nil || problem.Path != path {
			t.Errorf("%s: %q gives %v", path, text, problem)
		}
	}
}

func TestOnlyTheKeysOfFormat1DeclareNoFormat(t *testing.T) {
	released, err := os.ReadFile(filepath.Join("testdata", "format-1-keys.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range Fields() {
		if old := slices.Contains(strings.Fields(string(released)), f.Path); old != (f.Format == 0) {
			t.Errorf("%s has Format %d; a key that format 1 lacks needs Format: 2", f.Path, f.Format)
		}
	}
}
