// Package kube holds the resource kinds that live inside a cluster, on client-go.
// It imports the engine and state, and no flow or UI.
package kube

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/shiftwiz/shiftwiz/state"
)

// Config is the current context of a kubeconfig.
type Config struct {
	rest *rest.Config
}

// errUnreadable stands in for the parser's own error, which may quote a credential.
var errUnreadable = errors.New("it is not a kubeconfig")

// Load reads the user's file, and no other: neither $KUBECONFIG nor a pod's own account is tried.
func Load(path string) (Config, error) {
	text, err := readFile(path)
	if err != nil {
		return Config{}, err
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
	return config, nil
}

func readFile(path string) ([]byte, error) {
	const most = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	text, err := io.ReadAll(io.LimitReader(file, most+1))
	if len(text) > most {
		return nil, fmt.Errorf("%s is larger than 1 MiB, so cut it to one cluster with `oc config view --minify --flatten`", path)
	}
	return text, err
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
	return Config{config}, err
}

// Verifies reports whether the server has to prove who it is.
func (c Config) Verifies() bool {
	return !c.rest.Insecure && !strings.HasPrefix(c.rest.Host, "http://")
}
