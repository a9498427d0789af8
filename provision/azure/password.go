package azure

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"time"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Password is a client secret of the run's own application. Graph returns the text only once, so the secret counts as created only when
// the text is in the run's folder. A secret that is about to expire counts as absent, so it is renewed.
type Password struct {
	*Client
	Home state.Home
	Run  string
	// Needed means that the text has yet to be sent to a cluster, so a secret whose file is lost is useless.
	Needed bool
	// Received is a secret that preflight has checked. It is saved when the apply starts, and replaces the node's secret.
	Received Received
}

// PasswordIn names the application, by its object id.
type PasswordIn struct {
	Application string `json:"application"`
}

// PasswordOut names the secret.
type PasswordOut struct {
	KeyID string `json:"keyID"`
}

type (
	passwordOp   = provision.Op[PasswordOut]
	passwordSeen = provision.Observation[PasswordOut]
)

const passwordPrefix = "shiftwiz-"

// due reports whether a secret is in its last 30 days, or in the last quarter of its lifetime if that is shorter.
func (p password) due() bool {
	return time.Until(p.Expires) <= min(30*24*time.Hour, max(p.Expires.Sub(p.Starts)/4, 0))
}

func (Password) Name() string { return "azure.password" }

func (Password) Traits() provision.Traits {
	return provision.Traits{Area: provision.IAM, NonIdempotent: true, UniqueID: true, LaggingWrites: true}
}

// Text reads a secret that this kind has created. The result is empty if the secret's file is lost.
func (k Password) Text(keyID string) (state.Secret, error) {
	if keyID != "" && keyID == k.Received.KeyID {
		return k.Received.Text, nil
	}
	return k.Home.Secret(k.Run, passwordFile(keyID))
}

func passwordFile(keyID string) string { return "client-secret-" + keyID }

// passwordLabel differs for each secret that the node ever has, so a secret that a cluster uses is never mistaken for an orphan.
func passwordLabel(op passwordOp) string { return passwordPrefix + op.Token[:16] }

var ownPasswordLabel = regexp.MustCompile("^" + passwordPrefix + "[0-9a-f]{16}$")

// foundSecrets describes which of a node's secrets an application has.
type foundSecrets struct {
	usable string
	// orphans are the secrets whose text was never saved.
	orphans []string
	// listed means that the application has the secret in the journal, whether or not it is usable.
	listed bool
}

func (k Password) find(ctx context.Context, op passwordOp, in PasswordIn) (found foundSecrets, err error) {
	app, err := get[application](ctx, k.graphURL(applicationPath(in.Application)))
	for _, p := range app.Passwords {
		known := op.Known != nil && p.KeyID == op.Known.KeyID
		if !known && p.DisplayName != passwordLabel(op) {
			continue
		}
		found.listed = found.listed || known
		text, err := k.Text(p.KeyID)
		switch stored := text.Reveal() != ""; {
		case err != nil:
			return found, err
		case !known && !stored:
			found.orphans = append(found.orphans, p.KeyID)
		case !known && op.Known != nil:
		case op.Removing, (stored || !k.Needed) && !p.due():
			found.usable = p.KeyID
		}
	}
	return found, err
}

func (k Password) Observe(ctx context.Context, op passwordOp, in PasswordIn) (passwordSeen, error) {
	switch {
	case in.Application == "":
		return passwordSeen{Certain: true}, nil
	case k.Received.KeyID != "" && !op.Removing:
		return passwordSeen{Status: provision.Ready, Owner: provision.Us, Out: PasswordOut{k.Received.KeyID}}, nil
	case op.Unaccepted():
		return k.observeRequested(ctx, op, in)
	}
	found, err := k.find(ctx, op, in)
	if found.usable == "" {
		return passwordSeen{Certain: found.listed}, err
	}
	return passwordSeen{Status: provision.Ready, Owner: provision.Us, Out: PasswordOut{found.usable}}, nil
}

func (k Password) Duplicates(ctx context.Context, op passwordOp, in PasswordIn) (orphans []PasswordOut, current bool, err error) {
	found, err := k.find(ctx, op, in)
	for _, keyID := range found.orphans {
		orphans = append(orphans, PasswordOut{keyID})
	}
	return orphans, found.listed, err
}

func (k Password) Delete(ctx context.Context, op passwordOp, in PasswordIn) (bool, error) {
	err := k.graphURL(applicationPath(in.Application)+"/removePassword").do(ctx, http.MethodPost,
		body(map[string]string{"keyId": op.Known.KeyID}))
	if fault, ok := errors.AsType[*provision.Fault](err); ok && provision.Mentions(err, "no password credential found") {
		fault.Class = provision.Missing
	}
	return true, err
}

func (k Password) Create(ctx context.Context, op passwordOp, in PasswordIn) (passwordSeen, error) {
	created, err := call[password](ctx, http.MethodPost, k.graphURL(applicationPath(in.Application)+"/addPassword"),
		body(map[string]map[string]string{"passwordCredential": {"displayName": passwordLabel(op)}}))
	if err == nil {
		_, err = k.Home.SaveSecret(k.Run, passwordFile(created.KeyID), state.NewSecret(created.SecretText))
	}
	return passwordSeen{Status: provision.Ready, Owner: provision.Us, Out: PasswordOut{created.KeyID}}, err
}
