package azure

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// This file has what a client secret needs when another team creates it. Graph shows the text only to that team.

// ClientSecretFlag is the flag with which a user passes the text on.
const ClientSecretFlag = "--client-secret-file"

// Received is a client secret that another team has created.
type Received struct {
	ClientID, KeyID string
	Text            state.Secret
}

// File is the name of the run's secret file that must have the text.
func (r Received) File() string { return passwordFile(r.KeyID) }

// ManualPasswordLabel is the display name that another team gives a node's secret. It differs for each secret that the node ever has.
// Unlike the label of Create, it is known before the application exists.
func ManualPasswordLabel(n state.Node) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %d", n.Owner, n.ID, n.Generation))
	return passwordPrefix + hex.EncodeToString(sum[:8])
}

// The reasons why a text is not a secret of a run's application.
var (
	ErrNoApplication = errors.New("the application does not exist yet")
	ErrUnknownSecret = errors.New("the file does not contain one of the application's secrets")
	ErrExpiring      = errors.New("the secret has expired, or is about to")
)

// IdentifySecret finds the secret of a run's application that has the text. Graph shows only the first characters of each secret,
// so the caller must prove the rest by signing in.
func (c *Client) IdentifySecret(ctx context.Context, applicationID string, text state.Secret) (Received, error) {
	c.send(text)
	app, err := get[application](ctx, c.graphURL(applicationPath(applicationID)))
	if provision.Is(err, provision.Missing) {
		return Received{}, ErrNoApplication
	} else if err != nil {
		return Received{}, err
	}
	matches := slices.DeleteFunc(app.Passwords, func(p password) bool { return p.Hint == "" || !strings.HasPrefix(text.Reveal(), p.Hint) })
	if len(matches) == 0 {
		return Received{}, ErrUnknownSecret
	}
	newest := slices.MaxFunc(matches, func(a, b password) int { return a.Starts.Compare(b.Starts) })
	if newest.due() {
		return Received{}, ErrExpiring
	}
	return Received{app.ClientID, newest.KeyID, text}, nil
}

// observeRequested accepts a secret of any label, once shiftwiz has its text.
func (k Password) observeRequested(ctx context.Context, op passwordOp, in PasswordIn) (seen passwordSeen, err error) {
	app, err := get[application](ctx, k.graphURL(applicationPath(in.Application)))
	unreceived := false
	for _, p := range slices.DeleteFunc(app.Passwords, password.due) {
		text, err := k.Text(p.KeyID)
		if err != nil {
			return seen, err
		} else if text.Reveal() != "" {
			return passwordSeen{Status: provision.Ready, Owner: provision.Us, Out: PasswordOut{p.KeyID}}, nil
		}
		unreceived = true
	}
	if unreceived && !op.Removing {
		return seen, &provision.ActionRequired{Flags: ClientSecretFlag + " FILE", HoldsDeletes: true,
			Reason: "the application has a client secret, but shiftwiz does not have its value; ask the other team for the file " +
				"that apply.sh saved it to, or for the Terraform output client_secret in a file, " +
				"and pass that file with " + ClientSecretFlag}
	}
	return seen, err
}
