// Package ocm holds the kinds and look-ups that OpenShift Cluster Manager serves, on
// ocm-sdk-go. Of the project it imports only the engine, and state's type for secrets.
package ocm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"time"

	sdk "github.com/openshift-online/ocm-sdk-go"
	amv1 "github.com/openshift-online/ocm-sdk-go/accountsmgmt/v1"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	"github.com/openshift-online/ocm-sdk-go/logging"
	"golang.org/x/sync/semaphore"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Client talks to OCM. Its errors are *provision.Fault, and it never retries:
// the SDK would repeat a POST, and no create here takes an idempotency key.
type Client struct {
	clusters  *cmv1.Client
	accounts  *amv1.Client
	transport *transport
	vault     *vault
	product   Product
}

// Product is what a client's look-ups are for.
type Product string

// The products. Journals hold these values.
const (
	HCP     Product = ""
	Classic Product = "rosa-classic"
	// Dedicated runs in Red Hat's AWS account, and DedicatedCCS in the user's.
	Dedicated    Product = "osd"
	DedicatedCCS Product = "osd-ccs"
)

func (p Product) rosa() bool { return p == HCP || p == Classic }

// For gives a client for another product, which shares the sign-in.
func (c *Client) For(product Product) *Client {
	other := *c
	other.product = product
	return &other
}

// Connect makes a client for HCP. It sends nothing yet.
func (a Access) Connect(log *slog.Logger) *Client {
	t := &transport{gate: provision.NewLimiter("ocm", log), renewing: semaphore.NewWeighted(1), credentials: slices.Clone(a.Tokens),
		howToSignIn: a.howToSignIn()}
	if a.ClientSecret != "" {
		// The second is what a Basic header encodes.
		t.credentials = append(t.credentials, a.ClientSecret, a.ClientID+":"+a.ClientSecret)
	}
	t.connection, t.unusable = a.connection()
	return (&Client{transport: t}).WithRedactor(&provision.Redactor{})
}

// WithRedactor gives a client for one run, which shares the sign-in. It adds what it learns to the secrets, and keeps all of them out of its errors.
func (c *Client) WithRedactor(secrets *provision.Redactor) *Client {
	t := *c.transport
	t.gate, t.vault = t.gate.WithRedactor(secrets), &vault{Redactor: secrets, texts: map[Mark]state.Secret{}}
	secrets.Conceal(t.credentials...)
	return &Client{clusters: cmv1.NewClient(&t, "/api/clusters_mgmt/v1"), accounts: amv1.NewClient(&t, "/api/accounts_mgmt/v1"),
		transport: &t, vault: t.vault, product: c.product}
}

func (a Access) connection() (*sdk.Connection, error) {
	if a.unusable != nil {
		return nil, a.unusable
	}
	if len(a.Tokens) == 0 && a.ClientSecret == "" {
		return nil, errors.New("no OCM credentials were found")
	}
	// The SDK's logger would print bodies, and would draw over the screen.
	silent, err := logging.NewStdLoggerBuilder().Streams(io.Discard, io.Discard).Build()
	if err != nil {
		return nil, err
	}
	connection := sdk.NewConnectionBuilder().Logger(silent).Agent("shiftwiz").RetryLimit(0).
		URL(a.URL).TokenURL(a.TokenURL).Tokens(a.Tokens...).
		Client(cmp.Or(a.ClientID, a.defaultClient, sdk.DefaultClientID), a.ClientSecret)
	if a.Transport != nil {
		connection.TransportWrapper(func(http.RoundTripper) http.RoundTripper { return a.Transport })
	}
	return connection.Build()
}

// transport judges every reply before the SDK's generated code does, which takes an
// error status with an empty body for success.
type transport struct {
	connection *sdk.Connection
	unusable   error
	gate       *provision.Limiter
	vault      *vault
	// credentials are those that the sign-in began with.
	credentials []string
	howToSignIn string
	// renewing admits one request at a time to the SDK's own lock, which heeds no deadline.
	renewing *semaphore.Weighted
}

// renew gets a token a little sooner than the SDK would, so that no request has to.
func (t *transport) renew(ctx context.Context) error {
	if err := t.renewing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.renewing.Release(1)
	access, refresh, err := t.connection.TokensContext(ctx, 90*time.Second)
	t.vault.Conceal(access, refresh)
	return err
}

func (t *transport) RoundTrip(request *http.Request) (response *http.Response, err error) {
	if t.unusable != nil {
		return nil, t.signInFault(t.vault.Redact(t.unusable.Error()))
	}
	err = t.gate.Pass(request.Context(), request.Method+" "+request.URL.Path, func(ctx context.Context) error {
		var body []byte
		if err = t.renew(ctx); err == nil {
			response, err = t.connection.RoundTrip(request.WithContext(ctx)) //nolint:bodyclose // It is closed below.
		}
		if response != nil {
			// Read now, since the request's deadline ends with this function.
			var readErr error
			body, readErr = io.ReadAll(response.Body)
			err = cmp.Or(err, readErr, response.Body.Close())
			response.Body = io.NopCloser(bytes.NewReader(body))
		}
		if fault := t.classify(response, body, err); fault != nil {
			return withGates(fault, body)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (c *Client) cluster(id string) *cmv1.ClusterClient { return c.clusters.Clusters().Cluster(id) }
