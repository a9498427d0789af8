package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Weakening is a security setting that the spec states, and that an export drops or weakens.
type Weakening struct {
	// Key is the setting's path in the spec.
	Key string `json:"key"`
	// Reason is the setting's note without the key.
	Reason string `json:"reason"`
}

// Notes collects what a format cannot express, and what the user must do about it. The zero Notes is empty.
type Notes struct {
	texts, omits []string
	weakens      []Weakening
}

// Note adds advice. If it is about a spec key, the text starts with that key and a colon.
func (n *Notes) Note(format string, args ...any) {
	if text := provision.Printable(fmt.Sprintf(format, args...)); !slices.Contains(n.texts, text) {
		n.texts = append(n.texts, text)
	}
}

// Omit reports a key, or a whole section, that the export does not write.
func (n *Notes) Omit(key, format string, args ...any) {
	n.OmitAll([]string{key}, fmt.Sprintf(format, args...))
}

// OmitAll is Omit for several keys that share a reason.
func (n *Notes) OmitAll(keys []string, reason string) {
	n.Note("%s: %s", strings.Join(keys, ", "), reason)
	n.omits = append(n.omits, keys...)
}

// OmitSecurity is Omit for a security setting. The export weakens the cluster if the spec states the setting and the
// cluster will not have it. Such an export is refused unless the user allows it.
func (n *Notes) OmitSecurity(key string, weakens bool, format string, args ...any) {
	if n.Omit(key, format, args...); weakens {
		n.weakens = append(n.weakens, Weakening{key, provision.Printable(fmt.Sprintf(format, args...))})
	}
}

// Texts lists the notes in the order in which they were added.
func (n *Notes) Texts() []string { return n.texts }

// Bundle combines the files with these notes. Its lists are never nil, so that JSON has [] instead of null.
func (n *Notes) Bundle(files ...File) Bundle {
	return Bundle{Files: files, Notes: append([]string{}, n.texts...), Omits: n.omits, Weakens: append([]Weakening{}, n.weakens...)}
}

func (b Bundle) WeakenedKeys() (keys []string) {
	for _, w := range b.Weakens {
		keys = append(keys, w.Key)
	}
	return keys
}

// refusal is nil unless the bundle weakens the cluster without the user's consent.
func (b Bundle) refusal() error {
	if len(b.Weakens) == 0 || b.Partial {
		return nil
	}
	message := fmt.Sprintf("nothing was exported, because the format %s drops or weakens the security settings below", b.Format)
	problems := spec.Problems{{Message: message, Fix: "to allow that, add --partial"}}
	for _, w := range b.Weakens {
		problems.Add(w.Key, w.Reason, "")
	}
	return problems
}
