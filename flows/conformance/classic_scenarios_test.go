//go:build conformance

package conformance

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/kms"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	everyClassicSetting = `
apiVersion: shiftwiz/v1
kind: Cluster
name: classic
product: rosa-classic
region: us-east-2
fips: true
roles: {accountPrefix: demo, operatorPrefix: demo}
aws: {privateLink: true, kmsKeyARN: %q}
api: {visibility: Private}
ingress: [{name: default, visibility: Private, routeSelector: type!=internal}]
network:
  subnets: [subnet-0a000000000000001, subnet-0a000000000000002, subnet-0a000000000000003]
  proxy:
    http: http://proxy.example.org:3128
    https: http://user:secret@proxy.example.org:3128
    noProxy: [.example.org]
    trustBundleFile: %q
pools:
  - {name: worker, minReplicas: 3, maxReplicas: 6, diskGiB: 200, labels: {tier: base}}
  - name: batch
    replicas: 3
    diskGiB: 500
    labels: {tier: batch}
    taints: ["dedicated=batch:NoSchedule"]
    securityGroups: [sg-0c000000000000002]
`
	classicInGovCloud = `
apiVersion: shiftwiz/v1
kind: Cluster
name: gov
product: rosa-classic
region: us-gov-west-1
`
)

func playClassic(t *testing.T, shiftwiz product, box *sandbox.Sandbox) {
	key, dir := sandboxKey(t, box), t.TempDir()
	cluster := fmt.Sprintf(everyClassicSetting, key.arn, writeFile(t, dir, "ca.pem", newAuthority(t)))
	shiftwiz.applyWaiting(cluster + sparePool)
	key.grant(classicGrants)
	shiftwiz.apply(cluster + sparePool)

	writeFile(t, dir, "ca.pem", newAuthority(t))
	shiftwiz.apply(strings.NewReplacer(
		":3128", ":8080",
		"[.example.org]", "[.example.org, .example.net]",
		"type=internal", "type=staff",
		"maxReplicas: 6", "maxReplicas: 9",
		"replicas: 3", "replicas: 6",
	).Replace(cluster))

	start, end := strings.Index(cluster, "  proxy:"), strings.Index(cluster, "pools:")
	shiftwiz.apply(strings.Replace(cluster[:start]+cluster[end:], ", routeSelector: type!=internal", "", 1))
	shiftwiz.destroy("classic")
}

func playHCPWithKeys(t *testing.T, shiftwiz product, box *sandbox.Sandbox) {
	key := sandboxKey(t, box)
	cluster := example(t, "rosa-hcp") + fmt.Sprintf("fips: true\naws: {kmsKeyARN: %q, etcdKMSKeyARN: %[1]q}\n", key.arn)
	shiftwiz.applyWaiting(cluster)
	key.grant(hcpGrants)
	shiftwiz.apply(cluster)
	shiftwiz.destroy("demo")
}

func playGovCloud(_ *testing.T, shiftwiz product, _ *sandbox.Sandbox) {
	shiftwiz.apply(classicInGovCloud)
	shiftwiz.destroy("gov")
}

func playCCS(_ *testing.T, shiftwiz product, _ *sandbox.Sandbox) {
	shiftwiz.apply(ccsCluster)
	shiftwiz.destroy("demo")
}

// sandboxKey creates a KMS key with the required tag but no grants, because a key policy can name only roles that exist.
func sandboxKey(t *testing.T, box *sandbox.Sandbox) kmsKey {
	key := newKey(t, kms.New(kms.Options{Region: "us-east-2", BaseEndpoint: new(serve(t, box)),
		HTTPClient:  &http.Client{Transport: loopback(t)},
		Credentials: credentials.NewStaticCredentialsProvider(sandbox.AccessKeyID, sandbox.SecretAccessKey, "")}))
	key.tag()
	key.grant(nil)
	return key
}

// newAuthority returns a CA certificate in PEM format.
func newAuthority(t *testing.T) string {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}
