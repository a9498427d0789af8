package spec

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const head = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: demo\nproduct: rosa-hcp\nregion: us-east-2\n"

func load(t testing.TB, text string) Spec {
	t.Helper()
	file, err := Load("f.yaml", strings.NewReader(text), "")
	if err != nil {
		t.Fatal(err)
	}
	return file.Spec
}

func TestEncodingAndStyleDoNotChangeTheSpec(t *testing.T) {
	clean := head + `version: "4.20"
aws: {billingAccount: "012345678901"}
pools:
  - {name: a, machineType: m5.xlarge, replicas: 2}
  - {name: b, machineType: m5.xlarge, replicas: 2, taints: [{key: k, value: v, effect: NoSchedule}]}
`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	want := load(t, clean)
	if want.Version != "4.20" || *want.Pools[1].Replicas != 2 {
		t.Fatalf("the clean file gives %+v", want)
	}
	for name, text := range map[string]string{
		"BOM":             "\ufeff" + clean,
		"UTF-16":          utf16,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"markers":         "# ours\n---\n" + clean + "---\n",
		"trailing spaces": strings.ReplaceAll(clean, "\n", "  \n"),
		"no quotes":       strings.ReplaceAll(clean, `"`, ""),
		"letter case":     strings.NewReplacer("Cluster", "cluster", "rosa-hcp", "ROSA-HCP", "NoSchedule", "noschedule").Replace(clean),
		"empty keys":      clean + "domain:\nroles:\n",
		"anchors": head + "version: 4.20\naws: {billingAccount: 012345678901}\npools:\n" +
			"  - &a {name: a, machineType: m5.xlarge, replicas: 2}\n  - {<<: *a, name: b, taints: [k=v:NoSchedule]}\n",
		"JSON": `{"apiVersion": "shiftwiz/v1", "kind": "Cluster", "name": "demo", "product": "rosa-hcp", "region": "us-east-2",
	"version": 4.20, "aws": {"billingAccount": "012345678901"}, "pools": [{"name": "a", "machineType": "m5.xlarge", "replicas": 2},
	{"name": "b", "machineType": "m5.xlarge", "replicas": "2", "taints": ["k=v:NoSchedule"]}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			if got := load(t, text); !reflect.DeepEqual(got, want) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestLoadErrorsHaveAPositionAndACause(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "f.yaml:1:1: the file contains no spec; start it with apiVersion: shiftwiz/v1",
		head + "roles:\n\tpath: /a/": "f.yaml:7:1: this line is indented with a tab; indent with spaces",
		head + "version:\u00a04.20\ndomain: a": "f.yaml:6:9: this is a no-break space, probably copied from a web page; " +
			"replace it with a plain space",

		head + "name: other":               "f.yaml:6:1: name: duplicate key, first on line 3; remove one of them",
		head + "---\nname: other":          "f.yaml:7:1: a second document starts here; put each document in its own file",
		head + "roles:\n  acountPrefix: a": `f.yaml:7:3: roles.acountPrefix: unknown key; did you mean "accountPrefix"?`,
		head + `"\e[2Jregion": 1`:          `f.yaml:6:1: "\x1b[2Jregion": unknown key; did you mean "region"?`,
		head + "aws: {ccs: true}":          "f.yaml:6:7: aws.ccs: is not supported on ROSA HCP, only on OSD; remove it",

		head + "deleteProtection: maybe":    `f.yaml:6:19: deleteProtection: "maybe" is neither true nor false; write true or false`,
		head + "network: {hostPrefix: big}": `f.yaml:6:23: network.hostPrefix: "big" is not a whole number; write digits only`,
		head + "network: {zones: a}":        `f.yaml:6:18: network.zones: must be a list; start each item with "- ", or write [a, b]`,

		head + "pools: [workers]": `f.yaml:6:9: pools[0]: must have keys and values; put each "key: value" on its own, indented line`,

		head + "network: {proxy: {http: '', http: ''}}": "f.yaml:6:29: network.proxy.http: duplicate key, first on line 6; " +
			"remove one of them",
		head + "domain: [a]":             "f.yaml:6:9: domain: must be a single value; remove the list or the keys under it",
		head + "pools:\n  - replicas: 2": "f.yaml:7:5: pools[0].name: is missing; " + poolFormat.fix,
	} {
		_, err := Load("f.yaml", strings.NewReader(text), "")
		if got := fmt.Sprint(err); !strings.HasSuffix(got, want) || strings.Contains(got, "\n") {
			t.Errorf("got  %.300s\nwant %s", got, want)
		}
	}
}

func TestAnUnquotedSelectorKeepsItsExclamationMark(t *testing.T) {
	for _, text := range []string{"!internal", "! internal", "!example.org/internal"} {
		const profile = "ingress:\n- name: a\n  domain: a.example.org\n  routeSelector: %s\n  namespaceSelector: %[1]s # ours\n"
		s := load(t, head+fmt.Sprintf(profile, text))
		if in := s.Ingress[0]; in.RouteSelector != text || in.NamespaceSelector != text {
			t.Errorf("%s: got %+v", text, in)
		}
	}
}

func TestOwnKeysOverrideMergedKeysAndEarlierMergesOverrideLater(t *testing.T) {
	s := load(t, head+"tags: {<<: [{<<: {a: deep, b: deep, c: deep}, a: first}, {a: second, b: second, d: second}], c: own}")
	if want := map[string]string{"a": "first", "b": "deep", "c": "own", "d": "second"}; !reflect.DeepEqual(s.Tags, want) {
		t.Errorf("got %v", s.Tags)
	}
}

func TestAValidSpecOfNearly100000ValuesLoadsInEachStyle(t *testing.T) {
	const jsonHead = `{"apiVersion":"shiftwiz/v1","kind":"Cluster","name":"demo","product":"rosa-hcp","region":"us-east-2",`
	for name, text := range map[string]string{
		"block": head + "pools:\n" + numbered("- name: p#\n  labels:\n"+numbered("    k#: v ;\n", 96), 500),
		"flow":  head + "pools:\n" + numbered("- {name: p#, labels: {"+numbered("k#: v, ", 95)+"}}\n", 500),
		"JSON": jsonHead + `"pools":[` +
			numbered(`{"name":"p#","labels":{`+numbered(`"k#":"v",`, 95)+`"z":"v"}},`, 499) + `{"name":"z"}]}`,
	} {
		// numbered replaces #, so a semicolon is the placeholder for a comment.
		if _, err := Load("f", strings.NewReader(strings.ReplaceAll(text, ";", "# c")), ""); err != nil {
			t.Errorf("%s: %.200v", name, err)
		}
	}
}

func TestProblemsOverTheLimitAreSummarizedInOneLine(t *testing.T) {
	unknownKeys := head + numbered("key#: 1\n", 2*maxProblems)
	for _, text := range []string{unknownKeys, head + "groups:\n  cluster-admins:\n" + numbered("  - a/#\n", 2*maxProblems)} {
		_, err := Load("f", strings.NewReader(text), "")
		if lines := strings.Split(fmt.Sprint(err), "\n"); len(lines) != maxProblems+1 || lines[maxProblems] != moreProblems.String() {
			t.Errorf("got %d lines, and last %s", len(lines), lines[len(lines)-1])
		}
	}
}
