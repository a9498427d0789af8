package kube

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// plainWord needs no quoting in a shell.
var plainWord = regexp.MustCompile(`^\w[-\w.:/@]*$`)

func wordOr(text, placeholder string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return placeholder
}

// howToTrust returns advice for a certificate from an unknown CA, and "" for any other certificate error. With a custom domain, the
// cluster signs its own certificate, and no Azure call returns the CA. The CA is valid for years longer than the certificate.
func (c *connection) howToTrust(refusal *tls.CertificateVerificationError) string {
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](refusal.Err); !unknown {
		return ""
	}
	advice := "; the cluster's CA is in the ConfigMap openshift-config-managed/kube-apiserver-server-ca"
	server, err := url.Parse(c.config.rest.Host)
	if chain := refusal.UnverifiedCertificates; err == nil && len(chain) > 1 && chain[1].IsCA {
		advice += fmt.Sprintf("; the server presents a CA with the SHA-256 fingerprint %s; if you trust this network or have "+
			"compared the two CAs, save it with `openssl s_client -connect %s -showcerts </dev/null | awk '/BEGIN CERT/{n++} n==2' | "+
			"openssl x509 -sha256 -fingerprint -out ca.crt`",
			strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(chain[1].Raw)), " ", ":"), wordOr(server.Host, "HOST:PORT"))
	}
	return advice + "; add the CA with `oc config set-cluster " + wordOr(c.config.cluster, "CLUSTER") +
		" --kubeconfig FILE --certificate-authority ca.crt --embed-certs`"
}
