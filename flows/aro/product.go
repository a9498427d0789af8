// Package aro is the flows.Product for Azure Red Hat OpenShift. It signs in, and composes the features in its subpackages:
// subscription, network, identity and classic. It imports no UI.
package aro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/aro/classic"
	"github.com/shiftwiz/shiftwiz/flows/aro/identity"
	"github.com/shiftwiz/shiftwiz/flows/aro/network"
	"github.com/shiftwiz/shiftwiz/flows/aro/subscription"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/state"
)

// Clouds says how to reach and sign in to one Azure cloud and its clusters.
type Clouds struct {
	Azure azure.Access
	Kube  kube.Access
}

// Product is the flows.Product for ARO.
type Product struct {
	// clouds are opened on first use, so that reading a journal needs no credentials.
	clouds map[spec.AzureCloud]func() (clients, error)
	log    *slog.Logger
}

type clients struct {
	azure *azure.Client
	kube  kube.Access
}

// New returns the product. It calls clouds at most once for each cloud.
func New(clouds func(spec.AzureCloud) (Clouds, error), log *slog.Logger) *Product {
	p := &Product{clouds: map[spec.AzureCloud]func() (clients, error){}, log: log}
	for _, name := range []spec.AzureCloud{spec.AzurePublic, spec.AzureUSGovernment} {
		p.clouds[name] = sync.OnceValues(func() (clients, error) {
			c, err := clouds(name)
			if err != nil {
				return clients{}, err
			}
			client, err := c.Azure.Connect(log)
			return clients{client, c.Kube}, err
		})
	}
	return p
}

func (p *Product) open(cloud spec.AzureCloud) (clients, error) {
	if open := p.clouds[cloud]; open != nil {
		return open()
	}
	return clients{}, fmt.Errorf("ARO is not offered in %q", cloud)
}

// openFor returns clients that redact the secrets of the request's run.
func (p *Product) openFor(req flows.Request, cloud spec.AzureCloud) (clients, *flows.Secrets, error) {
	shared, err := p.open(cloud)
	if err != nil {
		return clients{}, nil, err
	}
	known := classic.OpenSecrets(req)
	client, err := shared.azure.WithRedactor(known.Redactor)
	return clients{client, shared.kube.WithRedactor(known.Redactor)}, known, err
}

// signedIn is the result of a successful sign-in.
type signedIn struct {
	subscription.Session
	chosen   azure.Subscription
	profiles *ingress.Profiles
}

// signIn returns nil if it fails, and the result then says why.
func (p *Product) signIn(ctx context.Context, req flows.Request, s spec.Spec) (*signedIn, flows.PreflightResult) {
	c, known, err := p.openFor(req, s.Azure.Cloud)
	if err != nil {
		return nil, flows.Unreachable(err)
	}
	caller, err := provision.Read(ctx, c.azure.Caller)
	result := flows.PreflightResult{Checks: []flows.Check{{Name: "Azure sign-in", Found: caller.Description}}, Known: known}
	check := &result.Checks[0]
	for _, warning := range caller.Warnings {
		check.Warn(warning)
	}
	if check.Fail("sign in to Azure", err) {
		return nil, result
	}
	subscriptions := provision.Later(ctx, c.azure.Subscriptions)
	session := subscription.Session{Request: req, Azure: c.azure, Spec: s, Known: known}
	wanted := cmp.Or(s.Azure.Subscription, c.azure.DefaultSubscription())
	session.Spec.Azure.Subscription = strings.ToLower(wanted)
	profiles := classic.OpenProfiles(session, c.kube, p.log)
	// Every id in the journal names its subscription, so these reads need not wait for the list.
	if stored := req.Run.Target; stored.AzureSubscription == session.Spec.Azure.Subscription && stored.AzureEndpoint == c.azure.ARM {
		req.Prefetch(ctx, kinds(session, profiles))
		classic.Prefetch(ctx, session)
	}
	chosen, ok := chooseSubscription(check, subscriptions, wanted)
	if !ok {
		return nil, result
	}
	session.Spec.Azure.Subscription = strings.ToLower(chosen.GUID)
	result.Caller, result.Guard = caller.ObjectID, guard(session)
	result.Kinds = provision.Registry{provision.MainScope: kinds(session, profiles)}
	result.Target = state.Target{Region: s.Region, AzureSubscription: session.Spec.Azure.Subscription, AzureEndpoint: c.azure.ARM}
	return &signedIn{session, chosen, profiles}, result
}

