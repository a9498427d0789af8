package ocm

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"net/url"
	"slices"
	"strings"
)

const redacted = "REDACTED"

type proxy struct {
	HTTP    string `json:"http_proxy,omitempty"`
	HTTPS   string `json:"https_proxy,omitempty"`
	NoProxy string `json:"no_proxy,omitempty"`
}

func (k *cluster) proxy() proxy { return *cmp.Or(k.Spec.Proxy, &proxy{}) }

func admitProxy(_ *call, k *cluster) error {
	if k.proxy() == (proxy{}) {
		k.Spec.Proxy = nil
	}
	return cmp.Or(k.checkProxy(), k.setTrustBundle(k.Spec.TrustBundle))
}

// checkProxy does not quote the URLs, which may contain passwords.
func (k *cluster) checkProxy() error {
	unusable := func(raw string, schemes ...string) bool {
		u, err := url.Parse(raw)
		return raw != "" && (err != nil || u.Hostname() == "" || !slices.Contains(schemes, u.Scheme))
	}
	switch p := k.proxy(); {
	case p != proxy{} && !k.hasOwnVPC():
		return invalid("Attribute 'proxy' is only supported for clusters with 'aws.subnet_ids'")
	case unusable(p.HTTP, "http"):
		return invalid("Attribute 'proxy.http_proxy' must be a URL with the scheme 'http'")
	case unusable(p.HTTPS, "http", "https"):
		return invalid("Attribute 'proxy.https_proxy' must be a URL with the scheme 'http' or 'https'")
	case p.NoProxy != "" && p.HTTP+p.HTTPS == "":
		return invalid("Attribute 'proxy.no_proxy' needs 'proxy.http_proxy' or 'proxy.https_proxy'")
	}
	return nil
}

func (k *cluster) setTrustBundle(bundle string) error {
	switch {
	case bundle == "":
		k.Spec.TrustBundle = ""
	case !k.hasOwnVPC():
		return invalid("Attribute 'additional_trust_bundle' is only supported for clusters with 'aws.subnet_ids'")
	case !isCertificates(bundle):
		return invalid("Attribute 'additional_trust_bundle' must hold certificates in PEM form")
	default:
		k.Spec.TrustBundle = redacted
	}
	return nil
}

// isCertificates reports whether a text has PEM blocks, and all are certificates.
func isCertificates(text string) bool {
	found := false
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if _, err := x509.ParseCertificate(block.Bytes); err != nil || block.Type != "CERTIFICATE" {
			return false
		}
		found = true
	}
	return found
}

// proxyOutput sorts no_proxy, and adds what a cluster must always reach directly.
func (k *cluster) proxyOutput() *proxy {
	p, n := k.proxy(), k.Spec.Network
	if p.NoProxy == "" {
		return k.Spec.Proxy
	}
	entries := append(strings.FieldsFunc(p.NoProxy, func(r rune) bool { return r == ',' || r == ' ' }),
		".cluster.local", ".svc", "localhost", "127.0.0.1", n.MachineCIDR, n.ServiceCIDR, n.PodCIDR)
	slices.Sort(entries)
	p.NoProxy = strings.Join(slices.Compact(entries), ",")
	return &p
}
