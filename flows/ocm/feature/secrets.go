package feature

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// The names of a run's secret files are part of the state format.
const markKeyFile = "mark-key"

// specFile matches the names that passwordFile and flows.ProxyFile return.
var specFile = regexp.MustCompile(`^(password-[0-9a-f]{16}|proxy-https?)$`)

// Secrets reads the secrets and certificates that a spec names. It passes their text to the OCM client, and returns
// marks, which take the place of the text in the journal.
type Secrets struct {
	// Check has a name only if a feature has asked for a secret or a certificate.
	Check flows.Check
	// New contains the secrets to save when the run starts, by file name.
	New map[string]state.Secret

	env   base.Env
	inUse []string
}

// NewSecrets returns the Secrets of one preflight.
func NewSecrets(env base.Env) *Secrets { return &Secrets{env: env, New: map[string]state.Secret{}} }

// keep records that the spec still needs a secret file.
func (s *Secrets) keep(file string) { s.inUse = append(s.inUse, file) }

// Unused lists the files to delete when the run is ready. It reads the directory, and not the stored spec,
// because an apply that stopped early has already replaced the stored spec.
func (s *Secrets) Unused() []string {
	return slices.DeleteFunc(s.env.Home.SecretNames(s.env.Typed.Name), func(name string) bool {
		return !specFile.MatchString(name) || slices.Contains(s.inUse, name)
	})
}

// generated returns the secret in one of the run's files. If there is none, it generates one.
func (s *Secrets) generated(file string, generate func() string) (state.Secret, error) {
	if secret, ok := s.New[file]; ok {
		return secret, nil
	}
	secret, err := s.env.Home.Secret(s.env.Typed.Name, file)
	if err == nil && secret.Reveal() == "" {
		secret = state.NewSecret(generate())
		s.New[file] = secret
	}
	return secret, err
}

// source is a spec key that names a secret or a file.
type source struct {
	key, fix string
	// sent is the mark of the text that the service last received for the key, if any.
	sent ocm.Mark
}

// register takes the result of reading a source, and returns its mark.
// A source that cannot be read is not a problem if the service already has its text.
func (s *Secrets) register(from source, text state.Secret, err error) ocm.Mark {
	adopting := s.env.Adopting
	if err != nil && from.sent != "" && adopting == provision.NotAdopting {
		if changed := s.env.Known.Unchanged(from.key, string(from.sent)); changed != nil {
			err, from.sent = fmt.Errorf("%w, and %w", err, changed), ""
		}
	}
	switch {
	case err == nil:
		key, err := s.generated(markKeyFile, rand.Text)
		s.Check.Fail("read the saved secrets", err)
		mark := markOf(key, text)
		s.env.Known.Sending(from.key, text, string(mark))
		s.env.OCM.AddSecret(mark, text)
		return mark
	case from.sent == ocm.Unseen || adopting == provision.Importing:
		return ocm.Unseen
	case adopting == provision.Recovering:
		s.Check.Warn(fmt.Sprintf("%s: %v, so the cluster keeps its current value", from.key, err))
		return ocm.Unseen
	case from.sent != "":
		s.Check.Warn(fmt.Sprintf("%s: %v, so shiftwiz assumes that the value is unchanged", from.key, err))
		return from.sent
	default:
		s.Check.Unreadable(from.key, err, from.fix)
		return ""
	}
}

const secretsCheck = "Secrets and certificates"

func (s *Secrets) secret(key string, from spec.Secret, sent ocm.Mark) ocm.Mark {
	if s.Check.Name = secretsCheck; from == (spec.Secret{}) {
		return ""
	}
	text, err := s.env.Known.Read(from)
	return s.register(source{key, "store the secret in that variable or file", sent}, text, err)
}

func (s *Secrets) certificates(key string, file spec.Path, sent ocm.Mark) ocm.Mark {
	if s.Check.Name = secretsCheck; file == "" {
		return ""
	}
	text, err := s.env.Known.Certificates(file)
	if !errors.Is(err, fs.ErrNotExist) {
		// A file that exists and is invalid has changed, so the service does not have its text.
		sent = ""
	}
	return s.register(source{key, "use a file that contains only PEM certificates", sent}, state.NewSecret(text), err)
}

// markOf uses a keyed hash, because a plain hash would let anyone who reads the journal test passwords against it.
func markOf(key, text state.Secret) ocm.Mark {
	mac := hmac.New(sha256.New, []byte(key.Reveal()))
	mac.Write([]byte(text.Reveal()))
	return ocm.Mark(fmt.Sprintf("[%x]", mac.Sum(nil)[:6]))
}
