package ocm

import (
	"sync"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Mark replaces a secret or a certificate file in a kind's inputs. Such a value must not be in the journal, and the
// service does not return it. The mark changes whenever the value does.
type Mark string

// vault stores the value of each mark, and adds each value to the redactor.
type vault struct {
	*provision.Redactor
	mu    sync.Mutex
	texts map[Mark]state.Secret
}

// AddSecret gives the client the value of a mark.
func (c *Client) AddSecret(mark Mark, text state.Secret) {
	c.vault.Conceal(text.Reveal())
	c.vault.mu.Lock()
	defer c.vault.mu.Unlock()
	c.vault.texts[mark] = text
}

// reveal returns the value of a mark, or "" for an empty mark.
func (v *vault) reveal(mark Mark) (string, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	text, held := v.texts[mark]
	if !held && mark != "" {
		return "", &provision.Fault{Class: provision.Permanent, Message: "a required secret or file can no longer be read"}
	}
	return text.Reveal(), nil
}

// Unseen marks a secret that the service has and that the run has never known.
const Unseen Mark = "[unseen]"

// unknownMark stands for a value that could be anything. It differs from every real mark, so the value is sent again.
const unknownMark Mark = "[another]"

// unconfirmed returns the mark of the service's value when the run has no record of what was sent. If the value is
// available, it is sent again, because it may be newer than the service's.
func (m Mark) unconfirmed() Mark {
	if m == "" || m == Unseen {
		return m
	}
	return unknownMark
}

// afterAttempt returns the mark of the service's value after a request that may or may not have taken effect. An update journals this
// before it writes. Otherwise, after an interruption, a spec that returns to the old value would seem to be applied already.
func (m Mark) afterAttempt(sent Mark) Mark {
	if m == sent {
		return m
	}
	return unknownMark
}
