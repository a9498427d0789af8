package cloudconfig

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const secret = "hunter2"

func azure(cloud string) string {
	return fmt.Sprintf("kind: Infrastructure\nstatus: {platformStatus: {type: Azure, azure: {cloudName: %q}}}", cloud)
}

func configMapWith(config string) string {
	return fmt.Sprintf("kind: ConfigMap\ndata: {config: %q}", config)
}

func build(infra, configMap string) (ConfigMap, error) {
	cluster, err := ReadInfrastructure("infra.yaml", strings.NewReader(infra))
	if err != nil {
		return ConfigMap{}, err
	}
	source, err := ReadSource("map.yaml", strings.NewReader(configMap))
	if err != nil {
		return ConfigMap{}, err
	}
	return Build(cluster, source)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
		t.Errorf("got error %v, want one with %q and no secret", err, want)
	}
}

func TestTheOperatorsRules(t *testing.T) {
	const unsupported = "for status.platformStatus.azure.cloudName"
	china := azure("AzureChinaCloud")
	for _, c := range []struct{ name, infra, config, want, err string }{
		{name: "no platform", infra: "status: {platform: Azure}", err: "invalid platform"},
		{name: "another platform", infra: "status: {platformStatus: {type: AWS}}", err: "invalid platform"},
		{name: "no Azure status", infra: "status: {platformStatus: {type: Azure}}", want: "{\n\t\"cloud\": \"AzurePublicCloud\"\n}\n"},
		{name: "unset", infra: azure(""), want: "{\n\t\"cloud\": \"AzurePublicCloud\"\n}\n"},
		{name: "added", infra: azure("AzureStackCloud"), config: `{"z":1}`, want: "{\n\t\"cloud\": \"AzureStackCloud\",\n\t\"z\": 1\n}\n"},
		{name: "empty", infra: china, config: `cloud: ""`, want: "{\n\t\"cloud\": \"AzureChinaCloud\"\n}\n"},
		{name: "untouched", infra: china, config: "cloud: AZURECHINACLOUD # mine\r\nid:  007",
			want: "cloud: AZURECHINACLOUD # mine\r\nid:  007"},
		{name: "conflict", infra: azure(""), config: "cloud: AzureChinaCloud",
			err: "(AzureChinaCloud) conflicts with the cluster's cloud, AzurePublicCloud"},
		{name: "lower case", infra: azure("azurechinacloud"), err: `unsupported value "azurechinacloud" ` + unsupported},
		{name: "the CLI's name", infra: azure("AzureCloud"), err: `unsupported value "AzureCloud" ` + unsupported},
		{name: "number", infra: china, config: "cloud: 7", err: "not a string"},
		{name: "null", infra: china, config: "cloud: null", err: "not a string"},
		{name: "list", infra: china, config: "[1]", err: "cannot read the config"},
		{name: "broken", infra: china, config: `{"a": "` + secret, err: "cannot read the config: line 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := build(c.infra, configMapWith(c.config))
			if c.err != "" {
				wantError(t, err, c.err)
			} else if err != nil || !maps.Equal(got.Data, map[string]string{targetKey: c.want}) {
				t.Errorf("got %q, %v; want %q", got.Data, err, c.want)
			}
		})
	}
}

func TestNoCloudRequiresASource(t *testing.T) {
	for _, cloud := range spec.AzureClouds() {
		cluster, err := ForCloud(cloud)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Build(cluster, Source{}); err != nil || got.Data[targetKey] != "{\n\t\"cloud\": \""+cloud+"\"\n}\n" {
			t.Errorf("%s: got %q, %v", cloud, got.Data, err)
		}
	}
}

func TestValuesSurviveTheRewrite(t *testing.T) {
	long := strings.Repeat("9", 400)
	for value, want := range map[string]string{
		"9007199254740993": "", "-123456789012345678901234567890": "", long: "", "1.10": "", "1e3": "",
		"0.12345678901234567890123": "", "null": "", "true": "", `"007"`: "", `"yes"`: "", `"null"`: "", `"云"`: "", "[]": "", "{}": "",
		`"\u007f\u0085"`: "", `"a\/b"`: `"a/b"`, `"a&b"`: `"a\u0026b"`, "2024-01-02": `"2024-01-02"`, "123e4567": `"123e4567"`,
		"12:30": `"12:30"`,
		"yes":   "true", "Off": "false", "0x1F": "31", "1_000": "1000", ".5": "0.5", "!!str 5": `"5"`,
		"{b: 1, a: [~], 3: c}": `{"3":"c","a":[null],"b":1}`, "[&x {a: 1}, {<<: *x, b: *x}]": `[{"a":1},{"a":1,"b":{"a":1}}]`,
	} {
		if want == "" {
			want = value
		}
		got, err := withCloud([]byte("v: "+value), spec.AzurePublic)
		if compact := strings.Join(strings.Fields(string(got)), ""); err != nil || compact != `{"cloud":"AzurePublicCloud","v":`+want+"}" {
			t.Errorf("%s: got %s, %v; want %s", value, compact, err, want)
		}
	}
}

