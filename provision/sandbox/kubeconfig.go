package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
)

// Kubeconfig returns what someone inside the network of the ready cluster with
// this name would have. Only a Connection's Dial can reach its server.
func (s *Sandbox) Kubeconfig(cluster string) ([]byte, error) {
	var config []byte
	var refusal error
	err := s.store.Locked(func() error {
		return s.transact(func(w *world, _ clock.Clock) outcome {
			config, refusal = s.kubeconfig(w, cluster)
			return untouched
		})
	})
	return config, errors.Join(err, refusal)
}

func (s *Sandbox) kubeconfig(w *world, name string) ([]byte, error) {
	ready := w.Azure.Named(name)
	maps.Copy(ready, w.OCM.Named(name))
	switch ids := slices.Collect(maps.Keys(ready)); {
	case len(ids) == 0:
		return nil, fmt.Errorf("the sandbox has no cluster named %q; see what it has with: shiftwiz sandbox inventory", name)
	case len(ids) > 1:
		return nil, fmt.Errorf("the sandbox has %d clusters named %q, so the name is ambiguous", len(ids), name)
	case !ready[ids[0]]:
		return nil, fmt.Errorf("the sandbox's cluster %q is not ready, so it has no Kubernetes API", name)
	default:
		return w.Kube.InsideKubeconfig(ids[0], s.trust.clusters)
	}
}
