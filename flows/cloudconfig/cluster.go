package cloudconfig

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Cluster is what an Infrastructure object says about the cloud config.
// It comes from ForCloud or ReadInfrastructure.
type Cluster struct {
	// ConfigMap and Key say where in openshift-config the user's config is. Either may be empty.
	ConfigMap, Key string

	cloud spec.AzureCloud
}

// ForCloud describes a cluster in the named cloud. An empty name means the public cloud.
func ForCloud(name string) (Cluster, error) {
	name = cmp.Or(name, string(spec.AzurePublic))
	if !slices.Contains(spec.AzureClouds(), name) {
		return Cluster{}, fmt.Errorf("unsupported value %q for status.platformStatus.azure.cloudName; "+
			"use one of these, in the same case: %s", name, strings.Join(spec.AzureClouds(), ", "))
	}
	return Cluster{cloud: spec.AzureCloud(name)}, nil
}

type infrastructure struct {
	Spec struct {
		CloudConfig struct{ Name, Key string } `yaml:"cloudConfig"`
	}
	Status struct {
		PlatformStatus struct {
			Type  string
			Azure struct {
				CloudName string `yaml:"cloudName"`
			}
		} `yaml:"platformStatus"`
	}
}

// ReadInfrastructure describes the cluster whose Infrastructure object is in the named file.
func ReadInfrastructure(name string, r io.Reader) (Cluster, error) {
	cluster, err := readCluster(r)
	if err != nil {
		return Cluster{}, fmt.Errorf("%s: %w", name, err)
	}
	return cluster, nil
}

func readCluster(r io.Reader) (Cluster, error) {
	const command = "oc get infrastructure cluster -o yaml"
	object, err := readObject(r, "Infrastructure", command)
	if err != nil {
		return Cluster{}, err
	}
	var infra infrastructure
	if err := decode(object, &infra); err != nil {
		return Cluster{}, err
	}
	platform := infra.Status.PlatformStatus
	if platform.Type != "Azure" {
		return Cluster{}, fmt.Errorf("invalid platform: status.platformStatus.type is %q, not \"Azure\"; "+
			"on a cluster in Azure, save the output of: %s", platform.Type, command)
	}
	cluster, err := ForCloud(platform.Azure.CloudName)
	cluster.ConfigMap, cluster.Key = infra.Spec.CloudConfig.Name, infra.Spec.CloudConfig.Key
	return cluster, err
}