func TestTheConfigMovesAndTheRestStays(t *testing.T) {
	const config = "cloud: AzurePublicCloud"
	encoded := base64.StdEncoding.EncodeToString([]byte(config))
	for _, c := range []struct {
		key, file    string
		data, binary map[string]string
	}{
		{"", "data: {config: '" + config + "', ca: x, none: }\nbinaryData: {b: /w==}",
			map[string]string{targetKey: config, "ca": "x", "none": ""}, map[string]string{"b": "/w=="}},
		{"", "data: {ca: x}\nbinaryData: {config: " + encoded + "}", map[string]string{"ca": "x"}, map[string]string{targetKey: encoded}},
		{"mine", "data: {mine: '" + config + "', config: x}", map[string]string{targetKey: config, "config": "x"}, nil},
		{targetKey, "data: {cloud.conf: '" + config + "'}", map[string]string{targetKey: config}, nil},
		{"", "kind: ConfigMap", map[string]string{targetKey: "{\n\t\"cloud\": \"AzurePublicCloud\"\n}\n"}, nil},
	} {
		got, err := build(azure("")+"\nspec: {cloudConfig: {key: '"+c.key+"'}}", c.file)
		if err != nil || !maps.Equal(got.Data, c.data) || !maps.Equal(got.BinaryData, c.binary) {
			t.Errorf("%s: got %q and %q, %v", c.file, got.Data, got.BinaryData, err)
		}
	}
}

func TestFilesAreReadInAnyEncodingAndFormat(t *testing.T) {
	const plain = "kind: ConfigMap\ndata:\n  config: |\n    cloud: AzurePublicCloud\n"
	const object = `{"kind": "ConfigMap", "data": {"config": "cloud: AzurePublicCloud\n"}}`
	wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+plain)))
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"BOM": "\ufeff" + plain, "CRLF": strings.ReplaceAll(plain, "\n", "\r\n"), "UTF-16": string(wide),
		"markers": "# mine\n---\n" + plain + "---\n", "JSON": object, "list": `{"kind": "List", "items": [` + object + "]}",
	} {
		if got, err := build(azure(""), file); err != nil || got.Data[targetKey] != "cloud: AzurePublicCloud\n" {
			t.Errorf("%s: got %q, %v", name, got.Data, err)
		}
	}
}

func TestBadFilesAreRefusedWithoutBeingQuoted(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{"", "contains no ConfigMap"},
		{secret, "contains no ConfigMap"},
		{"kind: Secret\ndata: {config: " + secret + "}", "contains no ConfigMap"},
		{"kind: List\nitems: [{}, {}]", "lists 2 objects"},
		{"kind: ConfigMap\n---\nkind: ConfigMap", "line 3, column 1: a second document"},
		{"#" + strings.Repeat(" ", 1<<20), "larger than 1 MiB"},
		{"data: \xff", "save it as UTF-8"},
		{"kind: ConfigMap\nData: {config: " + secret + "}", "line 2: a ConfigMap has no such field"},
		{`{"aadClientSecret": "` + secret + `"}`, "no such field"},
		{"data: " + secret, "line 1, column 7"},
		{"data: {confg: " + secret + ", ca: x}", `no key "config"; set --key to the key that contains the config: ca, confg`},
		{"data: {config: '', cloud.conf: " + secret + "}", "the keys are cloud.conf, config"},
		{"data: {config: ''}\nbinaryData: {config: ''}", "both data and binaryData"},
		{"data:\n  config: a\n  config: b", "line 3, column 3: a key is repeated"},
		{"data: {config: {a: " + secret + "}}", "not a string"},
		{"data: {'a=" + secret + "': x}", "not valid in a ConfigMap"},
		{"data: {config: !!binary /w==}", "not UTF-8 text; move it to binaryData"},
		{"binaryData: {config: " + secret + "}", "not base64"},
		{configMapWith(secret), "not a mapping"},
		{configMapWith("a: *" + secret), "cannot read the config"},
		{configMapWith("a: !!int " + secret), "cannot read the config"},
		{configMapWith("a: &" + secret + " [*" + secret + "]"), "cannot read the config"},
		{configMapWith("a: 1\na: " + secret), "a key is repeated"},
		{configMapWith("a: 1\n---\nb: 2"), "a second document"},
		{configMapWith("cloud: AzurePublicCloud\n  " + secret), "(an unknown name) conflicts"},
		{configMapWith(`{"a": "\ud83d\ude00"}`), "surrogate pair"},
		{configMapWith("cloud: no"), "not a string"},
		{configMapWith("a: 0123"), "line 1, column 4: JSON cannot represent this number"},
		{configMapWith("a: .inf"), "JSON cannot represent this number"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := build(azure(""), c.file)
			wantError(t, err, c.want)
		})
	}
}

// oc reads manifests with sigs.k8s.io/yaml, whose YAML is older than the one written here.
func TestKubernetesReadsBackWhatWasWritten(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\r", "\t", " ", "#", ":", "-", "---", "y", "no", "~", "null", "0", "1", "_", ".", "e",
		"=", "<<", "2024-01-02", "\u0085", "\u2028", "\ufeff"})
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(pieces, pieces, rapid.String()), 0, 6),
		func(s []string) string { return strings.Join(s, "") })
	keys := rapid.OneOf(rapid.StringMatching(validKey.String()), rapid.SampledFrom([]string{"y", "on", "null", "010", "1e3"}))
	rapid.Check(t, func(t *rapid.T) {
		want := ConfigMap{Data: rapid.MapOf(keys, text).Draw(t, "data")}
		manifest, err := want.YAML()
		if err != nil {
			t.Fatal(err)
		}
		converted, err := kubeyaml.YAMLToJSON(manifest)
		if err != nil {
			t.Fatalf("%v in %q", err, manifest)
		}
		var got ConfigMap
		if err := json.Unmarshal(converted, &got); err != nil || !maps.Equal(got.Data, want.Data) {
			t.Fatalf("got %q, %v from %q", got.Data, err, manifest)
		}
	})
}
