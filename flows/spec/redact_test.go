package spec

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// filled returns one flow-style document for each value and map key of a type. The document has only %[1]q in that position.
func filled(of reflect.Type) (documents []string) {
	wrap := func(format string, inner reflect.Type) {
		for _, document := range filled(inner) {
			documents = append(documents, strings.Replace(format, "…", document, 1))
		}
	}
	switch of.Kind() {
	case reflect.Pointer:
		return filled(of.Elem())
	case reflect.Slice:
		wrap("[…]", of.Elem())
	case reflect.Map:
		wrap("{%[1]q: …}", of.Elem())
	case reflect.Struct:
		documents = []string{"{%[1]q: a}"}
		for field := range of.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() {
				wrap("{"+key+": …}", field.Type)
			}
		}
	}
	return append(documents, "%[1]q")
}

func TestNoProblemQuotesAPasswordThatWasPastedUnderAnyKey(t *testing.T) {
	for _, product := range []Product{ROSAHCP, ROSAClassic, ARO} {
		for _, document := range filled(reflect.TypeFor[Spec]()) {
			for _, pasted := range []string{"http://me:hunter2@proxy.example.org:3128", "https://me:a b,hunter2=/#@proxy"} {
				keys := map[string]string{"apiVersion": APIVersion, "kind": "Cluster", "name": "c", "product": string(product),
					"region": "us-east-2"}
				text := strings.TrimSuffix(fmt.Sprintf(document, pasted), "}")
				for _, key := range slices.Sorted(maps.Keys(keys)) {
					if !strings.HasPrefix(text, "{"+key+":") {
						text += ", " + key + ": " + keys[key]
					}
				}
				if _, err := Load("f.yaml", strings.NewReader(text+"}"), ""); err != nil {
					for line := range strings.Lines(err.Error()) {
						if strings.Contains(line, "hunter2") {
							t.Errorf("%s: %s", document, line)
						}
					}
				}
			}
		}
	}
}

func TestNoProblemQuotesAnItemOfNoProxy(t *testing.T) {
	_, err := Load("f.yaml",
		strings.NewReader(head+"network: {proxy: {http: 'http://p:1', noProxy: [Hunter2!, 'http://me:a', Hunter2@proxy]}}"), "")
	if err == nil || strings.Contains(err.Error(), "Hunter2") || !strings.Contains(err.Error(), "noProxy[2]: this item is not a domain") {
		t.Error(err)
	}
}

func TestTextWithoutAPasswordIsUnchanged(t *testing.T) {
	for _, text := range []string{"http://proxy.example.org:3128, and more", `"https://a.org:443/x"`, "http://[fd00::1]:3128",
		"me@example.org", "arn:aws:sts::123456789012:assumed-role/Admin/me@example.org", "http://me:[redacted]@proxy"} {
		if got := WithoutPassword(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}
