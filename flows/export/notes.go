package export

import (
	"fmt"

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
	texts   []string
	seen    map[string]bool
	weakens []Weakening
}

// Note adds one. If it is about a spec key, the text starts with that key and a colon.
func (n *Notes) Note(text string) {
	if n.seen == nil {
		n.seen = map[string]bool{}
	}
	if text = provision.Printable(text); !n.seen[text] {
		n.texts, n.seen[text] = append(n.texts, text), true
	}
}

// Dropped notes a setting that the format cannot express. It weakens if it is a security setting that the
// spec states, and the cluster will not have it. Such an export is refused unless the user allows it.
func (n *Notes) Dropped(key, reason string, weakens bool) {
	n.Note(key + ": " + reason)
	if weakens {
		n.weakens = append(n.weakens, Weakening{key, provision.Printable(reason)})
	}
}

// Texts lists the notes in the order in which they were added.
func (n *Notes) Texts() []string { return n.texts }

// Bundle gives the files with these notes.
func (n *Notes) Bundle(files ...File) Bundle {
	return Bundle{Files: files, Notes: n.texts, Weakens: n.weakens}
}

// WeakenedKeys lists the keys of Weakens.
func (b Bundle) WeakenedKeys() []string {
	keys := make([]string, len(b.Weakens))
	for i, w := range b.Weakens {
		keys[i] = w.Key
	}
	return keys
}

// refusal is nil unless the bundle weakens the cluster without the user's consent.
func (b Bundle) refusal() error {
	if len(b.Weakens) == 0 || b.Partial {
		return nil
	}
	var problems spec.Problems
	problems.Add("", fmt.Sprintf("nothing was exported, because the format %s drops or weakens the security settings below", b.Format), "to allow that, add --partial")
	for _, w := range b.Weakens {
		problems.Add(w.Key, w.Reason, "")
	}
	return problems
}
