package ocm

import (
	"context"
	"slices"
	"time"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// clocksApart is how much later than its request a config may seem to have been created.
const clocksApart = 5 * time.Minute

// ManagedOIDC is an issuer that Red Hat hosts. It has no name, token or tag, so after a
// lost reply only the user can say which of the new and unused ones is the run's.
type ManagedOIDC struct {
	*Client
	// Exclusive keeps other runs of the home from making one at the same time.
	Exclusive func(context.Context) (release func(), err error)
	// UsedBy names what else holds a config, if anything: an IAM provider or another run.
	UsedBy func(context.Context, OIDCConfig) (string, error)
}

func (ManagedOIDC) Name() string { return "ocm.managed-oidc" }

func (ManagedOIDC) Traits() provision.Traits {
	return provision.Traits{NonIdempotent: true, UniqueID: true, DeleteUnread: true}
}

func (k ManagedOIDC) ListIDs(ctx context.Context) ([]string, func(), error) {
	release, err := k.Exclusive(ctx)
	if err != nil {
		return nil, nil, err
	}
	configs, err := listAll(ctx, k.clusters.OidcConfigs().List())
	if err != nil {
		release()
		return nil, nil, err
	}
	var ids []string
	for _, config := range configs {
		if config.Managed() {
			ids = append(ids, config.ID())
		}
	}
	return ids, release, nil
}

func (k ManagedOIDC) Observe(ctx context.Context, op oidcOp, _ provision.None) (oidcSeen, error) {
	if op.Known != nil {
		seen, err := getOIDCConfig(ctx, k.clusters, op.Known.ID)
		seen.Out.Inferred = op.Known.Inferred
		return seen, err
	}
	if op.Intent == nil {
		return oidcSeen{}, nil
	}
	chosen, _, err := k.Duplicates(ctx, op, provision.None{})
	if len(chosen) == 0 {
		return oidcSeen{}, err
	}
	return oidcSeen{Status: provision.Ready, Out: chosen[0], CloudID: chosen[0].ID}, nil
}

func (k ManagedOIDC) Listed(ctx context.Context, op oidcOp, _ provision.None) (bool, error) {
	return listsOIDCConfig(ctx, k.clusters, op.Known.ID)
}

func (k ManagedOIDC) Duplicates(ctx context.Context, op oidcOp, _ provision.None) (chosen []OIDCConfig, current bool, err error) {
	// With the lock, another run's config is either in its journal or not yet asked for.
	release, err := k.Exclusive(ctx)
	if err != nil {
		return nil, false, err
	}
	defer release()
	configs, err := listAll(ctx, k.clusters.OidcConfigs().List())
	if err != nil {
		return nil, false, err
	}
	var candidates []provision.Candidate
	byID := map[string]OIDCConfig{}
	for _, config := range configs {
		if op.Known != nil && op.Known.ID == config.ID() {
			current = true
			continue
		}
		if !config.Managed() || slices.Contains(op.Intent.Before, config.ID()) ||
			config.CreationTimestamp().After(op.Intent.Last.Add(clocksApart)) {
			continue
		}
		byID[config.ID()] = seenConfig(config).Out
		if user, err := k.UsedBy(ctx, byID[config.ID()]); err != nil {
			return nil, false, err
		} else if user == "" {
			candidates = append(candidates, provision.Candidate{ID: config.ID(), Made: config.CreationTimestamp()})
		}
	}
	ids, err := op.Choose(candidates)
	for _, id := range ids {
		chosen = append(chosen, byID[id])
	}
	return chosen, current, err
}

func (k ManagedOIDC) Create(ctx context.Context, _ oidcOp, _ provision.None) (oidcSeen, error) {
	return addOIDCConfig(ctx, k.clusters, cmv1.NewOidcConfig().Managed(true))
}

func (k ManagedOIDC) Delete(ctx context.Context, op oidcOp, _ provision.None) (bool, error) {
	if op.Known.Inferred {
		if chosen, err := op.Choose([]provision.Candidate{{ID: op.Known.ID}}); len(chosen) == 0 {
			return true, err
		}
	}
	return deleteOIDCConfig(ctx, k.clusters, op.Known.ID)
}
