package ocm

import (
	"context"
	"slices"
	"time"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// maxClockSkew is how much later than its request a config's creation time may be.
const maxClockSkew = 5 * time.Minute

// ManagedOIDC is an OIDC config whose issuer Red Hat hosts. It has no name, token or tag. If the reply to a create is
// lost, only the user can say which of the new, unused configs belongs to the run.
type ManagedOIDC struct {
	*Client
	// Exclusive takes a lock that stops other runs in the state directory from creating a config at the same time.
	Exclusive func(context.Context) (release func(), err error)
	// UsedBy names the IAM provider or other run that uses a config, or returns "".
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
	configs, err := k.LiveConfigs(ctx)
	if err != nil {
		release()
		return nil, nil, err
	}
	var ids []string
	for _, config := range configs {
		if config.Managed {
			ids = append(ids, config.ID)
		}
	}
	return ids, release, nil
}

func (k ManagedOIDC) Observe(ctx context.Context, op oidcOp, _ provision.None) (oidcSeen, error) {
	if op.Known != nil {
		seen, err := k.getConfig(ctx, op.Known.ID)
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
	return chosen[0].seen(), nil
}

func (k ManagedOIDC) Listed(ctx context.Context, op oidcOp, _ provision.None) (bool, error) {
	return k.listsConfig(ctx, op.Known.ID)
}

func (k ManagedOIDC) Duplicates(ctx context.Context, op oidcOp, _ provision.None) (chosen []OIDCConfig, current bool, err error) {
	// While the lock is held, another run's config is either in that run's journal or has not been requested.
	release, err := k.Exclusive(ctx)
	if err != nil {
		return nil, false, err
	}
	defer release()
	configs, err := k.LiveConfigs(ctx)
	if err != nil {
		return nil, false, err
	}
	var candidates []provision.Candidate
	byID := map[string]OIDCConfig{}
	for _, config := range configs {
		if op.Known != nil && op.Known.ID == config.ID {
			current = true
			continue
		}
		if !config.Managed || slices.Contains(op.Intent.Before, config.ID) ||
			config.created.After(op.Intent.Last.Add(maxClockSkew)) {
			continue
		}
		byID[config.ID] = config.OIDCConfig
		if user, err := k.UsedBy(ctx, config.OIDCConfig); err != nil {
			return nil, false, err
		} else if user == "" {
			candidates = append(candidates, provision.Candidate{ID: config.ID, Made: config.created})
		}
	}
	ids, err := op.Choose(candidates)
	for _, id := range ids {
		chosen = append(chosen, byID[id])
	}
	return chosen, current, err
}

func (k ManagedOIDC) Create(ctx context.Context, _ oidcOp, _ provision.None) (oidcSeen, error) {
	return k.addConfig(ctx, cmv1.NewOidcConfig().Managed(true))
}

func (k ManagedOIDC) Delete(ctx context.Context, op oidcOp, _ provision.None) (bool, error) {
	if op.Known.Inferred {
		if chosen, err := op.Choose([]provision.Candidate{{ID: op.Known.ID}}); len(chosen) == 0 {
			return true, err
		}
	}
	return k.deleteConfig(ctx, op.Known.ID)
}
