package ocm

import (
	"context"
	"fmt"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision"
)

// ManagedOIDC is an issuer that Red Hat hosts. It has no name, token or tag, so after a
// lost reply it can only be told apart by what was there before and by what nobody uses.
type ManagedOIDC struct {
	*Client
	provision.Unrepeatable
	provision.Unmistakable
	// Exclusive keeps other runs of the home from making one at the same time.
	Exclusive func(context.Context) (release func(), err error)
	// UsedBy names what else holds a config, if anything: an IAM provider or another run.
	UsedBy func(context.Context, OIDCConfig) (string, error)
	// Adopt is the user's choice among several candidates: an id, provision.AdoptNone, or empty.
	Adopt string
}

// Name implements provision.Kind.
func (ManagedOIDC) Name() string { return "ocm.managed-oidc" }

// Census implements provision.Nameless.
func (k ManagedOIDC) Census(ctx context.Context) ([]string, func(), error) {
	release, err := k.Exclusive(ctx)
	if err != nil {
		return nil, nil, err
	}
	configs, err := k.oidcConfigs(ctx)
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

// Observe implements provision.Kind.
func (k ManagedOIDC) Observe(ctx context.Context, op oidcOp, _ provision.None) (oidcSeen, error) {
	if op.Known != nil {
		seen, err := k.oidcConfig(ctx, op.Known.ID)
		seen.Out.Adopted = op.Known.Adopted
		return seen, err
	}
	if op.Intent == nil || k.Adopt == provision.AdoptNone {
		return oidcSeen{}, nil
	}
	candidates, err := k.candidates(ctx, op)
	if err != nil || len(candidates) == 0 {
		return oidcSeen{}, err
	}
	var described []string
	for _, config := range candidates {
		if config.ID() == k.Adopt || k.Adopt == "" && len(candidates) == 1 {
			seen := seenConfig(config)
			seen.Out.Adopted = true
			return seen, nil
		}
		described = append(described, fmt.Sprintf("%s (made %s)", config.ID(), config.CreationTimestamp().UTC().Format("15:04:05 UTC")))
	}
	return oidcSeen{}, provision.WhichIsOurs(op.Intent.Last, described)
}

func (k ManagedOIDC) candidates(ctx context.Context, op oidcOp) ([]*cmv1.OidcConfig, error) {
	// With the lock, another run's config is either in its journal or not yet asked for.
	release, err := k.Exclusive(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	configs, err := k.oidcConfigs(ctx)
	if err != nil {
		return nil, err
	}
	var candidates []*cmv1.OidcConfig
	for _, config := range configs {
		if !config.Managed() || slices.Contains(op.Intent.Before, config.ID()) ||
			config.CreationTimestamp().After(op.Intent.Last.Add(provision.RequestDeadline)) {
			continue
		}
		if user, err := k.UsedBy(ctx, seenConfig(config).Out); err != nil {
			return nil, err
		} else if user == "" {
			candidates = append(candidates, config)
		}
	}
	return candidates, nil
}

// Create implements provision.Creator.
func (k ManagedOIDC) Create(ctx context.Context, _ oidcOp, _ provision.None) (oidcSeen, error) {
	return k.addOIDCConfig(ctx, cmv1.NewOidcConfig().Managed(true))
}

// Delete asks again about an adopted config, since its true maker may have put it to use by now.
func (k ManagedOIDC) Delete(ctx context.Context, op oidcOp, _ provision.None) (bool, error) {
	if op.Known.Adopted {
		if user, err := k.UsedBy(ctx, *op.Known); err != nil {
			return false, err
		} else if user != "" {
			return false, &provision.InUse{Reason: "used by " + user}
		}
	}
	return k.deleteOIDCConfig(ctx, op.Known.ID)
}
