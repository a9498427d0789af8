// Package manifests writes what goes inside a cluster, for oc apply: its IngressControllers, and on
// ARO its cloud config. It builds both with the code that a run uses, asks no service, and imports no UI.
package manifests

import (
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/cloudconfig"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Render gives ingress.yaml, and for ARO cloud-config.yaml. With no object to write, its one file has only comments.
func Render(s export.Subject) (export.Bundle, error) {
	controllers, notes, err := controllersOf(s)
	if err != nil {
		return export.Bundle{}, err
	}
	notes = append(serviceNotes(s), notes...)
	if s.Spec.Product != spec.ARO {
		if controllers == "" {
			notes = append(notes, "There is no object to apply, as the spec has no ingress profile besides the default one.")
		}
		return export.Bundle{Files: []export.File{ingressFile(notes, controllers)}, Notes: notes}, nil
	}

	config, err := cloudConfig(s.Spec.Azure.Cloud)
	if err != nil {
		return export.Bundle{}, err
	}
	b := export.Bundle{Notes: slices.Concat(notes, []string{cloudConfigNote})}
	// kubectl refuses a file that has no object, so notes alone get no file of their own.
	comments := b.Notes
	if controllers != "" {
		b.Files, comments = []export.File{ingressFile(notes, controllers)}, []string{cloudConfigNote}
	}
	b.Files = append(b.Files, export.File{Name: "cloud-config.yaml", Content: export.Comment(comments...) + config})
	return b, nil
}

const cloudConfigNote = "azure.cloud: the ConfigMap kube-cloud-config holds only the cloud's name. Applied to a running cluster, it replaces " +
	"the whole cloud.conf until the cluster's operator writes that back. There, leave it out, or use `shiftwiz cloud-config -f` with the cluster's own config."

func cloudConfig(cloud spec.AzureCloud) (string, error) {
	cluster, err := cloudconfig.ForCloud(string(cloud))
	if err != nil {
		return "", fmt.Errorf("write the cloud config: %w", err)
	}
	config, err := cloudconfig.Build(cluster, cloudconfig.Source{})
	if err != nil {
		return "", fmt.Errorf("write the cloud config: %w", err)
	}
	text, err := config.YAML()
	return string(text), err
}
