// Package aro turns an Azure Red Hat OpenShift spec into preflight checks and a graph of Azure
// and Kubernetes resources. It imports no UI.
package aro

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/state"
)

// Clouds is where one Azure cloud and its clusters are, and how to sign in.
type Clouds struct {
	Azure azure.Access
	Kube  kube.Access
}

// Product is ARO. It implements flows.Product.
type Product struct {
	// clouds are opened on first need, so that reading a journal touches no credentials.
	clouds map[spec.AzureCloud]func() (*services, error)
	log    *slog.Logger
}

type services struct {
	azure *azure.Client
	kube  kube.Access
}

// New makes the product. It calls clouds at most once for each.
func New(clouds func(spec.AzureCloud) (Clouds, error), log *slog.Logger) *Product {
	p := &Product{clouds: map[spec.AzureCloud]func() (*services, error){}, log: log}
	for _, name := range []spec.AzureCloud{spec.AzurePublic, spec.AzureUSGovernment} {
		p.clouds[name] = sync.OnceValues(func() (*services, error) {
			c, err := clouds(name)
			if err != nil {
				return nil, err
			}
			client, err := c.Azure.Connect(log)
			return &services{azure: client, kube: c.Kube}, err
		})
	}
	return p
}

func (p *Product) open(cloud spec.AzureCloud) (*services, error) {
	if open := p.clouds[cloud]; open != nil {
		return open()
	}
	return nil, fmt.Errorf("ARO is not offered in %q", cloud)
}

// openFor gives clients that know the secrets of the request's run.
func (p *Product) openFor(req flows.Request, cloud spec.AzureCloud) (*services, *flows.Secrets, error) {
	shared, err := p.open(cloud)
	if err != nil {
		return nil, nil, err
	}
	known := openSecrets(req)
	client, err := shared.azure.WithRedactor(known.Redactor)
	return &services{azure: client, kube: shared.kube.WithRedactor(known.Redactor)}, known, err
}

// session is one request, in one subscription.
type session struct {
	*services
	flows.Request
	// spec goes from typed to resolved.
	spec         spec.Spec
	profiles     *ingress.Profiles
	subscription azure.Subscription
	known        *flows.Secrets
}

// signIn gives no session if it fails.
func (p *Product) signIn(ctx context.Context, req flows.Request, s spec.Spec) (*session, flows.PreflightResult) {
	services, known, err := p.openFor(req, s.Azure.Cloud)
	if err != nil {
		return nil, flows.Unreachable(err)
	}
	session := &session{services: services, Request: req, spec: s, known: known}
	check := flows.Check{Name: "Azure sign-in"}
	caller, err := provision.Read(ctx, services.azure.Caller)
	for _, warning := range caller.Warnings {
		check.Warn(warning)
	}
	check.Found = caller.Description
	if check.Fail("sign in to Azure", err) || !session.chooseSubscription(ctx, &check) {
		return nil, flows.PreflightResult{Checks: []flows.Check{check}, Known: known}
	}
	session.profiles = ingress.Open(req, services.kube, session.adminConfig, session.kubeconfigAdvice(), p.log)
	return session, flows.PreflightResult{Checks: []flows.Check{check}, Known: known, Caller: caller.ObjectID, Kinds: session.kinds(), Guard: session.guard,
		Target: state.Target{Region: s.Region, AzureSubscription: session.spec.Azure.Subscription, AzureEndpoint: services.azure.ARM}}
}

// chooseSubscription never guesses among several.
func (s *session) chooseSubscription(ctx context.Context, check *flows.Check) bool {
	const key = "azure.subscription"
	guid := cmp.Or(s.spec.Azure.Subscription, s.azure.Usual())
	all, err := provision.Read(ctx, s.azure.Subscriptions)
	if check.Fail("list the subscriptions", err) {
		return false
	}
	var names []string
	for _, each := range all {
		if strings.EqualFold(each.GUID, guid) || guid == "" && len(all) == 1 {
			s.subscription, s.spec.Azure.Subscription = each, strings.ToLower(each.GUID)
			return true
		}
		names = append(names, fmt.Sprintf("%s (%s)", each.GUID, each.Name))
	}
	seen := "you can see " + cmp.Or(strings.Join(names[:min(len(names), 5)], ", "), "none")
	if guid == "" {
		check.Problems.Add(key, "is missing, and "+seen, "set it, or AZURE_SUBSCRIPTION_ID, or run az account set")
	} else {
		check.Problems.Add(key, guid+" is not a subscription that "+check.Found+" can use; "+seen,
			"choose another, or sign in to its tenant with `az login --tenant TENANT`")
	}
	return false
}

func (s *session) subscriptionID() azure.ID { return azure.SubscriptionID(s.spec.Azure.Subscription) }

func (s *session) groupID() azure.ID { return s.subscriptionID().Group(s.spec.Azure.ResourceGroup) }

func (s *session) clusterID() azure.ID {
	return s.groupID().Resource(azure.AROProvider+"/openShiftClusters", s.spec.Name)
}

func (s *session) adminConfig(ctx context.Context, cluster string) (kube.Config, error) {
	text, err := s.azure.Kubeconfig(ctx, azure.ID(cluster))
	switch {
	case provision.Is(err, provision.Permanent):
		return kube.Config{}, kube.Ask("ARO hands you no kubeconfig: "+err.Error(), "log in to the cluster with oc, as an administrator")
	case provision.Is(err, provision.Missing):
		// The cluster was seen a moment ago, and this says nothing of what is in it.
		return kube.Config{}, &provision.Fault{Class: provision.Transient, Message: err.Error()}
	case err != nil:
		return kube.Config{}, err
	}
	return kube.Parse(text)
}

func (s *session) kubeconfigAdvice() string {
	return fmt.Sprintf("give a kubeconfig that reaches and trusts it: `shiftwiz credentials %s --kubeconfig FILE` writes one, to which you can add a proxy or a CA",
		spec.ShellWord(s.spec.Name))
}

func (s *session) kinds() provision.Registry {
	return provision.Registry{provision.MainScope: slices.Concat(s.profiles.Kinds(),
		azure.Kinds(s.azure, s.passwordKind(false), s.assignmentKind(), s.linkKind()))}
}

func (s *session) principalKind() azure.Principal {
	return azure.Principal{ExistingPrincipal: azure.ExistingPrincipal{Client: s.azure}}
}

func (s *session) passwordKind(needed bool) azure.Password {
	return azure.Password{Client: s.azure, Home: s.Home, Run: s.spec.Name, Needed: needed}
}

func (s *session) assignmentKind() azure.Assignment {
	return azure.Assignment{Client: s.azure, UsedBy: s.usedBy}
}

func (s *session) linkKind() azure.ZoneLink { return azure.ZoneLink{Client: s.azure, UsedBy: s.usedBy} }
