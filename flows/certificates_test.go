package flows

import (
	"encoding/asn1"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func certificate(t *testing.T, name string) string {
	body, err := asn1.Marshal([]string{strings.Repeat(name, 30)})
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: body}))
}

func TestTrustBundleIsReadInEveryCommonFormat(t *testing.T) {
	root, issuer := certificate(t, "root"), certificate(t, "issuer")
	want := root + issuer
	forms := savedForms(t, want)
	forms["CR"] = strings.ReplaceAll(want, "\n", "\r")
	forms["joined with their BOMs"] = "\ufeff" + root + "\ufeff" + issuer
	forms["joined with no line end"] = strings.TrimSpace(root) + issuer
	forms["out of YAML"] = "ca.crt: |\n  " + strings.ReplaceAll(want, "\n", "\n  ")
	forms["from openssl"] = "Bag Attributes\n    friendlyName: caf\xe9\nsubject=CN = root\n" + root + "---\n" + issuer
	for name, text := range forms {
		if got, err := ReadCertificates(spec.Path(saved(t, text))); err != nil || got != want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestInvalidTrustBundleIsRefused(t *testing.T) {
	root := certificate(t, "root")
	der, _ := pem.Decode([]byte(root))
	for text, want := range map[string]string{
		"":                                  "contains no PEM certificate",
		string(der.Bytes):                   "contains no PEM certificate",
		strings.ReplaceAll(root, "\n", " "): "truncated or damaged",
		root + strings.Repeat(" ", 1<<20):   "is larger than 1 MiB",
	} {
		if _, err := ReadCertificates(spec.Path(saved(t, text))); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
