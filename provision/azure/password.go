package azure

import (
	"context"
	"net/http"
	"time"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Password is a client secret of the run's own application. Graph shows it once, so it counts as
// made only when it is in the run's folder. One that is about to expire counts as gone, and so is renewed.
type Password struct {
	*Client
	provision.Unrepeatable
	Home state.Home
	Run  string
	// Needed says that a cluster is yet to be sent the text, so that a secret whose file is lost is of no use.
	Needed bool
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

const (
	renewBefore    = 30 * 24 * time.Hour
	passwordPrefix = "shiftwiz-"
)

// Name implements provision.Kind.
func (Password) Name() string { return "azure.password" }

// Text reads a secret that this kind has made. It is empty if its file is lost.
func (k Password) Text(keyID string) (state.Secret, error) {
	return k.Home.Secret(k.Run, passwordFile(keyID))
}

func passwordFile(keyID string) string { return "client-secret-" + keyID }

// passwordLabel differs for each secret that the node has in its life, so one that a cluster carries is never taken for a stray.
func passwordLabel(op passwordOp) string { return passwordPrefix + op.Token[:16] }

// find gives the secret that can be used, and the strays: those whose reply never reached the disk.
func (k Password) find(ctx context.Context, op passwordOp, in PasswordIn) (usable string, strays []string, err error) {
	app, err := call[application](ctx, k.graph, http.MethodGet, k.applicationURL(in.Application))
	for _, p := range app.Passwords {
		known := op.Known != nil && p.KeyID == op.Known.KeyID
		if !known && (op.Known != nil || p.DisplayName != passwordLabel(op)) {
			continue
		}
		text, err := k.Text(p.KeyID)
		switch stored := text.Reveal() != ""; {
		case err != nil:
			return "", nil, err
		case !known && !stored:
			strays = append(strays, p.KeyID)
		case (stored || !k.Needed) && time.Until(p.Expires) > renewBefore:
			usable = p.KeyID
		}
	}
	return usable, strays, err
}

// Observe implements provision.Kind.
func (k Password) Observe(ctx context.Context, op passwordOp, in PasswordIn) (passwordSeen, error) {
	if in.Application == "" {
		return passwordSeen{}, nil
	}
	usable, _, err := k.find(ctx, op, in)
	if usable == "" {
		return passwordSeen{}, err
	}
	return passwordSeen{Status: provision.Ready, Owner: provision.Us, Out: PasswordOut{usable}}, nil
}

// Create implements provision.Creator.
func (k Password) Create(ctx context.Context, op passwordOp, in PasswordIn) (passwordSeen, error) {
	link := k.applicationURL(in.Application)
	_, strays, err := k.find(ctx, op, in)
	for _, keyID := range strays {
		if err == nil {
			_, err = call[provision.None](ctx, k.graph, http.MethodPost, link+"/removePassword", body(map[string]string{"keyId": keyID}))
		}
	}
	if err != nil {
		return passwordSeen{}, err
	}
	made, err := call[password](ctx, k.graph, http.MethodPost, link+"/addPassword",
		body(map[string]map[string]string{"passwordCredential": {"displayName": passwordLabel(op)}}))
	if err == nil {
		_, err = k.Home.SaveSecret(k.Run, passwordFile(made.KeyID), state.NewSecret(made.SecretText))
	}
	return passwordSeen{Status: provision.Ready, Owner: provision.Us, Out: PasswordOut{made.KeyID}}, err
}
