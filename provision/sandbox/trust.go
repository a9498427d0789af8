package sandbox

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/pki"
)

// seedFile is separate from the store, so that connections survive a Reset. Any content is a valid seed, so the file cannot be damaged.
const seedFile = "tls.seed"

// trust is the sandbox's two certificate authorities.
type trust struct {
	// public simulates the public authorities that every system trusts.
	public *pki.Authority
	// clusters issues the certificates that a real cluster would sign itself.
	clusters *pki.Authority
}

// loadTrust loads or creates the authorities. The caller must hold the store's lock.
func loadTrust(dir string) (trust, error) {
	path := filepath.Join(dir, seedFile)
	seed, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		seed = []byte(rand.Text())
		err = os.WriteFile(path, seed, 0o600)
	}
	public, publicErr := pki.Derive(seed, "shiftwiz sandbox root")
	clusters, clustersErr := pki.Derive(seed, "shiftwiz sandbox cluster signer")
	return trust{public, clusters}, errors.Join(err, publicErr, clustersErr)
}

func (s *Sandbox) tlsConfig() *tls.Config {
	// A client certificate is checked with the request, so that a bad one is a 401.
	return &tls.Config{MinVersion: tls.VersionTLS12, ClientAuth: tls.RequestClientCert, GetCertificate: s.certificate}
}

func (s *Sandbox) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	authority := s.trust.public
	if !azure.Serves(hello.ServerName) && !azure.ServesBlobs(hello.ServerName) {
		err := s.peek(func(w *world) error {
			if w.Kube.SelfSigned(hello.ServerName) {
				authority = s.trust.clusters
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return authority.Server(hello.ServerName)
}
