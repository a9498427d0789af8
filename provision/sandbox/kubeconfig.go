package sandbox

import (
	"errors"
	"fmt"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
)

// Kubeconfig returns a kubeconfig for use inside the network of the ready cluster with this name. Only a Connection's Dial
// can reach its server.
func (s *Sandbox) Kubeconfig(cluster string) ([]byte, error) { return s.kubeconfigAs(cluster, false) }

// DedicatedAdminKubeconfig is Kubeconfig for a member of dedicated-admins.
func (s *Sandbox) DedicatedAdminKubeconfig(cluster string) ([]byte, error) {
	return s.kubeconfigAs(cluster, true)
}

func (s *Sandbox) kubeconfigAs(cluster string, dedicatedAdmin bool) ([]byte, error) {
	var config []byte
	var refusal error
	err := s.store.Locked(func() error {
		return s.transact(false, func(w *world, _ clock.Clock) outcome {
			config, refusal = s.kubeconfig(w, cluster, dedicatedAdmin)
			return untouched
		})
	})
	return config, errors.Join(err, refusal)
}

func (s *Sandbox) kubeconfig(w *world, name string, dedicatedAdmin bool) ([]byte, error) {
	id, ready, err := w.named(name)
	if err != nil {
		return nil, err
	}
	if !ready {
		return nil, fmt.Errorf("the sandbox's cluster %q is not ready, so it has no Kubernetes API", name)
	}
	return w.Kube.InsideKubeconfig(id, s.trust.clusters, dedicatedAdmin)
}
