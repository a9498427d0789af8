package ocm

import (
	"sync"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Mark stands in a kind's inputs for a text that the journal must not have and the service does
// not read back: a secret, or a file of certificates. It changes when the text does.
type Mark string

// vault has the texts behind the marks, and the redactor that is told of each.
type vault struct {
	*provision.Redactor
	mu    sync.Mutex
	texts map[Mark]state.Secret
}

// Hold gives the client the text behind a mark.
func (c *Client) Hold(mark Mark, text state.Secret) {
	c.vault.Conceal(text.Reveal())
	c.vault.mu.Lock()
	defer c.vault.mu.Unlock()
	c.vault.texts[mark] = text
}

// open is empty for no mark.
func (v *vault) open(mark Mark) (string, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	text, held := v.texts[mark]
	if !held && mark != "" {
		return "", &provision.Fault{Class: provision.Permanent, Message: "it needs a secret or a file that can no longer be read"}
	}
	return text.Reveal(), nil
}

// Unseen is the mark of a secret that the service has, and that the run has never had.
const Unseen Mark = "[unseen]"

// another is the mark of a text that may be any.
const another Mark = "[another]"

// unconfirmed is the mark of what a service has, for a run that has no record of what it was sent.
// A text that is at hand is sent again, since it may be newer than the service's.
func (m Mark) unconfirmed() Mark {
	if m == "" || m == Unseen {
		return m
	}
	return another
}

// orPerhaps is the mark of what the service has once it may, or may not, have been sent a text. An update
// journals that before it writes. Or after a stop, a spec that goes back to the old text would seem to be in place.
func (m Mark) orPerhaps(sent Mark) Mark {
	if m == sent {
		return m
	}
	return another
}
