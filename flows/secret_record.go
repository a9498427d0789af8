package flows

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// secretRecordFile is among the run's secret files, because its key would let a reader test a guess.
	secretRecordFile = "fingerprints"
	// maxRetired bounds the fingerprints of secrets that have been replaced or removed.
	maxRetired = 100
)

// secretRecord lets a later command find the secrets that an apply has handled, even if it cannot read them.
type secretRecord struct {
	Key string `json:"key"`
	// Complete means that every secret of the spec that the service may have is among the fingerprints.
	Complete bool `json:"complete"`
	// Fingerprints has the most recently read last.
	Fingerprints []provision.Fingerprint `json:"fingerprints"`
	// Marks has, by source, the journal's mark for the value that the last apply tried to send.
	Marks map[string]string `json:"marks,omitempty"`

	// saved are the fingerprints that were loaded, and read are those of what this command has read, by source and text.
	saved []provision.Fingerprint
	read  map[[2]string]provision.Fingerprint
	// unloaded is set if shared storage has failed to supply any of the run's secrets. The stored record is then unknown, and not missing.
	unloaded error
}

// loadSecretRecord returns a new record if the stored one is missing or damaged. A new record covers nothing.
func loadSecretRecord(home state.Home, run string) *secretRecord {
	r := &secretRecord{}
	text, err := home.Secret(run, secretRecordFile)
	if err != nil || json.Unmarshal([]byte(text.Reveal()), r) != nil || r.Key == "" {
		r = &secretRecord{Key: rand.Text()}
	}
	if _, others := home.Secrets(run); err == nil {
		err = others
	}
	if state.FromStorage(err) {
		r.unloaded = err
	}
	if r.Marks == nil {
		r.Marks = map[string]string{}
	}
	r.saved, r.read = slices.Clone(r.Fingerprints), map[[2]string]provision.Fingerprint{}
	return r
}

// covers reports whether the loaded record has every value of a source that the service may have.
func (r *secretRecord) covers(source string) bool {
	return r.Complete && slices.ContainsFunc(r.saved, func(f provision.Fingerprint) bool { return f.Source == source })
}

func (r *secretRecord) add(source, text string) {
	f, ok := r.read[[2]string{source, text}]
	if !ok {
		f = provision.NewFingerprint(r.Key, source, text)
		r.read[[2]string{source, text}] = f
	}
	duplicate := func(old provision.Fingerprint) bool { return old.Source == source && old.Same(f) }
	r.Fingerprints = append(slices.DeleteFunc(r.Fingerprints, duplicate), f)
}

// unread are the fingerprints of the secrets that this command has not read.
func (r *secretRecord) unread() []provision.Fingerprint {
	read := slices.Collect(maps.Values(r.read))
	return slices.DeleteFunc(slices.Clone(r.saved), func(f provision.Fingerprint) bool { return slices.ContainsFunc(read, f.Same) })
}

// trim limits the record to the spec's secrets and the most recently retired ones. Once the spec is fully applied, a retired
// secret is matched only in full, so that it does not mask the long words of every later message.
func (r *secretRecord) trim(resolved spec.Spec, delivered bool) {
	current := map[string]bool{}
	for _, ref := range resolved.References() {
		current[ref.Source()] = true
	}
	maps.DeleteFunc(r.Marks, func(source, _ string) bool { return !current[source] })
	var kept []provision.Fingerprint
	retired := 0
	for _, f := range slices.Backward(r.Fingerprints) {
		if !current[f.Source] {
			if retired++; retired > maxRetired {
				continue
			}
			if delivered {
				f.Alphabet = ""
			}
		}
		kept, current[f.Source] = append(kept, f), false
	}
	slices.Reverse(kept)
	r.Fingerprints = kept
}

// retireSecrets follows an apply that has succeeded. A service may still quote the secret of a file that is removed.
func (p *Preview) retireSecrets() error {
	if p.known == nil {
		return nil
	}
	for _, name := range p.spent {
		p.known.learn(name, p.known.file(name))
	}
	err := p.saveRecord(true)
	for _, name := range p.spent {
		if err == nil {
			err = p.known.home.DropSecret(p.known.run, name)
		}
	}
	return err
}

// saveRecord must be called before an apply's first request that could contain a secret.
func (p *Preview) saveRecord(delivered bool) error {
	s := p.known
	if s == nil || p.begin.Operation != state.Apply || len(s.record.Fingerprints)+len(s.record.Marks) == 0 {
		return nil
	}
	if s.record.unloaded != nil {
		return s.record.unloaded
	}
	s.record.trim(p.Resolved, delivered)
	// A record is plain data, which always encodes.
	text, _ := json.Marshal(s.record)
	_, err := s.home.SaveSecret(s.run, secretRecordFile, state.NewSecret(string(text)))
	return err
}
