package azure

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Client talks to any subscription of one cloud. Every error from a request is a provision.Fault.
type Client struct {
	Access
	tokens *tokens
	// plain is for signing in, and options for the SDK's ARM clients.
	plain      azcore.ClientOptions
	options    arm.ClientOptions
	arm, graph runtime.Pipeline

	armLimiter, graphLimiter, vaultLimiter *provision.Limiter

	// secrets has the run's secrets and those that requests have carried, because an error might quote them.
	secrets *provision.Redactor
}

// Connect returns a client. It sends no request.
func (a Access) Connect(log *slog.Logger) (*Client, error) {
	c := &Client{Access: a, armLimiter: provision.NewLimiter("Azure", log), graphLimiter: provision.NewLimiter("Microsoft Graph", log)}
	c.vaultLimiter = provision.NewLimiter("Key Vault", log)
	c.plain = azcore.ClientOptions{
		Cloud: cloud.Configuration{ActiveDirectoryAuthorityHost: a.Login, Services: map[cloud.ServiceName]cloud.ServiceConfiguration{
			cloud.ResourceManager: {Endpoint: a.ARM, Audience: a.audience}}},
		// The SDK would retry any request, even a create. The engine observes the resource before it retries.
		Retry: policy.RetryOptions{MaxRetries: -1},
	}
	if a.transport != nil {
		c.plain.Transport = &http.Client{Transport: a.transport}
	}
	source, err := a.signIn(c.plain)
	if err != nil {
		return nil, &provision.Fault{Class: provision.SignIn, Message: err.Error()}
	}
	c.tokens = c.newTokens(source, a.howToSignIn())
	return c.WithRedactor(&provision.Redactor{})
}

// WithRedactor returns a client for one run, which shares the sign-in. The client adds the secrets that it sends to the redactor, and
// redacts all of them from its errors.
func (c *Client) WithRedactor(secrets *provision.Redactor) (*Client, error) {
	c = new(*c)
	c.tokens = new(*c.tokens)
	c.secrets, c.tokens.secrets = secrets, secrets
	c.send(c.secret)
	c.options = arm.ClientOptions{ClientOptions: c.guarded("Azure", c.ARM, c.armLimiter), DisableRPRegistration: true}
	generic, err := arm.NewClient("shiftwiz", "v1.0.0", c.tokens, &c.options)
	if err != nil {
		return nil, err
	}
	bearer := runtime.NewBearerTokenPolicy(c.tokens, []string{c.Graph + "/.default"}, nil)
	c.arm = generic.Pipeline()
	c.graph = runtime.NewPipeline("shiftwiz", "v1.0.0", runtime.PipelineOptions{PerRetry: []policy.Policy{bearer}},
		new(c.guarded("Microsoft Graph", c.Graph, c.graphLimiter)))
	return c, nil
}

func (a Access) howToSignIn() string {
	login := "`az login`"
	if a.cli != "AzureCloud" {
		login = "`az cloud set --name " + a.cli + "` and " + login
	}
	advice := "; sign in with " + login + ", or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET"
	if ignored := a.ignoredVariables(); ignored != "" {
		advice += "; " + ignored
	}
	return advice
}

func (c *Client) guarded(service, endpoint string, limiter *provision.Limiter) azcore.ClientOptions {
	options := c.plain
	options.PerCallPolicies = []policy.Policy{guard{c, service, endpoint, limiter.WithRedactor(c.secrets)}}
	return options
}

// guard passes a service's requests through its limiter, and converts their failures to Faults.
type guard struct {
	*Client
	service, endpoint string
	limiter           *provision.Limiter
}

func (g guard) Do(request *policy.Request) (*http.Response, error) {
	raw := request.Raw()
	// Links come from replies and from the journal, and a token must never be sent to another host.
	if own, err := url.Parse(g.endpoint); err != nil || !strings.EqualFold(own.Hostname(), raw.URL.Hostname()) {
		return nil, &provision.Fault{Class: provision.Permanent, Message: g.service + " pointed to another host, " + raw.URL.Host}
	}
	return provision.ShareHTTP(g.limiter, raw, func() (*http.Response, error) { return g.pass(request) })
}

func (g guard) pass(request *policy.Request) (response *http.Response, err error) {
	raw := request.Raw()
	err = g.limiter.Pass(raw.Context(), raw.Method+" "+raw.URL.Path, func(ctx context.Context) error {
		response, err = request.WithContext(ctx).Next() //nolint:bodyclose // The pipeline has read and closed it.
		return g.classify(raw, response, err)
	})
	if fault, ok := errors.AsType[*provision.Fault](err); ok {
		fault.Denied = denialOf(raw, fault)
		fault.Message += advice(g.Client, raw, fault)
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

// send returns a secret's text for a request body, and has it redacted from errors.
func (c *Client) send(secret state.Secret) *string {
	c.secrets.Conceal(secret.Reveal())
	return new(secret.Reveal())
}

// sdk creates one of the SDK's clients for the subscription that contains the id.
func sdk[C any](c *Client, id ID, open func(string, azcore.TokenCredential, *arm.ClientOptions) (*C, error)) *C {
	client, err := open(id.subscription(), c.tokens, &c.options)
	if err != nil {
		// Connect has already created a client from the same options.
		panic(err)
	}
	return client
}
