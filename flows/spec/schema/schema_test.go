package schema_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/flows/spec/schema"
)

const assets = "../../../assets/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var compiled = sync.OnceValue(func() *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	must(0, compiler.AddResource("spec.json", must(jsonschema.UnmarshalJSON(bytes.NewReader(must(schema.JSON()))))))
	return compiler.MustCompile("spec.json")
})

// data parses YAML as an editor does.
func data(text string) (value any) {
	must(0, yaml.Unmarshal([]byte(text), &value))
	return value
}

func check(text string) error { return compiled().Validate(data(text)) }

func load(text string) (*spec.File, error) {
	return spec.Load("spec.yaml", strings.NewReader(text), "")
}

func TestTheCopyForEditorsIsCurrent(t *testing.T) {
	if !bytes.Equal(must(os.ReadFile(assets+"shiftwiz.schema.json")), must(schema.JSON())) {
		t.Error("run: go run ./cmd/shiftwiz schema > assets/shiftwiz.schema.json")
	}
}

func TestEveryKeyIsDescribedAndEveryPatternPortable(t *testing.T) {
	type node struct {
		Description, Pattern string
		Properties           map[string]*node
		Items, PropertyNames *node
		AnyOf                []*node
		AdditionalProperties json.RawMessage
	}
	goOnly := regexp.MustCompile(`\(\?[^:]|\\[pPsAzQ]|\[:\w+:]`)
	var walk func(path string, n *node)
	walk = func(path string, n *node) {
		if n == nil {
			return
		}
		if goOnly.MatchString(n.Pattern) {
			t.Errorf("%s: JavaScript reads %s in another way", path, n.Pattern)
		}
		for key, child := range n.Properties {
			if walk(path+"."+key, child); child.Description == "" {
				t.Errorf("%s.%s has no description", path, key)
			}
		}
		var values *node
		if bytes.HasPrefix(n.AdditionalProperties, []byte("{")) {
			must(0, json.Unmarshal(n.AdditionalProperties, &values))
		}
		for _, child := range append(n.AnyOf, n.Items, n.PropertyNames, values) {
			walk(path, child)
		}
	}
	var root node
	must(0, json.Unmarshal(must(schema.JSON()), &root))
	if walk("", &root); len(root.Properties) == 0 {
		t.Error("the schema has no keys")
	}
}

func TestExamplesPassAsTypedAndAsExported(t *testing.T) {
	paths := must(filepath.Glob(assets + "examples/*.yaml"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	texts := full()
	for _, path := range paths {
		texts = append(texts, string(must(os.ReadFile(path))))
	}
	for _, text := range texts {
		s := must(load(text)).Spec
		for _, form := range []string{text, must(export.YAML(s)), must(export.YAML(s.WithDefaults()))} {
			if err := check(form); err != nil {
				t.Errorf("%v\n%s", err, form)
			}
		}
	}
}

const (
	onAWS   = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\nproduct: rosa-hcp\nregion: us-east-2\n"
	onAzure = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\nproduct: aro\nregion: East US\n"
)

func TestSchemaAgreesWithTheLoaderOnCommonForms(t *testing.T) {
	const second = onAWS + "pools: [{name: a}, {name: b, "
	for text, valid := range map[string]bool{
		onAWS + "version: 4.20":                                           true,
		onAWS + "aws: {accountID: 123456789012}":                          true,
		onAWS + "tags: {a: 1.10, b: true, c: no, d: , e: ''}":             true,
		onAWS + "api:\nnetwork: {zones: }\ndomain: ''\ngroups:":           true,
		onAWS + "api: {visibility: private}\ndeleteProtection: yes":       true,
		onAWS + "api: {visibility: ''}\naws: {metadataTokens: }":          true,
		onAWS + "groups: {cluster-admins: [1001, Zoë Ng]}":                true,
		onAWS + "network: {proxy: {http: 'http://u:p@example.org:3128'}}": true,
		second + "replicas: '3', labels: {gpu: true, empty: ''}}]":        true,
		second + "taints: ['a=b:NoSchedule', 'a:noexecute']}]":            true,
		second + "taints: [{key: a, value: 1, effect: NoSchedule}]}]":     true,
		onAzure + "azure: {pullSecret: {env: PULL}}":                      true,
		onAzure + "pools: [{name: w, machineType: standard_d4S_V5}]":      true,
		onAzure + "azure: {dnsZone: {name: A.org, resourceGroup: RG(1)}}": true,

		onAWS + "versions: '4.20'":                              false,
		onAWS + "api: {visibility: Internal}":                   false,
		onAWS + "api: {visibility: true}":                       false,
		onAWS + "deleteProtection: maybe":                       false,
		onAWS + "groups: {admins: [a]}":                         false,
		onAWS + "network: {zones: [us-east-2a, us-east-2a]}":    false,
		onAWS + "network: {proxy: {http: {host: a}}}":           false,
		second + "replicas: three}]":                            false,
		second + "replicas: 2.5}]":                              false,
		second + "labels: {'a b': c}}]":                         false,
		second + "taints: ['a=b']}]":                            false,
		second + "taints: ['a=b:Never']}]":                      false,
		onAzure + "azure: {cloud: AzureChinaCloud}":             false,
		onAzure + "azure: {pullSecret: {awsSecret: a/b}}":       true,
		onAzure + "azure: {pullSecret: {awsSecret: a, key: b}}": true,
		onAzure + "azure: {pullSecret: {keyVault: 'https://abc.vault.azure.net/secrets/a', key: b}}": true,
		onAzure + "azure: {pullSecret: {keyVault: 'https://example.org/secrets/a'}}":                 false,
		onAzure + "azure: {pullSecret: {awsSecret: a, env: B}}":                                      false,
		onAzure + "azure: {pullSecret: {env: A, key: b}}":                                            false,
		onAzure + "azure: {pullSecret: {key: b}}":                                                    false,
		onAzure + "azure: {pullSecret: pasted}":                                                      false,
		onAzure + "azure: {pullSecret: {env: A, file: b}}":                                           false,
		strings.Replace(onAWS, "shiftwiz/v1", "other/v1", 1):                                         false,
		strings.Replace(onAWS, "name: c", "name:", 1):                                                false,
		strings.Replace(onAWS, "name: c", "name: _123456", 1):                                        false,
	} {
		if _, err := load(text); (err == nil) != valid {
			t.Errorf("the loader says %v of:\n%s", err, text)
		}
		if err := check(text); (err == nil) != valid {
			t.Errorf("the schema says %v of:\n%s", err, text)
		}
	}
}
