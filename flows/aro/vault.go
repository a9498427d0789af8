package aro

import (
	"context"
	"errors"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// VaultSecret reads from Key Vault, in the cloud that the URL's host belongs to.
func (p *Product) VaultSecret(ctx context.Context, from spec.Secret, _ string) (state.Secret, error) {
	// A stored spec is not validated again, and a token must never be sent to another host.
	at, ok := from.KeyVaultAddress()
	if !ok {
		return state.Secret{}, errors.New("keyVault is not the URL of a secret in Azure Key Vault")
	}
	c, err := p.open(at.Cloud)
	if err != nil {
		return state.Secret{}, err
	}
	return c.azure.VaultSecret(ctx, at.Vault, at.Name, at.Version)
}
