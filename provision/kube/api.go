package kube

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Access is the network that clusters are reached through. The zero Access is the machine's own.
type Access struct {
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Roots, in PEM, stand in for the system's where a kubeconfig names no CA.
	Roots []byte

	secrets *provision.Redactor
}

// WithRedactor gives access for one run. Its API adds what it learns to the secrets, and keeps all of them out of its errors.
func (a Access) WithRedactor(secrets *provision.Redactor) Access {
	a.secrets = secrets
	return a
}

// Cluster says which cluster a node lives in.
type Cluster struct {
	ID string `json:"id"`
	// Apps is the domain of its default ingress, by which it is told from other clusters.
	Apps string `json:"apps"`
}

// API is one cluster's Kubernetes API. It connects on first need.
type API struct {
	access Access
	load   func(ctx context.Context, clusterID string) (Config, error)
	// advice follows the reason why it could not be reached.
	advice string
	gate   *provision.Limiter
	// secrets are the run's, and the credentials that requests have carried. An error might quote one.
	secrets *provision.Redactor

	connecting singleflight.Group
	connected  atomic.Pointer[connection]
}

type connection struct {
	*API
	config   Config
	client   dynamic.Interface
	metadata metadata.Interface
	cluster  Cluster
}

// Open makes no request. The advice says how to get a kubeconfig that works.
func (a Access) Open(config func(ctx context.Context, clusterID string) (Config, error), advice string, log *slog.Logger) *API {
	api := &API{access: a, load: config, advice: advice, secrets: cmp.Or(a.secrets, &provision.Redactor{})}
	api.gate = provision.NewLimiter("Kubernetes", log).WithRedactor(api.secrets)
	return api
}

const kubeconfigFlag = "--kubeconfig FILE"

// Ask stops a run until it is given a kubeconfig.
func Ask(reason, advice string) error {
	return &provision.ActionRequired{Reason: reason + "; " + advice, Flags: kubeconfigFlag}
}

func (a *API) connect(ctx context.Context, cluster Cluster) (*connection, error) {
	if c := a.connected.Load(); c != nil && c.cluster == cluster {
		return c, nil
	}
	c, err, _ := a.connecting.Do(cluster.ID, func() (any, error) {
		c, err := a.dial(ctx, cluster)
		if err == nil {
			a.connected.Store(c)
		}
		return c, err
	})
	return c.(*connection), err
}

func (a *API) dial(ctx context.Context, cluster Cluster) (*connection, error) {
	given, err := a.load(ctx, cluster.ID)
	if err != nil {
		return nil, err
	}
	config := rest.CopyConfig(given.rest)
	// The gate paces the requests, and a warning on standard error would tear the live view.
	config.QPS, config.WarningHandler, config.UserAgent = -1, rest.NoWarnings{}, manager
	// A private address often swallows packets, and nobody should wait a minute to learn that.
	config.Dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	if a.access.Dial != nil {
		config.Dial, config.Proxy = a.access.Dial, func(*http.Request) (*url.URL, error) { return nil, nil }
	}
	if config.CAFile == "" && len(config.CAData) == 0 && !config.Insecure {
		config.CAData = a.access.Roots
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return tap{next, a.secrets} })
	c := &connection{API: a, config: given, cluster: cluster}
	if err := c.open(config); err != nil {
		return nil, Ask("the kubeconfig cannot be used: "+err.Error(), a.advice)
	}

	// A kubeconfig's current context is whichever cluster its owner logged in to last.
	standard, err := c.controller(ctx, defaultName)
	if provision.Is(err, provision.Missing) || err == nil && standard.Status.Domain != cluster.Apps {
		return nil, &provision.Refusal{Reason: fmt.Sprintf("would go to %s, which is not the cluster whose applications are at %s", config.Host, cluster.Apps),
			Fix: "give --kubeconfig a file whose current context is that cluster"}
	}
	return c, err
}

// open makes the clients, which share their connections.
func (c *connection) open(config *rest.Config) error {
	shared, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	if c.client, err = dynamic.NewForConfigAndClient(config, shared); err != nil {
		return err
	}
	c.metadata, err = metadata.NewForConfigAndClient(config, shared)
	return err
}

// request sends one request through the gate. Its error is a Fault, or a Question if the cluster is out of reach.
func (c *connection) request(ctx context.Context, name string, send func(context.Context) error) error {
	return c.gate.Pass(ctx, name, func(ctx context.Context) error {
		var reached atomic.Bool
		var auditID string
		// The library's own log would go to standard error.
		ctx = klog.NewContext(context.WithValue(ctx, auditKey{}, &auditID), klog.Logger{})
		err := send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { reached.Store(true) }}))
		if err == nil {
			return nil
		}
		if status, answered := errors.AsType[*apierrors.StatusError](err); answered {
			return c.classify(status, auditID)
		}
		if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
			return Ask("the certificate of the cluster's API cannot be verified: "+unverified.Err.Error(), c.advice+c.howToTrust(unverified))
		}
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		if !reached.Load() {
			return Ask("the cluster's API cannot be reached from here: "+err.Error(), c.advice)
		}
		return &provision.Fault{Class: provision.Transient, Message: "no reply from the cluster's API: " + err.Error()}
	})
}

func (c *connection) classify(err *apierrors.StatusError, auditID string) error {
	status := err.Status()
	said := state.NewSecret(status.Message)
	status.Message = c.secrets.Quote(status.Message)
	if auditID != "" {
		status.Message += " (request " + auditID + ")"
	}
	fault := &provision.Fault{Class: provision.Permanent, Code: string(status.Reason), Message: fmt.Sprintf("%s: %s", status.Reason, status.Message), Said: said}
	seconds, _ := apierrors.SuggestsClientDelay(err)
	fault.RetryAfter = time.Duration(seconds) * time.Second
	switch {
	case status.Code == http.StatusTooManyRequests:
		fault.Class = provision.Throttled
	case apierrors.IsUnexpectedServerError(err):
		// It may be a proxy's page, so not even a 404 says anything of the resource.
		fault.Class, fault.Message = provision.Transient, fmt.Sprintf("the cluster's address answered %d, without a readable reply", status.Code)
	case status.Code == http.StatusUnauthorized:
		return Ask("the cluster's API refuses the kubeconfig: "+status.Message, "log in again, as a member of cluster-admins")
	case status.Code == http.StatusForbidden:
		return Ask("the cluster's API refuses the kubeconfig: "+status.Message,
			"log in as a member of cluster-admins, since dedicated-admins cannot change IngressControllers")
	case status.Code >= http.StatusInternalServerError:
		fault.Class = provision.Transient
	case status.Reason == metav1.StatusReasonNotFound:
		fault.Class = provision.Missing
	case status.Code == http.StatusConflict:
		fault.Class = provision.Conflict
	}
	return fault
}
