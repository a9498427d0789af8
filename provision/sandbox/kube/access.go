package kube

import (
	"fmt"
	"net"
	"os"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/pki"
)

// A host name with this suffix simulates access from inside a cluster's network.
const (
	insideSuffix = ".cluster.sandbox.invalid"
	insidePort   = "6443"
)

// MayServe reports whether a host name has the shape of a cluster's API.
func MayServe(host string) bool {
	return strings.HasPrefix(host, "api.") || strings.HasSuffix(host, insideSuffix)
}

// at finds the serving cluster that has a host name. If several clusters share a custom domain, it returns the one that DNS points to.
func (f *Fleet) at(host string) (found *cluster, inside bool) {
	for id, k := range f.Clusters {
		switch {
		case !k.Site.Serving:
		case host == id+insideSuffix:
			return k, true
		case host == k.Site.APIHost && (found == nil || !k.Site.Unresolved && !k.Site.Private):
			found = k
		}
	}
	return found, false
}

// Reach returns the error that dialling the address of a real cluster would return, if any.
func (f *Fleet) Reach(host, port string) error {
	k, inside := f.at(host)
	switch {
	case k == nil:
		return &net.DNSError{Name: host, Err: "no such host: it is not part of the sandbox", IsNotFound: true}
	case inside && port == insidePort:
		return nil
	case !inside && k.Site.Unresolved:
		return &net.DNSError{Name: host, Err: "no such host", IsNotFound: true}
	case inside || k.Site.Private || port != k.Site.APIPort:
		return os.ErrDeadlineExceeded
	}
	return nil
}

// SelfSigned reports whether a host's certificate is from the clusters' own
// authority, and not from a public one.
func (f *Fleet) SelfSigned(host string) bool {
	k, inside := f.at(host)
	return k != nil && (inside || k.Site.SelfSigned)
}

type endpoint struct {
	Server    string `json:"server"`
	Authority []byte `json:"certificate-authority-data,omitempty"`
}

type credential struct {
	Token       string `json:"token,omitempty"`
	Certificate []byte `json:"client-certificate-data,omitempty"`
	Key         []byte `json:"client-key-data,omitempty"`
}

// dedicatedAdminToken returns the token of a member of dedicated-admins, who can read IngressControllers but cannot change
// them or read secrets.
func (k *cluster) dedicatedAdminToken() string { return k.Token + "-dedicated" }

// InsideKubeconfig returns a kubeconfig for use inside a cluster's network, for a cluster administrator or a member of dedicated-admins.
func (f *Fleet) InsideKubeconfig(id string, authority *pki.Authority, dedicatedAdmin bool) ([]byte, error) {
	k := f.Clusters[id]
	if k == nil || !k.Site.Serving {
		return nil, fmt.Errorf("cluster %s has no Kubernetes API", id)
	}
	user := credential{Token: k.Token}
	if dedicatedAdmin {
		user.Token = k.dedicatedAdminToken()
	}
	return kubeconfig(k.Site.Name, endpoint{"https://" + net.JoinHostPort(id+insideSuffix, insidePort), authority.PEM()}, user)
}

// AdminKubeconfig returns a kubeconfig with the cluster's own address, a client certificate and no CA data.
func AdminKubeconfig(site Site, authority *pki.Authority) ([]byte, error) {
	certificate, key, err := authority.Client(site.ID)
	if err != nil {
		return nil, fmt.Errorf("issuing a client certificate: %w", err)
	}
	server := endpoint{Server: "https://" + net.JoinHostPort(site.APIHost, site.APIPort)}
	return kubeconfig(site.Name, server, credential{Certificate: certificate, Key: key})
}

func kubeconfig(name string, server endpoint, user credential) ([]byte, error) {
	type entry struct {
		Name    string            `json:"name"`
		Cluster *endpoint         `json:"cluster,omitempty"`
		User    *credential       `json:"user,omitempty"`
		Context map[string]string `json:"context,omitempty"`
	}
	return yaml.Marshal(struct {
		typeMeta
		Clusters []entry `json:"clusters"`
		Users    []entry `json:"users"`
		Contexts []entry `json:"contexts"`
		Current  string  `json:"current-context"`
	}{
		typeMeta{"v1", "Config"}, []entry{{Name: name, Cluster: &server}}, []entry{{Name: "admin", User: &user}},
		[]entry{{Name: "admin", Context: map[string]string{"cluster": name, "user": "admin"}}}, "admin",
	})
}
