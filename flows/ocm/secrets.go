package ocm

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// The names of a run's secret files are part of the state format.
const (
	markKeyFile   = "mark-key"
	accessKeyFile = flows.AccessKeyFile
)

func passwordFile(provider, user string) string {
	sum := sha256.Sum256([]byte(provider + "/" + user))
	return "password-" + hex.EncodeToString(sum[:8])
}

// specsFile matches the names that passwordFile and flows.ProxyFile give.
var specsFile = regexp.MustCompile(`^(password-[0-9a-f]{16}|proxy-https?)$`)

// secretFiles lists those that a spec has use for once its run is ready.
func secretFiles(s spec.Spec) []string {
	var files []string
	for key, address := range proxyURLs(s.Network.Proxy) {
		if _, needed := address.Password(); needed {
			files = append(files, flows.ProxyFile(key))
		}
	}
	for _, p := range s.IdentityProviders {
		for _, user := range users(p) {
			if user.Password == (spec.Secret{}) {
				files = append(files, passwordFile(p.Name, user.Name))
			}
		}
	}
	return files
}

// openSecrets tells a rotated secret by the marks in the journal's identity providers.
func openSecrets(req flows.Request) *flows.Secrets {
	sent := map[spec.Secret][]ocm.Mark{}
	for _, p := range req.Before.Resolved.IdentityProviders {
		_, out, _ := provision.Stored(req.Run.Nodes[providerNode(p.Name)], ocm.IdentityProvider{})
		for _, user := range users(p) {
			sent[user.Password] = append(sent[user.Password], out.Users[user.Name])
		}
		for _, ref := range (spec.Spec{IdentityProviders: []spec.IdentityProvider{p}}).References() {
			sent[ref.Secret] = append(sent[ref.Secret], out.Secret)
		}
	}
	key, _ := req.Home.Secret(req.Typed.Name, markKeyFile) // Without the key no mark matches, which is the safe answer.
	return flows.OpenSecrets(req, func(from spec.Secret, text state.Secret) bool {
		return slices.ContainsFunc(sent[from], func(mark ocm.Mark) bool { return mark != "" && mark != ocm.Unseen && mark != markOf(key, text) })
	})
}

// spentFiles are of no more use once the run is ready. The access key's is among them: only the create needs it.
// The folder tells, and not the stored spec, which an apply that then stopped has replaced already.
func (f *preflight) spentFiles() []string {
	inUse := secretFiles(f.spec)
	return append(slices.DeleteFunc(f.Home.SecretNames(f.Typed.Name), func(name string) bool {
		return !specsFile.MatchString(name) || slices.Contains(inUse, name)
	}), accessKeyFile)
}

// markOf is keyed, since a plain hash in the journal would let anyone who reads it try passwords.
func markOf(key, text state.Secret) ocm.Mark {
	mac := hmac.New(sha256.New, []byte(key.Reveal()))
	mac.Write([]byte(text.Reveal()))
	return ocm.Mark(fmt.Sprintf("[%x]", mac.Sum(nil)[:6]))
}

// made gives the secret that the run has in a file, or a new one that is saved when the run starts.
func (f *preflight) made(file string, generate func() string) (state.Secret, error) {
	if secret, ok := f.secrets[file]; ok {
		return secret, nil
	}
	secret, err := f.Home.Secret(f.Typed.Name, file)
	if err == nil && secret.Reveal() == "" {
		secret = state.NewSecret(generate())
		f.secrets[file] = secret
	}
	return secret, err
}

// source is a secret or a file that the spec names.
type source struct {
	key, fix string
	read     func() (state.Secret, error)
	// delivered is the mark of what the service was last sent for it, if anything.
	delivered ocm.Mark
}

// hold hands a source's text to the client. One that cannot be read does no harm once the service has it.
func (f *preflight) hold(check *flows.Check, from source) ocm.Mark {
	text, err := from.read()
	if err != nil && from.delivered != "" && f.Adopting == provision.NotAdopting {
		if changed := f.known.Unchanged(from.key, string(from.delivered)); changed != nil {
			err, from.delivered = fmt.Errorf("%w, and %w", err, changed), ""
		}
	}
	switch {
	case err != nil && (from.delivered == ocm.Unseen || f.Adopting == provision.Importing):
		return ocm.Unseen
	case err != nil && f.Adopting == provision.Recovering:
		check.Warn(fmt.Sprintf("%s: %v, so it stays as the service has it", from.key, err))
		return ocm.Unseen
	case err != nil && from.delivered != "":
		check.Warn(fmt.Sprintf("%s: %v, so it is taken to be unchanged", from.key, err))
		return from.delivered
	case err != nil:
		check.Problems.Add(from.key, err.Error(), from.fix)
		return ""
	}
	key, err := f.made(markKeyFile, rand.Text)
	check.Fail("read the run's secrets", err)
	mark := markOf(key, text)
	f.known.Sending(from.key, text, string(mark))
	f.ocm.Hold(mark, text)
	return mark
}

func (f *preflight) holdSecret(check *flows.Check, key string, from spec.Secret, delivered ocm.Mark) ocm.Mark {
	if from == (spec.Secret{}) {
		return ""
	}
	return f.hold(check, source{key, "put the secret there", func() (state.Secret, error) { return flows.ReadSecret(from) }, delivered})
}

func (f *preflight) holdCertificates(check *flows.Check, key string, path spec.Path, delivered ocm.Mark) ocm.Mark {
	if path == "" {
		return ""
	}
	text, err := flows.ReadCertificates(path)
	if !errors.Is(err, fs.ErrNotExist) {
		// A file that is there and is wrong is a change, and not a file out of reach.
		delivered = ""
	}
	return f.hold(check, source{key, "give a file of PEM certificates alone", func() (state.Secret, error) { return state.NewSecret(text), err }, delivered})
}

// passwordFault says which of the service's rules a password breaks, or is empty. The service sees only its hash.
func passwordFault(password string) string {
	has := func(sort func(rune) bool) bool { return strings.ContainsFunc(password, sort) }
	switch {
	case has(func(r rune) bool { return r <= ' ' || r > '~' }):
		return "has a space, or a character outside ASCII"
	case len(password) < 14:
		return "is shorter than 14 characters"
	case len(password) > 72:
		return "is longer than the 72 characters that bcrypt takes"
	case !has(unicode.IsUpper) || !has(unicode.IsLower) || !has(func(r rune) bool { return !unicode.IsLetter(r) }):
		return "lacks an upper-case letter, a lower-case letter, or a digit or symbol"
	default:
		return ""
	}
}

// newPassword has 100 random bits, in groups that can be read out and that no shell expands.
func newPassword() string {
	for {
		t := rand.Text()
		if password := t[:5] + "-" + strings.ToLower(t[5:10]) + "-" + t[10:15] + "-" + strings.ToLower(t[15:20]); passwordFault(password) == "" {
			return password
		}
	}
}
