package kube

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Rollout is part of a controller's output.
type Rollout struct {
	// Awaited is set from the run's own write until the router runs with the change. Other rollouts, such as an upgrade's, block nothing.
	Awaited bool `json:"awaitsRollout,omitzero"`
}

// whyNotReady says why a controller's router is not running with its current spec, or returns "" if it is. An address proves nothing,
// because the Service gets one without any pod. Neither does Available, which old pods keep true.
func (c *connection) whyNotReady(live controller) string {
	rollingOut := meta.FindStatusCondition(live.Status.Conditions, "DeploymentRollingOut")
	switch available := meta.FindStatusCondition(live.Status.Conditions, "Available"); {
	case live.Status.ObservedGeneration < live.Generation, available == nil:
		return "waiting for the ingress operator"
	case available.Status != metav1.ConditionTrue:
		return "waiting for its router: " + strings.TrimSpace(c.secrets.Quote(available.Message))
	case rollingOut != nil && rollingOut.Status != metav1.ConditionFalse:
		return "waiting for its router: " + strings.TrimSpace(c.secrets.Quote(rollingOut.Message))
	default:
		return ""
	}
}

// awaitRouter returns the status of a controller that has the wanted spec, and clears the rollout when it has finished. A passive
// observation, which is not followed by a write, does not wait.
func (c *connection) awaitRouter(ctx context.Context, live controller, rollout *Rollout, passive bool) (provision.Status, string, error) {
	detail := c.whyNotReady(live)
	if detail == "" || passive {
		rollout.Awaited = false
		return provision.Ready, "", nil
	}
	err := c.needSecret(ctx, live.Spec.Certificate.Name)
	if !rollout.Awaited {
		return provision.Ready, "", err
	}
	return provision.Pending, detail, err
}

// beforeWrite checks the prerequisites of the settings. An adoption writes nothing, so it has none.
func (c *connection) beforeWrite(ctx context.Context, settings Settings, adopting bool) error {
	if adopting {
		return nil
	}
	return c.needSecret(ctx, settings.CertificateSecret)
}

// needSecret blocks a profile until its certificate exists, because router pods mount the secret and cannot start without it. A new
// cluster never has the secret, so this is an ActionRequired and not a Refusal. The request reads only metadata, not the key.
func (c *connection) needSecret(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	err := c.request(ctx, "get Secret "+name, func(ctx context.Context) error {
		secrets := c.metadata.Resource(schema.GroupVersionResource{Version: "v1", Resource: "secrets"}).Namespace(routerNamespace)
		_, err := secrets.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsForbidden(err) {
			// A user who manages controllers may not be allowed to read secrets. The rollout then shows a missing secret.
			return nil
		}
		return err
	})
	if !provision.Is(err, provision.Missing) {
		return err
	}
	action := &provision.ActionRequired{Reason: fmt.Sprintf("the secret %[1]s is not in the namespace %[2]s, "+
		"and the router cannot start without it; create it with `oc create secret tls %[1]s -n %[2]s --cert tls.crt --key tls.key`",
		name, routerNamespace)}
	if c.config.given {
		action.Flags = kubeconfigFlag
	}
	return action
}
