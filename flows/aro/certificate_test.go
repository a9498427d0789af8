package aro_test

import (
	"crypto/sha256"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// addSecret creates a Secret in the cluster named c, as oc would.
func (w *world) addSecret(name string) {
	config := flowtest.Must(clientcmd.RESTConfigFromKubeConfig(flowtest.Must(w.box.Kubeconfig("c"))))
	config.Dial, config.Proxy = w.network.Dial, func(*http.Request) (*url.URL, error) { return nil, nil }
	secret := &unstructured.Unstructured{}
	secret.SetAPIVersion("v1")
	secret.SetKind("Secret")
	secret.SetName(name)
	flowtest.Must(flowtest.Must(dynamic.NewForConfig(config)).Resource(schema.GroupVersionResource{Version: "v1", Resource: "secrets"}).
		Namespace("openshift-ingress").Create(w.Context(), secret, metav1.CreateOptions{}))
}

func TestAProfileWaitsForItsCertificateSecretBeforeItIsWritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, secret := range []string{"first", "second"} {
		writes := w.count("ingresscontrollers")
		status := w.Expect(w.Apply(profiles(internal+", certificateSecret: "+secret)), state.PhaseWaiting,
			"oc create secret tls "+secret+" -n openshift-ingress --cert")
		if status.Next.Command != "shiftwiz resume c" || w.count("ingresscontrollers") != writes {
			t.Errorf("it waits with %+v, after %v", status.Next, w.Writes())
		}
		w.addSecret(secret)
		w.Expect(w.Resume("c"), state.PhaseReady)
	}
}

func TestTheDefaultProfileWaitsForItsCertificateSecretToo(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "domain: aro.example.org\ningress: [{name: default, certificateSecret: apps}]")
	w.Expect(w.Apply(s), state.PhaseWaiting)
	w.Kubeconfig = w.kubeconfig("c")
	w.Expect(w.Resume("c"), state.PhaseWaiting, "oc create secret tls apps", "shiftwiz resume c --kubeconfig FILE")
	if live := w.controllerSpec("default"); strings.Contains(live, "apps") {
		t.Errorf("the router was given a secret that does not exist: %s", live)
	}
	w.addSecret("apps")
	w.Expect(w.Resume("c"), state.PhaseReady)
}

func TestAMissingCertificateSecretIsReportedAndBlocksNoOtherChange(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), profiles(internal)
	w.Ready(s)
	w.addController("internal", `{"defaultCertificate":{"name":"lost"}}`)
	w.Mentions(w.warnings(w.Plans(s)), "oc create secret tls lost")
	s.Tags = map[string]string{"a": "b"}
	w.Ready(s)
}

func TestAnUnknownCAIsNamedWithTheCommandsThatTrustIt(t *testing.T) {
	t.Parallel()
	const address = "api.aro.example.org:6443"
	w := newWorld(t)
	s := cluster("c", "domain: aro.example.org\nazure: {"+inPublicZone+"}\ningress: [{"+internal+"}]")
	reason := w.Expect(w.Apply(s), state.PhaseWaiting, "shiftwiz credentials c --kubeconfig FILE", "openssl s_client -connect "+address,
		"oc config set-cluster c --kubeconfig FILE --certificate-authority ca.crt --embed-certs", "kube-apiserver-server-ca").Next.Reason

	// The user follows those steps.
	connection := tls.Client(flowtest.Must(w.network.Dial(t.Context(), "tcp", address)), &tls.Config{ServerName: "api.aro.example.org"})
	refusal, ok := errors.AsType[*tls.CertificateVerificationError](connection.HandshakeContext(t.Context()))
	if _ = connection.Close(); !ok {
		t.Fatal("the certificate was verified")
	}
	signer := refusal.UnverifiedCertificates[1].Raw
	w.Mentions(reason, strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(signer)), " ", ":"))
	provided := flowtest.Must(w.Products[spec.CloudAzure].Kubeconfig(t.Context(), w.Home, flowtest.Must(w.Home.Read("c"))))
	config := flowtest.Must(clientcmd.Load([]byte(provided.Reveal())))
	config.Clusters["c"].CertificateAuthorityData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signer})
	w.Kubeconfig = w.file("trusting", string(flowtest.Must(clientcmd.Write(*config))))
	w.Expect(w.Resume("c"), state.PhaseReady)
}
