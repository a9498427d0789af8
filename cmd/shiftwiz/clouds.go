package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro"
	"github.com/shiftwiz/shiftwiz/flows/cost"
	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// newProducts connects each cloud's product and price list to the real services, or to the sandbox.
func newProducts(a *app, inSandbox bool, awsSignIn aws.SignIn) (flows.Products, *cost.Book) {
	log := a.logger()
	onAWS := func() (ocmflow.Clouds, error) {
		return ocmflow.Clouds{AWS: awsSignIn(context.Background()), OCM: ocm.Ambient(), GovOCM: ocm.AmbientGov()}, nil
	}
	onAzure := func(cloud spec.AzureCloud) (aro.Clouds, error) {
		return aro.Clouds{Azure: azure.Ambient(string(cloud))}, nil
	}
	awsPricesAt, azurePricesAt := aws.AmbientPriceEndpoint, azure.AmbientPriceEndpoint
	azurePrices := func() (azure.PriceList, error) { return azure.NewPriceList(azurePricesAt(), nil, log), nil }
	if inSandbox {
		simulated := sandboxClouds{a.sandboxConnection}
		onAWS, onAzure = simulated.aws, simulated.azure
		awsPricesAt, azurePricesAt = func() string { return sandbox.AWSEndpoint }, func() string { return sandbox.AzurePricesURL }
		azurePrices = func() (azure.PriceList, error) { return simulated.azurePrices(log) }
	}
	awsProduct := ocmflow.New(onAWS, log)
	prices := cost.NewBook(a.stateDir(inSandbox).CacheDir(), map[spec.Cloud]cost.Source{
		spec.CloudAWS:   {Endpoint: awsPricesAt, Fetch: awsProduct.FetchPrices},
		spec.CloudAzure: {Endpoint: azurePricesAt, Fetch: aro.Prices(sync.OnceValues(azurePrices)).Fetch},
	})
	a.onClose(prices.Close)
	return flows.Products{spec.CloudAWS: awsProduct, spec.CloudAzure: aro.New(onAzure, log)}, prices
}

func (a *app) sandboxDir() string { return filepath.Join(a.home, "sandbox", "cloud") }

func (a *app) sandboxOptions() (sandbox.Options, error) {
	speed, err := sandbox.ParseSpeed(os.Getenv("SHIFTWIZ_SANDBOX_SPEED"))
	if err != nil {
		return sandbox.Options{}, usageError("SHIFTWIZ_SANDBOX_SPEED: " + err.Error())
	}
	return sandbox.Options{Dir: a.sandboxDir(), Speed: speed}, nil
}

func (a *app) connectSandbox() (*sandbox.Connection, error) {
	options, err := a.sandboxOptions()
	if err != nil {
		return nil, err
	}
	connection, err := sandbox.Connect(options)
	if err == nil {
		a.onClose(connection.Close)
	}
	return connection, err
}

// sandboxClouds supplies each product with the sandbox's endpoints and credentials.
type sandboxClouds struct {
	connect func() (*sandbox.Connection, error)
}

func (s sandboxClouds) aws() (ocmflow.Clouds, error) {
	c, err := s.connect()
	if err != nil {
		return ocmflow.Clouds{}, err
	}
	return ocmflow.Clouds{
		AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, c.Transport()),
		OCM: ocm.Access{URL: sandbox.OCMURL, TokenURL: sandbox.OCMTokenURL, Tokens: []string{sandbox.OCMToken},
			Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: c.Transport()},
		GovOCM: ocm.Access{URL: sandbox.OCMGovURL, TokenURL: sandbox.OCMGovTokenURL, Tokens: []string{sandbox.OCMToken},
			ClientID: ocm.GovClientID, Environment: "production", JumpAccount: sandbox.GovJumpAccount, Transport: c.Transport()},
		Kube: kube.Access{Dial: c.Dial, Roots: c.Roots()}, SecretRegion: sandbox.DefaultRegion,
	}, nil
}

func (s sandboxClouds) azure(cloud spec.AzureCloud) (aro.Clouds, error) {
	c, err := s.connect()
	// With either of these, the sign-in library may ask the metadata address, and not through our transport.
	if err := errors.Join(err, os.Unsetenv("AZURE_REGIONAL_AUTHORITY_NAME"), os.Unsetenv("MSAL_FORCE_REGION")); err != nil {
		return aro.Clouds{}, err
	}
	var at azure.Endpoints
	at.Login, at.ARM, at.Graph = sandbox.AzureEndpoints(string(cloud))
	login := azure.Login{Tenant: sandbox.AzureTenantID, ClientID: sandbox.AzureClientID, Secret: state.NewSecret(sandbox.AzureClientSecret)}
	return aro.Clouds{Azure: azure.Static(string(cloud), at, login, c.Transport()), Kube: kube.Access{Dial: c.Dial, Roots: c.Roots()}}, nil
}

func (s sandboxClouds) azurePrices(log *slog.Logger) (azure.PriceList, error) {
	c, err := s.connect()
	if err != nil {
		return azure.PriceList{}, err
	}
	return azure.NewPriceList(sandbox.AzurePricesURL, c.Transport(), log), nil
}
