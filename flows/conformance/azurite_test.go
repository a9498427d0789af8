//go:build conformance

package conformance

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

// Azurite has one account, and takes its name from the host as Azure does.
const azuriteAccount, azuriteHost = "devstoreaccount1", azuriteAccount + ".blob.core.windows.net"

// azurite is a transport that takes the account's requests to Microsoft's emulator on loopback. The emulator has no sign-in
// service or Resource Manager, so all other requests go to the sandbox, which does not know the account.
type azurite struct {
	t             *testing.T
	blobs, others http.RoundTripper
	// audience replaces the one that the client asks for, if it is set.
	audience string
}

func startAzurite(t *testing.T) azurite {
	t.Helper()
	folder := t.TempDir()
	roots := writeCertificate(t, folder, azuriteHost)
	address := runAzurite(t, folder)
	blobs := &http.Transport{TLSClientConfig: &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: roots}, MaxIdleConnsPerHost: 64,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		}}
	t.Cleanup(blobs.CloseIdleConnections)
	return azurite{t: t, blobs: blobs, others: startAzure(t, "instant", false).Transport()}
}

// writeCertificate saves a self-signed cert.pem and its key.pem, and returns a pool that trusts it.
func writeCertificate(t *testing.T, folder, host string) *x509.CertPool {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().AddDate(0, 0, 1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	public, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), x509.NewCertPool()
	must(t, os.WriteFile(filepath.Join(folder, "cert.pem"), public, 0o600))
	must(t, os.WriteFile(filepath.Join(folder, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	roots.AppendCertsFromPEM(public)
	return roots
}

var azuriteListening = regexp.MustCompile(`successfully listens on https://(127\.0\.0\.1:\d+)`)

// runAzurite lets the server choose its port, and returns its address.
func runAzurite(t *testing.T, folder string) (address string) {
	t.Helper()
	program := externalProgram(t, "azurite-blob", "azurite",
		"nodejs=22.22.3, and then that environment's npm install --global azurite@3.37.0")
	server := exec.CommandContext(t.Context(), program, "--blobHost", "127.0.0.1", "--blobPort", "0", "--disableTelemetry",
		"--inMemoryPersistence", "--silent", "--oauth", "basic", "--cert", "cert.pem", "--key", "key.pem")
	// Azurite must not inherit the user's accounts or a proxy, and needs a newer Node.js than the machine may have.
	path := inRepo(t, ".tools/azurite/bin") + string(os.PathListSeparator) + os.Getenv("PATH")
	server.Dir, server.Env = folder, []string{"PATH=" + path, "HOME=" + folder}
	log, err := server.StdoutPipe()
	must(t, err)
	server.Stderr = server.Stdout
	must(t, server.Start())
	// Cancelling the test's context kills the server, so Wait always returns an error.
	t.Cleanup(func() { _ = server.Wait() })
	return awaitListening(t, "azurite-blob", log, azuriteListening)
}

// RoundTrip also issues the tokens for storage, because Azurite accepts only those that have Entra's own issuer.
func (a azurite) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host == azuriteHost {
		return a.blobs.RoundTrip(request)
	}
	if !strings.HasSuffix(request.URL.Path, "/oauth2/v2.0/token") {
		return a.others.RoundTrip(request)
	}
	form := request.Clone(request.Context())
	if err := form.ParseForm(); err != nil {
		return nil, err
	}
	audience, _, _ := strings.Cut(form.PostForm.Get("scope"), "/.default")
	if strings.Contains(audience, "//management.") {
		form.Body = io.NopCloser(strings.NewReader(form.PostForm.Encode()))
		return a.others.RoundTrip(form)
	}
	issued := jwt.NewNumericDate(time.Now().Add(-time.Minute))
	claims := jwt.MapClaims{"aud": cmp.Or(a.audience, audience), "iat": issued, "nbf": issued, "exp": issued.Add(time.Hour).Unix(),
		"iss": "https://sts.windows.net/" + sandbox.AzureTenantID + "/"}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte("unchecked"))
	reply := fmt.Appendf(nil, `{"token_type":"Bearer","expires_in":3540,"access_token":%q}`, token)
	return &http.Response{StatusCode: http.StatusOK, Request: request, Body: io.NopCloser(bytes.NewReader(reply))}, err
}

// open returns the product's store for a container and prefix.
func (a azurite) open(folder string) state.ObjectStore {
	a.t.Helper()
	at, err := state.ParseLocation("azblob://" + azuriteAccount + "/" + folder)
	must(a.t, err)
	store, err := azureAccess(spec.AzurePublic, a).OpenStore(at, azure.Placement{}, noLog)
	must(a.t, err)
	return store
}
