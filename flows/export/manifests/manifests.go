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

// Render gives ingress.yaml, and for a new ARO cluster cloud-config.yaml. With no object to write, its one file has only comments.
func Render(s export.Subject) (export.Bundle, error) {
	controllers, controllerNotes, err := controllersOf(s)
	if err != nil {
		return export.Bundle{}, err
	}
	var notes export.Notes
	noteServiceSettings(&notes, s, controllers != "")
	for _, note := range controllerNotes {
		notes.Note(note)
	}
	onARO := s.Spec.Offering().OnAzure()
	if !onARO || s.Run != nil {
		if onARO {
			notes.Note("azure.cloud: the ConfigMap kube-cloud-config is left out, because applying it would replace the running cluster's whole cloud.conf.")
		}
		if controllers == "" {
			notes.Note("There is no object to apply, as the spec has no ingress profile besides the default one.")
		}
		return notes.Bundle(ingressFile(notes.Texts(), controllers)), nil
	}

	config, err := cloudConfig(s.Spec.Azure.Cloud)
	if err != nil {
		return export.Bundle{}, err
	}
	// kubectl refuses a file that has no object, so notes alone get no file of their own.
	var files []export.File
	comments := notes.Texts()
	if controllers != "" {
		files, comments = []export.File{ingressFile(comments, controllers)}, nil
	}
	comment := export.Comment(slices.Concat(comments, []string{cloudConfigNote})...)
	notes.Note(cloudConfigNote)
	return notes.Bundle(append(files, export.File{Name: "cloud-config.yaml", Content: comment + config})...), nil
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
