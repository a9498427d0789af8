// Package kube implements the resource kinds that live inside a cluster, with client-go. It imports the engine and state, and no flow or
// UI.
package kube

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/shiftwiz/shiftwiz/provision/textfile"
	"github.com/shiftwiz/shiftwiz/state"
)

// Config is the current context of a kubeconfig.
type Config struct {
	rest *rest.Config
	// cluster is the name of the context's cluster entry.
	cluster string
	// given means that the kubeconfig is the user's own file.
	given bool
}

// errUnreadable replaces the parser's own error, which may quote a credential.
var errUnreadable = errors.New("it is not a kubeconfig")

// Load reads only the user's file: it tries neither $KUBECONFIG nor a pod's service account. The check function rejects YAML that would
// need too much memory to parse.
func Load(path string, check func(text []byte) error) (Config, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, textfile.ErrTooLarge) {
		return Config{}, fmt.Errorf("%w, so reduce it to one cluster with `oc config view --minify --flatten`", err)
	} else if err != nil {
		return Config{}, err
	}
	if check(text) != nil {
		return Config{}, fmt.Errorf("%s: %w", path, errUnreadable)
	}
	file, err := clientcmd.Load(text)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, errUnreadable)
	}
	// Paths in a kubeconfig are relative to the kubeconfig.
	for _, cluster := range file.Clusters {
		cluster.LocationOfOrigin = path
	}
	for _, user := range file.AuthInfos {
		user.LocationOfOrigin = path
	}
	if err := clientcmd.ResolveLocalPaths(file); err != nil {
		return Config{}, err
	}
	config, err := current(file)
	if err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	config.given = true
	return config, nil
}

// Parse reads a kubeconfig that a service has provided.
func Parse(text state.Secret) (Config, error) {
	file, err := clientcmd.Load([]byte(text.Reveal()))
	if err != nil {
		return Config{}, fmt.Errorf("read the cluster's own kubeconfig: %w", errUnreadable)
	}
	return current(file)
}

func current(file *api.Config) (Config, error) {
	if file.Contexts[file.CurrentContext] == nil {
		return Config{}, errors.New("it has no current context")
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, "", &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	return Config{rest: config, cluster: file.Contexts[file.CurrentContext].Cluster}, err
}

// Verifies reports whether the server's certificate is verified.
func (c Config) Verifies() bool {
	return !c.rest.Insecure && !strings.HasPrefix(c.rest.Host, "http://")
}
