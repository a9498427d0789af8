package kube

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const rolloutTime = 90 * time.Second

// preparedSecrets exist in every cluster, because a user cannot point oc at the sandbox to create a secret.
var preparedSecrets = []string{"default-tls", "internal-tls"}

// pods is the part of a controller's spec that determines its router's Deployment.
type pods struct {
	Replicas    *int            `json:"replicas"`
	Routes      json.RawMessage `json:"routeSelector"`
	Namespaces  json.RawMessage `json:"namespaceSelector"`
	Certificate struct {
		Name string `json:"name"`
	} `json:"defaultCertificate"`
}

// router is a controller's Deployment. The zero router is running.
type router struct {
	// Template is the configuration of the newest pods. Since is the start of a rollout in progress, or zero.
	Template string
	Since    time.Time `json:",omitzero"`
	// NoPods is set until the first rollout ends. During a later one, the old pods keep the router available.
	NoPods bool `json:",omitzero"`
}

func (r *router) deploy(wanted pods, first bool, at time.Time) {
	if template := string(encode(wanted)); template != r.Template {
		r.NoPods = r.NoPods || first && r.Template == ""
		r.Template, r.Since = template, at
	}
}

func (r *router) finish() { r.Since, r.NoPods = time.Time{}, false }

// rolledOut reports whether a rollout is ready to end. The pods mount the certificate, and cannot start without it.
func (k *cluster) rolledOut(c *controller, now clock.Clock) bool {
	if c.Router.Since.IsZero() || !now.Passed(c.Router.Since, rolloutTime) {
		return false
	}
	secret := c.declared().Spec.Certificate.Name
	return secret == "" || k.hasSecret(secret)
}

func (k *cluster) hasSecret(name string) bool {
	return slices.Contains(preparedSecrets, name) || slices.Contains(k.Secrets, name)
}

// secret has no data: the sandbox keeps only the name.
type secret struct {
	typeMeta
	Metadata objectMeta `json:"metadata"`
}

func getSecret(c *call) (wire.Reply, error) {
	if !c.cluster.hasSecret(c.name) {
		return wire.Reply{}, refuse(http.StatusNotFound, "NotFound", "secrets %q not found", c.name)
	}
	return jsonReply(http.StatusOK, secret{typeMeta{"v1", "Secret"}, c.cluster.secretMeta(c.name)}), nil
}

func (k *cluster) secretMeta(name string) objectMeta {
	return objectMeta{Name: name, Namespace: routerNamespace, Created: k.Installed.Truncate(time.Second)}
}

func createSecret(c *call) (wire.Reply, error) {
	var in secret
	switch err := json.Unmarshal(c.body, &in); {
	case err != nil || in.Metadata.Name == "":
		return wire.Reply{}, badRequest("the body is not a Secret with a name")
	case c.cluster.hasSecret(in.Metadata.Name):
		return wire.Reply{}, refuse(http.StatusConflict, "AlreadyExists", "secrets %q already exists", in.Metadata.Name)
	case !c.dryRun:
		c.cluster.Secrets = append(c.cluster.Secrets, in.Metadata.Name)
	}
	return jsonReply(http.StatusCreated, secret{in.typeMeta, c.cluster.secretMeta(in.Metadata.Name)}), nil
}
