package spec_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// outcome loads a file. It checks the problems of an invalid file, and returns the spec of a valid file, also as JSON.
func outcome(t *testing.T, text string) (s spec.Spec, encoded string) {
	file, err := spec.Load("f", strings.NewReader(text), "")
	problems, _ := errors.AsType[spec.Problems](err)
	if err == nil {
		problems = file.Locate(spec.Warnings(file.Spec))
	} else if len(problems) == 0 {
		t.Fatalf("%v is not a list of problems", err)
	}
	for _, p := range problems {
		if p.File != "f" || p.Line < 1 || p.Column < 1 || p.Line > len(text)+1 || p.Message == "" || p.Fix == "" {
			t.Fatalf("%+v lacks a position, a cause or a fix", p)
		}
		if line := p.String(); !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q has unprintable characters", line)
		}
	}
	if err != nil {
		return s, ""
	}
	marshalled, err := json.Marshal(file.Spec)
	if err != nil {
		t.Fatal(err)
	}
	return file.Spec, string(marshalled)
}

func FuzzLoad(f *testing.F) {
	const head = "apiVersion: shiftwiz/v1\nkind: Cluster\nname: demo\nproduct: rosa-hcp\nregion: us-east-2\n"
	paths, err := filepath.Glob("../../assets/examples/*.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	for _, rest := range []string{
		`pools: [&p {name: a, labels: {a: b}}, {<<: *p, name: b, minReplicas: 1, maxReplicas: 2, taints: ["a=b:noschedule"]}]`,
		`network: {proxy: {http: "http://u:p%40@h:1/", noProxy: [.a], trustBundleFile: a.pem}}`,
		`identityProviders: [{name: a, ldap: {url: "ldap://a", bindDN: "a\tb", bindPassword: {file: a}}}]`,
		`identityProviders: [{name: a, openid: {clientID: a, clientSecret: {env: A}, issuer: "https://a", ` +
			`claims: {name: [a]}, extraAuthorizeParameters: {"<<": "\e"}}}]`,
		"ingress:\n- name: a\n  domain: a.org\n  routeSelector: !a\n  namespaceSelector: b in (c), d!=e\n" +
			"- {name: default, visibility: private}",
		`network: {zones: ["\e[2J"]}` + "\npools: [{name: a, zones: [b]}]",
		`tags: {"\e": "\a", ? [a] : b, "": ~}`,
	} {
		f.Add(head + rest)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, want := outcome(t, text)
		if utf8.ValidString(text) && !strings.ContainsAny(text, "\r\ufeff") {
			if _, got := outcome(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")); got != want {
				t.Fatalf("saved on Windows it gives\n%s\nand not\n%s", got, want)
			}
		}
		if want == "" {
			return
		}
		written, err := export.YAML(s)
		if _, got := outcome(t, written); err != nil || got != want {
			t.Fatalf("written as\n%s\nit gives %s (%v)\nand not  %s", written, got, err, want)
		}
		var stored spec.Spec
		if err := json.Unmarshal([]byte(want), &stored); err != nil || len(spec.Validate(stored)) != len(spec.Validate(s)) {
			t.Fatalf("read back from a journal it gives %v, %v", spec.Validate(stored), err)
		}
		once, _ := export.YAML(s.WithDefaults())
		if twice, _ := export.YAML(s.Inherit(s.WithDefaults()).WithDefaults()); twice != once {
			t.Fatalf("resolved again it gives\n%s\nand not\n%s", twice, once)
		}
	})
}
