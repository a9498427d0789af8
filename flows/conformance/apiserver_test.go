//go:build conformance

package conformance

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	controllersPath = "/apis/operator.openshift.io/v1/namespaces/openshift-ingress-operator/ingresscontrollers"
	routersPath     = "/api/v1/namespaces/openshift-ingress/services"
)

// apiServer is a real kube-apiserver on a real etcd, with OpenShift's IngressController CRD.
type apiServer struct {
	url, token string
	// certificate is the path of the server's self-signed certificate.
	certificate string
	client      *http.Client
}

func startAPIServer(t *testing.T) apiServer {
	t.Helper()
	etcd := externalProgram(t, "etcd", "etcd", "etcd=3.4.16")
	server := externalProgram(t, "kube-apiserver", "kube", "kubernetes-server=1.34.3")
	crd := externalData(t, "crds/operator.openshift.io_ingresscontrollers.yaml")
	dir, ports := t.TempDir(), freePorts(t, 3)
	store, peer := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	s := apiServer{url: "https://127.0.0.1:" + ports[2], token: rand.Text(), certificate: filepath.Join(dir, "certs", "apiserver.crt")}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	keyFile := writeFile(t, dir, "accounts.key", string(keyPEM))

	ended := make(chan string, 2)
	launch(t, ended, etcd, "--data-dir", filepath.Join(dir, "etcd"), "--listen-client-urls", store, "--advertise-client-urls", store,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	launch(t, ended, server, "--etcd-servers", store, "--bind-address", "127.0.0.1", "--secure-port", ports[2],
		"--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none", "--cert-dir", filepath.Dir(s.certificate),
		"--token-auth-file", writeFile(t, dir, "tokens.csv", s.token+",admin,admin,system:masters\n"),
		"--service-account-issuer", "https://127.0.0.1",
		"--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile)

	transport := loopback(t)
	s.client = &http.Client{Transport: transport, Timeout: time.Minute}
	await(t, ended, func() error {
		text, err := os.ReadFile(s.certificate)
		// The complete file contains the server's certificate, followed by its signer's.
		if err != nil || strings.Count(string(text), "-----END") < 2 {
			return errors.Join(err, errors.New("the server has not written its certificate yet"))
		}
		transport.TLSClientConfig = &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(text)
		return nil
	})
	await(t, ended, func() error { return s.do(t, http.MethodGet, "/readyz", body{}) })
	s.addCRD(t, crd)
	for _, name := range []string{"openshift-ingress-operator", "openshift-ingress"} {
		must(t, s.do(t, http.MethodPost, "/api/v1/namespaces", asJSON(`{"metadata": {"name": "`+name+`"}}`)))
	}
	await(t, ended, func() error { return s.do(t, http.MethodGet, controllersPath, body{}) })
	return s
}

func (s apiServer) addCRD(t *testing.T, crd []byte) {
	t.Helper()
	must(t, s.do(t, http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", body{"application/yaml", string(crd)}))
}

// freePorts finds unused ports, because kube-apiserver cannot choose its own.
func freePorts(t *testing.T, count int) (ports []string) {
	t.Helper()
	for range count {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", "127.0.0.1:0")
		must(t, err)
		defer func() { must(t, listener.Close()) }()
		ports = append(ports, strings.TrimPrefix(listener.Addr().String(), "127.0.0.1:"))
	}
	return ports
}

// launch runs a program until the test ends. If the program exits earlier, its error output is sent to ended.
func launch(t *testing.T, ended chan<- string, program string, args ...string) {
	t.Helper()
	var output strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	// The program must not inherit the user's settings or a proxy.
	command.Env, command.Stderr = []string{}, &output
	must(t, command.Start())
	done := make(chan struct{})
	go func() {
		defer close(done)
		err := command.Wait()
		ended <- fmt.Sprintf("%s ended (%v):\n%s", program, err, &output)
	}()
	t.Cleanup(func() { <-done })
}

func await(t *testing.T, ended <-chan string, ready func() error) {
	t.Helper()
	limit := time.After(operationLimit)
	for err := ready(); err != nil; err = ready() {
		select {
		case output := <-ended:
			t.Fatal(output)
		case <-limit:
			t.Fatalf("the API server was not ready within %s: %v", operationLimit, err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (s apiServer) do(t *testing.T, method, path string, b body) error {
	_, err := send(t, s.client, s.token, method, s.url+path, b)
	return err
}

func (s apiServer) patch(t *testing.T, path, text string) error {
	return s.do(t, http.MethodPatch, path+"?fieldValidation=Strict", body{"application/merge-patch+json", text})
}

// applyAs sets a controller's fields with server-side apply, as a field manager other than shiftwiz.
func (s apiServer) applyAs(t *testing.T, manager, name, metadata, spec string) error {
	return s.do(t, http.MethodPatch, controllersPath+"/"+name+"?fieldValidation=Strict&force=true&fieldManager="+manager,
		body{"application/apply-patch+yaml", fmt.Sprintf(
			"{apiVersion: operator.openshift.io/v1, kind: IngressController, metadata: {name: %s, %s}, spec: {%s}}", name, metadata, spec)})
}

// kubeconfig writes an administrator's kubeconfig. If authority is empty, the server's certificate cannot be verified.
func (s apiServer) kubeconfig(t *testing.T, authority string) string {
	return writeFile(t, t.TempDir(), "kubeconfig", fmt.Sprintf(`
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: admin, user: {token: %q}}]
`, s.url, authority, s.token))
}