// kinds returns every kind that a journal can contain.
func kinds(s subscription.Session, profiles *ingress.Profiles) []provision.Driver {
	return slices.Concat(profiles.Kinds(), azure.Kinds(s.Azure, identity.PasswordKind(s), s.Spec.Azure.ManagedResourceGroup, usedBy(s)))
}

// chooseSubscription returns the subscription that has the GUID. Without a GUID, the caller must have exactly one subscription.
func chooseSubscription(check *flows.Check, list func() ([]azure.Subscription, error), guid string) (azure.Subscription, bool) {
	const key = "azure.subscription"
	all, err := list()
	if check.Fail("list the subscriptions", err) {
		return azure.Subscription{}, false
	}
	var names []string
	for _, each := range all {
		if strings.EqualFold(each.GUID, guid) || guid == "" && len(all) == 1 {
			return each, true
		}
		names = append(names, fmt.Sprintf("%s (%s)", each.GUID, each.Name))
	}
	visible := "you can see " + cmp.Or(strings.Join(names[:min(len(names), 5)], ", "), "none")
	if guid == "" {
		check.Problems.Add(key, "is missing, and "+visible, "set this key or AZURE_SUBSCRIPTION_ID, or run `az account set`")
	} else {
		check.Problems.Add(key, guid+" is not a subscription that "+check.Found+" can use; "+visible,
			"choose another subscription, or sign in to its tenant with `az login --tenant TENANT`")
	}
	return azure.Subscription{}, false
}

func (p *Product) SignIn(ctx context.Context, req flows.Request) flows.PreflightResult {
	_, result := p.signIn(ctx, req, req.Before.Resolved)
	return result
}

func (p *Product) Teardown(ctx context.Context, req flows.Request) flows.PreflightResult {
	s, result := p.signIn(ctx, req, req.Before.Resolved)
	if s != nil && classic.InJournal(req) {
		result.Checks = append(result.Checks, network.CheckTeardown(ctx, s.Session, classic.Subnets(s.Spec)))
	}
	return result
}

// guard keeps a group of nodes if another cluster or run depends on it. Role assignments and zone links also check their own scopes.
func guard(s subscription.Session) func(ctx context.Context, group string, keys []string) (string, error) {
	return func(ctx context.Context, group string, keys []string) (string, error) {
		switch {
		case group == identity.RolesGroup:
			return identity.RolesUsedBy(s, func(clientIDs []string) (string, error) { return classic.ClusterUsing(ctx, s, clientIDs) })
		case len(keys) > 0 && slices.Contains([]string{subscription.ResourceGroupGroup, network.Group, identity.Group}, group):
			return user(ctx, s, keys)
		}
		return "", nil
	}
}

func usedBy(s subscription.Session) azure.UsedBy {
	return func(ctx context.Context, id azure.ID) (string, error) { return user(ctx, s, []string{id.Key()}) }
}

// user returns another cluster or run that depends on any of the resources, or "" if there is none.
func user(ctx context.Context, s subscription.Session, keys []string) (string, error) {
	if cluster, err := classic.ClusterUsing(ctx, s, keys); cluster != "" || err != nil {
		return cluster, err
	}
	return s.OtherUser(keys)
}

func (*Product) Outputs(run *state.Run) provision.Outputs { return classic.Outputs(run) }

func (p *Product) Logins(ctx context.Context, home state.Home, run *state.Run) ([]flows.Login, error) {
	admin, err := classic.ReadCredential(ctx, run, p.connector(home, run), (*azure.Client).Credentials)
	return []flows.Login{{User: admin.Username, Password: admin.Password}}, err
}

func (p *Product) Kubeconfig(ctx context.Context, home state.Home, run *state.Run) (state.Secret, error) {
	return classic.ReadCredential(ctx, run, p.connector(home, run), (*azure.Client).Kubeconfig)
}

// connector returns a function that opens the client of a stored run.
func (p *Product) connector(home state.Home, run *state.Run) func() (*azure.Client, error) {
	return func() (*azure.Client, error) {
		req, err := flows.StoredRequest(home, run)
		if err != nil {
			return nil, err
		}
		c, _, err := p.openFor(req, req.Before.Resolved.Azure.Cloud)
		return c.azure, err
	}
}

// Log is unsupported, because ARO's API has no install log.
func (*Product) Log(context.Context, state.Home, *state.Run, time.Duration, func(string) error) error {
	return errors.ErrUnsupported
}
