// Package aws holds the kinds and look-ups that AWS serves, on aws-sdk-go-v2.
// Of the project it imports only the engine, and state's type for secrets.
package aws

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Access is where AWS is, and how to sign in to it.
type Access struct {
	config aws.Config
	hidden *provision.Redactor
	// regional is set if the credentials come from STS, and the configuration names no region to ask it in.
	regional func(region string) aws.CredentialsProvider
}

// Static is access to one endpoint with one key. It reads nothing from the environment.
func Static(endpoint, keyID, secret string, transport http.RoundTripper) Access {
	return Access{config: aws.Config{
		BaseEndpoint: &endpoint,
		Credentials:  credentials.NewStaticCredentialsProvider(keyID, secret, ""),
		HTTPClient:   &http.Client{Transport: transport},
	}}
}

// WithRedactor gives access for one run. Its clients add what they learn to the secrets, and keep all of them out of their errors.
func (a Access) WithRedactor(secrets *provision.Redactor) Access {
	a.hidden = secrets
	return a
}

// Region is the one that the configuration prefers, or empty.
func (a Access) Region() string { return a.config.Region }

// Endpoint is empty for AWS itself.
func (a Access) Endpoint() string { return aws.ToString(a.config.BaseEndpoint) }

// Client talks to one region. Its errors are *provision.Fault, and it never retries:
// a create that is sent twice can make a twin, so the engine decides.
type Client struct {
	region  string
	sts     *sts.Client
	iam     *iam.Client
	ec2     *ec2.Client
	kms     *kms.Client
	s3      *s3.Client
	secrets *secretsmanager.Client
	quotas  *servicequotas.Client
	// hidden are the run's secrets, and those that requests have carried. An error might quote one.
	hidden *provision.Redactor
}

// In makes the client of a region.
func (a Access) In(region string, log *slog.Logger) *Client {
	cfg := a.config.Copy()
	cfg.Region = cmp.Or(region, cfg.Region, "us-east-1")
	cfg.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	cfg.Logger = logging.Nop{}
	hidden := cmp.Or(a.hidden, &provision.Redactor{})
	source := a.config.Credentials
	if a.regional != nil {
		source = a.regional(cfg.Region)
	}
	cfg.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		found, err := source.Retrieve(ctx)
		if err != nil {
			return found, credentialsFault(err)
		}
		// The secret key only signs, and is never sent.
		hidden.Conceal(found.SessionToken)
		return found, nil
	})
	gated := func(service string) aws.Config {
		c := cfg.Copy()
		limiter := provision.NewLimiter(service, log).WithRedactor(hidden)
		c.APIOptions = append(slices.Clone(c.APIOptions), through(limiter, hidden), refuseStrangers)
		return c
	}
	return &Client{
		region: cfg.Region,
		hidden: hidden,
		sts:    sts.NewFromConfig(gated("sts")),
		iam:    iam.NewFromConfig(gated("iam")),
		ec2:    ec2.NewFromConfig(gated("ec2")),
		kms:    kms.NewFromConfig(gated("kms")),
		// A custom endpoint has no host name for each bucket.
		s3:      s3.NewFromConfig(gated("s3"), func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil }),
		secrets: secretsmanager.NewFromConfig(gated("secretsmanager")),
		quotas:  servicequotas.NewFromConfig(gated("servicequotas")),
	}
}

// through sends every operation through the gate, and turns its error into a Fault.
func through(gate *provision.Limiter, secrets *provision.Redactor) func(*middleware.Stack) error {
	step := middleware.InitializeMiddlewareFunc("gate", func(ctx context.Context, in middleware.InitializeInput,
		next middleware.InitializeHandler,
	) (out middleware.InitializeOutput, metadata middleware.Metadata, err error) {
		err = gate.Pass(ctx, awsmiddleware.GetOperationName(ctx), func(ctx context.Context) error {
			out, metadata, err = next.HandleInitialize(ctx, in)
			return classify(err, secrets.Quote)
		})
		return out, metadata, err
	})
	return func(stack *middleware.Stack) error { return stack.Initialize.Add(step, middleware.After) }
}

// collect gathers the items of every page of an SDK paginator.
func collect[Page, Options, Item any](ctx context.Context, pages interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (*Page, error)
}, items func(*Page) []Item,
) ([]Item, error) {
	var all []Item
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Command is a line for the AWS CLI that acts in the client's region, such as Command("ec2 delete-vpc", "--vpc-id", id).
func (c *Client) Command(operation string, arguments ...string) string {
	return strings.Join(append([]string{"aws", operation, "--region", c.region}, arguments...), " ")
}
