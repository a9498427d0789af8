package ocm

import (
	"cmp"
	"context"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/state"
)

// VaultSecret reads from Secrets Manager.
func (p *Product) VaultSecret(ctx context.Context, from spec.Secret, region string) (state.Secret, error) {
	services, err := p.open()
	if err != nil {
		return state.Secret{}, err
	}
	return services.vaultIn(cmp.Or(region, services.SecretRegion)).SecretValue(ctx, from.AWSSecret)
}

// vaultIn returns one client for each region, so that concurrent reads share its limit.
func (s *services) vaultIn(region string) *aws.Client {
	client, opened := s.vaults.Load(region)
	if !opened {
		client, _ = s.vaults.LoadOrStore(region, s.AWS.In(region, s.log))
	}
	return client.(*aws.Client)
}
