package flows

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// AccessKeyFile is the run's secret file that has an AWS access key's id, a space, and its secret.
const AccessKeyFile = "access-key"

// ProxyFile is the run's secret file that has the password of the http or https proxy.
func ProxyFile(key string) string { return "proxy-" + key }

// Secrets is what one command knows of a run's secrets. A product gives its Redactor to every client.
type Secrets struct {
	*provision.Redactor
	home state.Home
	run  string
	// typed has the spec's references by key, and stored has those of the stored spec by place.
	typed, stored map[string]spec.Reference
	record        *secretRecord
	skipPipes     bool
	vaults        *vaults
}

// OpenSecrets reads the secrets that a request's specs refer to, and the run's secret files. It writes nothing.
// The product's rotated function reports whether the journal shows that the service was sent another value than this one.
func OpenSecrets(req Request, rotated func(from spec.Secret, text state.Secret) bool) *Secrets {
	req.Home = req.Home.Recent()
	s := &Secrets{Redactor: &provision.Redactor{}, home: req.Home, run: req.Typed.Name, skipPipes: req.SkipPipes, vaults: req.vaults,
		typed: map[string]spec.Reference{}, stored: map[string]spec.Reference{}, record: loadSecretRecord(req.Home, req.Typed.Name)}
	for _, name := range s.home.SecretNames(s.run) {
		if name != secretRecordFile {
			s.Conceal(s.file(name))
		}
	}
	typed, stored := req.Typed.References(), slices.Concat(req.Before.Resolved.References(), req.Before.Typed.References())
	if req.Adopting != provision.NotAdopting {
		stored = typed
	}
	for _, ref := range stored {
		s.stored[ref.Place] = ref
	}
	var unknown []string
	then := ""
	for _, ref := range s.stored {
		recorded, text := s.record.covers(ref.Source()), s.read(ref)
		if ref.File == "" && !recorded && (text == "" || ref.Secret != spec.Secret{} && rotated(ref.Secret, state.NewSecret(text))) {
			if unknown = append(unknown, ref.Source()); ref.Secret.InVault() {
				// Most commands do not read a vault, and only an apply saves a fingerprint.
				then = ", and apply again"
			}
		}
	}
	for _, ref := range typed {
		s.typed[ref.Key] = ref
		s.read(ref)
	}
	s.Recognize(s.record.Key, s.record.unread())
	if s.record.Complete = len(unknown) == 0; !s.record.Complete {
		slices.Sort(unknown)
		s.Withhold(fmt.Sprintf("[withheld because it may quote a secret; to see it, put the value that was last applied in %s%s]",
			strings.Join(slices.Compact(unknown), " and "), then))
	}
	if s.record.unloaded != nil {
		s.Withhold("[withheld because it may quote a secret, and the stored secrets could not be read]")
	}
	return s
}

// file returns the secret in one of the run's files, or "" if the file cannot be read.
func (s *Secrets) file(name string) string {
	saved, _ := s.home.Secret(s.run, name)
	if _, secret, ok := strings.Cut(saved.Reveal(), " "); ok && name == AccessKeyFile {
		return secret
	}
	return saved.Reveal()
}

// read learns a reference's secret and returns it. It is empty if the secret is not available.
func (s *Secrets) read(ref spec.Reference) string {
	text, isProxy := ref.Proxy.Password()
	if isProxy && text == "" {
		text = s.file(ProxyFile(ref.Key[strings.LastIndex(ref.Key, ".")+1:]))
	}
	// A pipe can be read only once, and may block, so it is left to the preflight that sends its secret.
	// No vault is asked merely in order to redact.
	info, err := os.Stat(ref.Secret.File)
	_, _, typed := state.TypedSecret(ref.Secret.File)
	if ref.Secret.Env != "" || err == nil && info.Mode().IsRegular() || err != nil && typed || s.vaults.requested(ref.Secret) {
		secret, _ := s.ReadDocument(ref.Secret)
		text = secret.Reveal()
	}
	s.learn(ref.Source(), text)
	return text
}

func (s *Secrets) learn(source, text string) {
	if text != "" {
		s.Conceal(text)
		s.record.add(source, text)
	}
}

// reference returns the typed spec's reference at a key, or else the one inherited from the stored spec.
func (s *Secrets) reference(key string) spec.Reference {
	if ref, ok := s.typed[key]; ok {
		return ref
	}
	return s.stored[key]
}

// Sending notes the content that preflight has read for a spec key, and the mark that represents it in the journal.
func (s *Secrets) Sending(key string, text state.Secret, mark string) {
	ref := s.reference(key)
	if ref.Key == "" {
		return
	}
	if s.record.Marks[ref.Source()] = mark; ref.File == "" {
		s.learn(ref.Source(), text.Reveal())
	}
}

// Unchanged is for a spec key whose content cannot be read. It returns an error if
// there is a reason to think that the service, which was sent the mark, lacks that content.
func (s *Secrets) Unchanged(key, delivered string) error {
	ref := s.reference(key)
	if moved := ref.Source() != s.stored[ref.Place].Source(); moved && ref.Secret.InVault() {
		return errors.New("the last apply did not use that secret")
	} else if moved {
		return errors.New("the last apply did not use that variable or file")
	}
	if mark, ok := s.record.Marks[ref.Source()]; ok && mark != delivered {
		return errors.New("the last apply stopped before it sent the new value")
	}
	return nil
}
