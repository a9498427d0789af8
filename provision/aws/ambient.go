package aws

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"

	"github.com/shiftwiz/shiftwiz/provision"
)

// SignIn is Ambient or Unattended.
type SignIn func(context.Context, ...func(*config.LoadOptions) error) Access

// Ambient uses the SDK's default credential chain: environment variables, profiles, SSO and instance roles.
func Ambient(ctx context.Context, options ...func(*config.LoadOptions) error) Access {
	return ambient(ctx, loadConfig, options)
}

type configLoader func(context.Context, []func(*config.LoadOptions) error) aws.Config

func ambient(ctx context.Context, load configLoader, options []func(*config.LoadOptions) error) Access {
	access := Access{config: load(ctx, options), limiters: &provision.Limiters{}}
	source := access.config.Credentials
	fromSTS := aws.IsCredentialsProvider(source, &stscreds.AssumeRoleProvider{}) ||
		aws.IsCredentialsProvider(source, &stscreds.WebIdentityRoleProvider{})
	if access.config.Region != "" || !fromSTS {
		return access
	}
	// The SDK creates its STS client while loading the configuration, so a region that is set later does not reach that client.
	var mu sync.Mutex
	loaded := map[string]aws.CredentialsProvider{}
	access.regional = func(region string) aws.CredentialsProvider {
		mu.Lock()
		defer mu.Unlock()
		if loaded[region] == nil {
			loaded[region] = load(ctx, append(slices.Clone(options), config.WithDefaultRegion(region))).Credentials
		}
		return loaded[region]
	}
	return access
}

func loadConfig(ctx context.Context, options []func(*config.LoadOptions) error) aws.Config {
	cfg, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		// The first request returns the error, so that preflight can list it with other problems.
		cfg.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{}, err
		})
	}
	return cfg
}

func credentialsFault(err error) *provision.Fault {
	if _, needsCode := errors.AsType[config.AssumeRoleTokenProviderNotSetError](err); needsCode {
		const message = "the AWS profile has mfa_serial, and shiftwiz does not ask for MFA codes; " +
			`get temporary credentials with: eval "$(aws configure export-credentials --format env)"`
		return &provision.Fault{Class: provision.SignIn, Message: message}
	}
	if errors.Is(err, errCannotPrompt) {
		return &provision.Fault{Class: provision.SignIn, Message: errCannotPrompt.Error()}
	}
	if quotesProcessOutput(err) {
		return &provision.Fault{Class: provision.SignIn,
			Message: "the output of the AWS profile's credential_process is not valid JSON; run that command to see what it prints"}
	}
	return signInFault("no usable AWS credentials: " + err.Error())
}
