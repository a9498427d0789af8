// Package kube holds the resource kinds that live inside a cluster, on client-go.
// It imports the engine and state, and no flow or UI.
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
	// cluster is the name of the context's entry.
	cluster string
	// given says that it is the user's own file.
	given bool
}

// errUnreadable stands in for the parser's own error, which may quote a credential.
var errUnreadable = errors.New("it is not a kubeconfig")

// Load reads the user's file, and no other: neither $KUBECONFIG nor a pod's own account is tried.
// The check refuses YAML whose parsing would take too much memory.
func Load(path string, check func(text []byte) error) (Config, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, textfile.ErrTooLarge) {
		return Config{}, fmt.Errorf("%w, so cut it to one cluster with `oc config view --minify --flatten`", err)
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
	// The files that it names are relative to it.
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

// Parse reads a kubeconfig that a service handed out.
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

// Verifies reports whether the server has to prove who it is.
func (c Config) Verifies() bool {
	return !c.rest.Insecure && !strings.HasPrefix(c.rest.Host, "http://")
}
