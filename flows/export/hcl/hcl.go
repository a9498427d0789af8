// Package hcl writes a root module for Terraform or OpenTofu. It asks no service, and imports no UI.
package hcl

import (
	"encoding/json"
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/aro"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/rosa"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/export/manifests"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Render gives the module's files, and the ingress profiles as YAML beside them.
func Render(s export.Subject) (export.Bundle, error) {
	m, write := &tf.Module{}, rosa.Write
	if s.Spec.Offering().OnAzure() {
		write = aro.Write
	}
	if err := write(m, s); err != nil {
		return export.Bundle{}, err
	}
	beside, err := manifests.Ingress(s)
	if err != nil {
		return export.Bundle{}, err
	}
	for _, f := range beside {
		m.Note("ingress: no provider here manages an IngressController, so those are in " + f.Name + "; apply it with oc once the cluster is ready.")
	}
	// A spec is plain data, which always encodes.
	if text, _ := json.Marshal(s.Spec); !norm.NFC.IsNormal(text) {
		m.Note("Some text of the spec has letters and accents apart. Terraform joins them, as Unicode's form NFC does.")
	}
	return m.Bundle(append(m.Files(heading(s)), beside...)...), nil
}

func heading(s export.Subject) string {
	what := fmt.Sprintf("%s, a %s of %s in %s, as shiftwiz exports it.", s.Spec.Name, s.Spec.Kind, s.Spec.Product.Title(), s.Spec.Region)
	if s.Run == nil {
		return what + " An apply makes it anew."
	}
	return what + " It exists, and the first apply imports it. After that, run: shiftwiz forget " + spec.ShellWord(s.Spec.Name)
}
