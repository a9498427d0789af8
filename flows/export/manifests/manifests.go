// Package manifests writes objects for oc apply: a cluster's IngressControllers, and on ARO its
// cloud config. It builds both with the code that a run uses, calls no service, and imports no UI.
package manifests

import (
	"fmt"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/cloudconfig"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Render returns ingress.yaml, and for a new ARO cluster cloud-config.yaml. If there is no object, ingress.yaml has only comments.
func Render(s export.Subject) (export.Bundle, error) {
	var notes export.Notes
	noteScope(&notes, s)
	noteServiceSettings(&notes, s)
	controllers, err := controllersOf(&notes, s)
	if err != nil {
		return export.Bundle{}, err
	}
	switch onAzure := s.Spec.Offering().OnAzure(); {
	case onAzure && s.IsNew():
		return withCloudConfig(&notes, s, controllers)
	case onAzure:
		notes.Note("azure.cloud: the ConfigMap kube-cloud-config is omitted, because applying it would replace the running " +
			"cluster's whole cloud.conf.")
	}
	if controllers == "" {
		notes.Note("There is no object to apply, because the spec has only the default ingress profile.")
	}
	return notes.Bundle(ingressFile(&notes, controllers)), nil
}

// noteScope reports every section of the user's spec except ingress, so a new key outside ingress needs no code here.
func noteScope(notes *export.Notes, s export.Subject) {
	var keys []string
	s.Typed.Walk(func(v spec.Value) bool {
		if v.IsSet() && !slices.Contains([]string{"apiVersion", "kind", "product", "ingress"}, v.Path) {
			keys = append(keys, v.Path)
		}
		return false
	})
	notes.OmitAll(keys, "manifests do not create or configure the cluster itself. To export these keys, use another format.")
}

const cloudConfigNote = "azure.cloud: the ConfigMap kube-cloud-config contains only the cloud's name. On a running cluster, it " +
	"replaces the whole cloud.conf until the cluster's operator restores it. For a running cluster, omit this ConfigMap, " +
	"or run `shiftwiz cloud-config -f` with the cluster's own config."

func withCloudConfig(notes *export.Notes, s export.Subject, controllers string) (export.Bundle, error) {
	config, err := cloudConfig(s.Spec.Azure.Cloud)
	if err != nil {
		return export.Bundle{}, fmt.Errorf("write the cloud config: %w", err)
	}
	// kubectl refuses a file that has no object, so notes alone do not get a file.
	var files []export.File
	comments := notes.Texts()
	if controllers != "" {
		files, comments = []export.File{ingressFile(notes, controllers)}, nil
	}
	comment := export.Comment(slices.Concat(comments, []string{cloudConfigNote})...)
	notes.Note(cloudConfigNote)
	return notes.Bundle(append(files, export.File{Name: "cloud-config.yaml", Content: comment + string(config)})...), nil
}

func cloudConfig(cloud spec.AzureCloud) ([]byte, error) {
	cluster, err := cloudconfig.ForCloud(string(cloud))
	if err != nil {
		return nil, err
	}
	config, err := cloudconfig.Build(cluster, cloudconfig.Source{})
	if err != nil {
		return nil, err
	}
	return config.YAML()
}
