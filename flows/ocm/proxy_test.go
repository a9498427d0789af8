package ocm_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// certificate returns a different certificate on each call.
func certificate() string {
	public, private, err := ed25519.GenerateKey(nil)
	template := flowtest.Must(&x509.Certificate{SerialNumber: big.NewInt(1), IsCA: true, BasicConstraintsValid: true}, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE",
		Bytes: flowtest.Must(x509.CreateCertificate(rand.Reader, template, template, public, private))}))
}

func proxied(product, proxy string) spec.Spec {
	return cluster("c", product+"network: {subnets: [subnet-0a000000000000001, subnet-0b000000000000001], proxy: {"+proxy+"}}")
}

func eachInOwnAccount(t *testing.T, test func(w *world, product string)) {
	t.Parallel()
	for _, p := range inOwnAccount {
		t.Run(strings.Fields(p)[1], func(t *testing.T) {
			t.Parallel()
			test(newWorld(t), p)
		})
	}
}

func TestATrustBundleThatReadsBackMasked(t *testing.T) {
	eachInOwnAccount(t, func(w *world, p string) {
		first, second := certificate(), certificate()
		bundle := w.file(first + second)
		s := proxied(p, "trustBundleFile: "+bundle)
		requests := w.sent("P")
		id := w.Ready(s).Outputs.ClusterID
		w.Mentions(w.ocm(http.MethodGet, "/clusters/"+id, ""), `"additional_trust_bundle":"REDACTED"`)

		save := func(text string) { flowtest.Must(0, os.WriteFile(bundle, []byte(text), 0o600)) }
		save("\ufeff# The root\r\n" + strings.ReplaceAll(strings.TrimSpace(first)+second, "\n", " \r\n  "))
		w.Plans(s)
		w.lacks(requests(), "PATCH")
		save(second)
		w.Plans(s, "update proxy/c trustBundleFile")
		w.Ready(s)
		w.Mentions(requests(), "PATCH /clusters/"+id)

		save(second + "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n")
		w.Refused(s, "contains a private key, which must not be sent")
		save(first + second[:100])
		w.Refused(s, "truncated or damaged")
		save(first + strings.Join(slices.Delete(strings.Split(second, "\n"), 2, 3), "\n"))
		w.Refused(s, "certificate 2 of")
		flowtest.Must(0, os.Remove(bundle))
		w.Mentions(warnings(w.Plans(s)), "so shiftwiz assumes that the value is unchanged")
		w.lacks(requests()+w.journal("c"), "REDACTED")

		w.Ready(proxied(p, ""))
		w.lacks(w.ocm(http.MethodGet, "/clusters/"+id, ""), "REDACTED")
		w.Clean("c")
	})
}

func TestANoProxyListThatReadsBackReorderedAndLonger(t *testing.T) {
	eachInOwnAccount(t, func(w *world, p string) {
		const through = "https: 'http://proxy.example.org:3128', noProxy: "
		id := w.Ready(proxied(p, through+"[z.example.org, .a.example.org, 10.9.0.0/16, .svc]")).Outputs.ClusterID
		live := func() string { return w.ocm(http.MethodGet, "/clusters/"+id, "") }
		w.Mentions(flowtest.Field(live(), "no_proxy"), ".cluster.local", "z.example.org")
		w.Plans(proxied(p, through+"[.svc, 10.9.0.0/16, z.example.org, .a.example.org]"))

		// The service adds .svc again, and that must not cause a permanent difference.
		fewer := proxied(p, through+"[.a.example.org, 10.9.0.0/16]")
		w.Plans(fewer, "update proxy/c noProxy")
		w.Ready(fewer)
		w.lacks(live(), "z.example.org")
		w.Mentions(live(), ".a.example.org", "proxy.example.org")

		w.Plans(proxied(p, ""), "update proxy/c https noProxy")
		w.Ready(proxied(p, ""))
		w.Mentions(live(), `"proxy":{}`)
	})
}

func TestABundleThatChangesDuringTheInstallIsStillSeen(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.NoWait = true
	w.Expect(w.Apply(proxied("", "trustBundleFile: "+w.file(certificate()))), state.PhaseWaiting)
	w.NoWait = false
	patches := w.sent("PATCH")
	w.Ready(proxied("", "trustBundleFile: "+w.file(certificate())))
	w.Mentions(patches(), "additional_trust_bundle")
}

func TestAProxysPasswordIsASecret(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(password string) spec.Spec {
		return proxied("", "http: 'http://me:"+password+"@proxy.example.org:3128'")
	}
	w.Inject(flowtest.On("POST /clusters", func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		return ocmError(http.StatusBadRequest, "cannot reach "+flowtest.Field(compact(c.Body), "http_proxy"))(c, send)
	}))
	failed := w.Expect(w.Apply(with("Marker%40one")), state.PhaseFailed, "cannot reach http://me:[redacted]@proxy.example.org:3128")
	w.Inject(nil)
	// Only the stored spec is available, and it lacks the password.
	id := w.Expect(w.Resume("c"), state.PhaseReady).Outputs.ClusterID
	w.Mentions(w.ocm(http.MethodGet, "/clusters/"+id, ""), "http://me:Marker%40one@proxy.example.org:3128")
	w.Plans(with("Marker%40one"))
	p := w.Plans(with("Marker-two"), "update proxy/c http.password")
	w.Ready(with("Marker-two"))
	w.Mentions(w.ocm(http.MethodGet, "/clusters/"+id, ""), "me:Marker-two@")
	w.lacks(w.journal("c")+fmt.Sprintf("%v %+v %#v", failed, p.Changes, p.Resolved), "Marker")
}
