package cloudconfig

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// FuzzBuild tries the text as each of the three: the Infrastructure, the ConfigMap and the config in it.
func FuzzBuild(f *testing.F) {
	for _, seed := range []string{
		azure("AzureChinaCloud") + "\nspec: {cloudConfig: {name: a, key: config}}",
		"kind: List\nitems:\n- data:\n    config: |\n      cloud: azurepubliccloud\n    ca: \"\\e\\t\"\n  binaryData: {b: /w==}",
		`{"cloud": "", "aadClientSecret": "a&b", "n": [1.10, 0x1F, null, {"1": true}]}`,
		"a: &a {b: yes, c: 2024-01-02, d: !!binary aGk=}\ne: {<<: *a, b: ~}",
		"data: {config: '', a: !!binary /w==}",
		"cloud: !!binary /w==\n!!binary /w==: !!binary /w==",
		"<<: {cloud: AzurePublicCloud}\n~: 1\n? [a]\n: b",
		"<<: {cloud: AzureChinaCloud}\n\"<<\": {cloud: a}",
		"a: \"\\x7f\\x85\\u2028\\ufffe\"",
		`{"` + strings.Repeat("k", 1100) + `": 1}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, files := range [][2]string{
			{text, configMapWith("a: 1")},
			{azure(""), text},
			{azure(""), "binaryData: {config: '" + base64.StdEncoding.EncodeToString([]byte(text)) + "'}"},
		} {
			result, err := build(files[0], files[1])
			if err == nil {
				checkResult(t, result)
			} else if message := err.Error(); !strings.HasPrefix(message, "infra.yaml: ") && !strings.HasPrefix(message, "map.yaml: ") ||
				!utf8.ValidString(message) || strings.ContainsFunc(message, unicode.IsControl) {
				t.Fatalf("%q names no file, or does not print as it is", message)
			}
		}
	})
}

// checkResult expects the same data from the manifest as oc reads it, from the JSON, and from building on the result.
func checkResult(t *testing.T, want ConfigMap) {
	same := func(how string, got ConfigMap, err error) {
		if err != nil || !maps.Equal(got.Data, want.Data) || !maps.Equal(got.BinaryData, want.BinaryData) {
			t.Fatalf("%s gives %q, %v\nwant %q", how, got, err, want)
		}
	}
	manifest, err := want.YAML()
	same("writing", want, err)
	var read, decoded ConfigMap
	err = kubeyaml.Unmarshal(manifest, &read)
	same("oc", read, err)
	encoded, _ := json.Marshal(want)
	err = json.Unmarshal(encoded, &decoded)
	same("JSON", decoded, err)

	source, err := ReadSource("result", strings.NewReader(string(manifest)))
	same("reading", want, err)
	var fits []spec.AzureCloud
	for _, name := range spec.AzureClouds() {
		if again, err := Build(Cluster{Key: targetKey, cloud: spec.AzureCloud(name)}, source); err == nil {
			same("building again", again, nil)
			fits = append(fits, spec.AzureCloud(name))
		}
	}
	if len(fits) != 1 {
		t.Fatalf("%q fits the clouds %v, and not just one", want, fits)
	}
}
