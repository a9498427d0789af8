// Package cloudconfig derives the kube-cloud-config ConfigMap of a cluster on Azure, offline,
// by the rules of OpenShift's cluster-config-operator. Of the project it imports only flows/spec and its yamlfile.
//
// The user's files may contain secrets, so an error names positions and keys, and never quotes a setting.
package cloudconfig

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

const (
	installerKey = "config"
	targetKey    = "cloud.conf"
)

// ConfigMap is the result, in the form that the Kubernetes API accepts.
type ConfigMap struct {
	APIVersion string            `json:"apiVersion"           yaml:"apiVersion"`
	Kind       string            `json:"kind"                 yaml:"kind"`
	Metadata   metadata          `json:"metadata"             yaml:"metadata"`
	Data       map[string]string `json:"data,omitempty"       yaml:"data,omitempty"`
	BinaryData map[string]string `json:"binaryData,omitempty" yaml:"binaryData,omitempty"` // In base64.
}

type metadata struct {
	Name      string `json:"name"      yaml:"name"`
	Namespace string `json:"namespace" yaml:"namespace"`
}

// YAML returns the manifest for oc apply.
func (m ConfigMap) YAML() ([]byte, error) {
	return yaml.Dump(m, yaml.WithLineWidth(-1))
}

// Build moves the config in source to cloud.conf, fills in the cluster's cloud, and keeps the other keys. The zero Source represents a
// cluster that has no config of its own.
func Build(cluster Cluster, source Source) (ConfigMap, error) {
	key := cmp.Or(cluster.Key, installerKey)
	if err := source.checkKey(key); err != nil {
		return ConfigMap{}, err
	}
	config, err := withCloud(source.entries[key].content, cluster.cloud)
	if err != nil {
		return ConfigMap{}, fmt.Errorf("%s: key %q: %w", source.name, key, err)
	}
	result := ConfigMap{
		APIVersion: "v1", Kind: "ConfigMap",
		Metadata: metadata{Name: "kube-cloud-config", Namespace: "openshift-config-managed"},
		Data:     map[string]string{}, BinaryData: map[string]string{},
	}
	for name, e := range source.entries {
		if name != key {
			result.put(name, e)
		}
	}
	result.put(targetKey, entry{content: config, binary: source.entries[key].binary})
	return result, nil
}

func (m ConfigMap) put(key string, e entry) {
	if e.binary {
		m.BinaryData[key] = base64.StdEncoding.EncodeToString(e.content)
	} else {
		m.Data[key] = string(e.content)
	}
}

// checkKey rejects the two cases in which the operator silently omits settings from cloud.conf.
func (s Source) checkKey(key string) error {
	keys := strings.Join(slices.Sorted(maps.Keys(s.entries)), ", ")
	if _, found := s.entries[key]; !found && len(s.entries) > 0 {
		return fmt.Errorf("%s: there is no key %q; set --key to the key that contains the config: %s", s.name, key, keys)
	}
	if _, taken := s.entries[targetKey]; taken && key != targetKey {
		return fmt.Errorf("%s: key %q would replace the existing key %s; remove one of them, or use --key %[3]s (the keys are %s)",
			s.name, key, targetKey, keys)
	}
	return nil
}
