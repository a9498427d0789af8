package azure

import (
	"context"

	"github.com/shiftwiz/shiftwiz/provision"
)

// Existing is a resource that the spec names by id, and that preflight has read. It stands in
// the journal so that the run that made it can see that it is in use.
type Existing struct{}

// ExistingIn names it.
type ExistingIn struct {
	ID ID `json:"id"`
}

// Name implements provision.Kind.
func (Existing) Name() string { return "azure.existing" }

// Observe implements provision.Kind.
func (Existing) Observe(_ context.Context, _ plainOp, in ExistingIn) (plainSeen, error) {
	return plainSeen{Status: provision.Ready, Owner: provision.Other, CloudID: in.ID.Key()}, nil
}
