// Package aws contains the resource kinds and lookups for AWS, built on aws-sdk-go-v2. From this project it imports only
// the engine and state.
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
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Access contains the endpoint and credentials for AWS.
type Access struct {
	config   aws.Config
	redactor *provision.Redactor
	// limiters are shared by every client that is made from this sign-in.
	limiters *provision.Limiters
	// regional is set if the credentials come from STS and the configuration has no region in which to call STS.
	regional func(region string) aws.CredentialsProvider
}

// Static uses a fixed endpoint and access key. It reads nothing from the environment.
func Static(endpoint, keyID, secret string, transport http.RoundTripper) Access {
	return Access{limiters: &provision.Limiters{}, config: aws.Config{
		BaseEndpoint: &endpoint,
		Credentials:  credentials.NewStaticCredentialsProvider(keyID, secret, ""),
		HTTPClient:   &http.Client{Transport: transport},
	}}
}

// WithRedactor returns the access for one run. Its clients add new secrets to the redactor, and redact their errors with it.
func (a Access) WithRedactor(secrets *provision.Redactor) Access {
	a.redactor = secrets
	return a
}

// Region returns the configured default region, or "".
func (a Access) Region() string { return a.config.Region }

// Endpoint returns the custom endpoint, or "" for AWS itself.
func (a Access) Endpoint() string { return aws.ToString(a.config.BaseEndpoint) }

// Client calls AWS in one region, and returns errors of type *provision.Fault. It leaves retries to the engine, because
// repeating a create can produce a duplicate.
type Client struct {
	region  string
	sts     *sts.Client
	iam     *iam.Client
	ec2     *ec2.Client
	kms     *kms.Client
	s3      *s3.Client
	secrets *secretsmanager.Client
	quotas  *servicequotas.Client
	pricing *pricing.Client
	// redactor knows the run's secrets and those sent in requests. An error message might quote any of them.
	redactor *provision.Redactor
}

// In returns a client for the region.
func (a Access) In(region string, log *slog.Logger) *Client {
	cfg := a.config.Copy()
	cfg.Region = cmp.Or(region, cfg.Region, "us-east-1")
	cfg.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	cfg.Logger = logging.Nop{}
	redactor := cmp.Or(a.redactor, &provision.Redactor{})
	source := a.config.Credentials
	if a.regional != nil {
		source = a.regional(cfg.Region)
	}
	cfg.Credentials = aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		found, err := source.Retrieve(ctx)
		if err != nil {
			return found, credentialsFault(err)
		}
		// The secret key is only used for signing, and is never sent.
		redactor.Conceal(found.SessionToken)
		return found, nil
	})
	configFor := func(service string) aws.Config {
		c := cfg.Copy()
		scope := cfg.Region
		if service == "iam" {
			// IAM is global, so the requests of all regions count against one limit.
			scope = ""
		}
		limiter := a.limiters.For(service, scope, log).WithRedactor(redactor)
		c.APIOptions = append(slices.Clone(c.APIOptions), shareReads(limiter), limitAndClassify(limiter, redactor), rejectProxyReplies)
		return c
	}
	return &Client{
		region:   cfg.Region,
		redactor: redactor,
		sts:      sts.NewFromConfig(configFor("sts")),
		iam:      iam.NewFromConfig(configFor("iam")),
		ec2:      ec2.NewFromConfig(configFor("ec2")),
		kms:      kms.NewFromConfig(configFor("kms")),
		// A custom endpoint does not have a host name for each bucket.
		s3:      s3.NewFromConfig(configFor("s3"), func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil }),
		secrets: secretsmanager.NewFromConfig(configFor("secretsmanager")),
		quotas:  servicequotas.NewFromConfig(configFor("servicequotas")),
		pricing: pricing.NewFromConfig(configFor("pricing")),
	}
}

// limitAndClassify sends every operation through the limiter, and converts its error to a Fault.
func limitAndClassify(limiter *provision.Limiter, secrets *provision.Redactor) func(*middleware.Stack) error {
	step := middleware.InitializeMiddlewareFunc("limitAndClassify", func(ctx context.Context, in middleware.InitializeInput,
		next middleware.InitializeHandler,
	) (out middleware.InitializeOutput, metadata middleware.Metadata, err error) {
		err = limiter.Pass(ctx, awsmiddleware.GetOperationName(ctx), func(ctx context.Context) error {
			out, metadata, err = next.HandleInitialize(ctx, in)
			return noteDenial(ctx, classify(err, secrets.Quote))
		})
		return out, metadata, err
	})
	return func(stack *middleware.Stack) error { return stack.Initialize.Add(step, middleware.After) }
}

// collect returns the items of all pages of an SDK paginator.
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

// Command returns an AWS CLI command line for the client's region, as in Command("ec2 delete-vpc", "--vpc-id", id).
func (c *Client) Command(operation string, arguments ...string) string {
	return strings.Join(append([]string{"aws", operation, "--region", c.region}, arguments...), " ")
}
