//go:build conformance

package conformance

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const (
	managedResult   = "rosa-cli-results/hcp.json"
	unmanagedResult = "rosa-cli-results/hcp-unmanaged.json"
	classicResult   = "rosa-cli-results/classic.json"

	// The region and version that the rosa CLI was run with.
	recordedRegion, recordedVersion = "us-east-1", "4.19"

	keySetObject, discoveryObject = "keys.json", ".well-known/openid-configuration"
)

const roleConfig = `
apiVersion: shiftwiz/v1
kind: RoleConfig
name: demo
product: %s
region: %s
version: %q
roles: {accountPrefix: demo, operatorPrefix: demo, oidc: {type: %s}}
`

func TestRolesMatchTheRosaCLI(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ product, oidc, region, version, result string }{
		{"rosa-hcp", "Managed", recordedRegion, recordedVersion, managedResult},
		{"rosa-hcp", "Unmanaged", recordedRegion, recordedVersion, unmanagedResult},
		// Outside us-east-1, a bucket needs a location constraint.
		{"rosa-hcp", "Unmanaged", "eu-west-1", "4.20", unmanagedResult},
		{"rosa-classic", "Managed", recordedRegion, recordedVersion, classicResult},
	} {
		t.Run(c.product+" "+c.oidc+" in "+c.region, func(t *testing.T) {
			t.Parallel()
			want, ocm := rosaResult(t, c.result, c.region, c.version), newFakeOCM(t)
			aws := startMoto(t, c.region)
			before, shiftwiz := ocm.with(aws), newROSA(t, aws.url, serve(t, ocm))

			shiftwiz.apply(fmt.Sprintf(roleConfig, c.product, c.region, c.version, c.oidc))
			got := ocm.with(aws)
			checkSigningKey(t, got)
			sameAsRosaCLI(t, got, want)
			t.Logf("%d values compared", len(leaves(t, encoded(t, want))))

			shiftwiz.destroy("demo")
			same(t, "after the destroy", ocm.with(aws), before)
		})
	}
}

func sameAsRosaCLI(t *testing.T, got, want account) {
	t.Helper()
	for _, set := range got.tagSets() {
		dropOwnTags(t, set, "demo")
	}
	same(t, "against rosa", withoutRandomIDs(t, got), want)
}

// rosaResult returns the rosa CLI's recorded result, adapted to a region and version.
func rosaResult(t *testing.T, file, region, version string) account {
	t.Helper()
	text := strings.NewReplacer(recordedRegion, region, `"`+recordedVersion+`"`, `"`+version+`"`).Replace(string(externalData(t, file)))
	a := withoutRandomIDs(t, parseAccount(t, []byte(text)))
	for _, b := range a.Buckets {
		// rosa lists the claim "sub" twice.
		discovery := b.Objects[discoveryObject]
		discovery.JSON = bytes.Replace(discovery.JSON, []byte(`"iss","sub"]`), []byte(`"iss"]`), 1)
		b.Objects[discoveryObject] = discovery
	}
	return a
}

var (
	bucketSuffix = regexp.MustCompile(`-oidc-[a-z0-9]{8}$`)
	secretSuffix = regexp.MustCompile(`-[A-Za-z0-9]{6}$`)
	keyMaterial  = regexp.MustCompile(`"(kid|n)":"([-\w]+)"`)
)

// withoutRandomIDs masks each id by its value, so that a reference to another id still differs.
func withoutRandomIDs(t *testing.T, a account) account {
	t.Helper()
	text := string(encoded(t, a))
	for _, config := range a.Configs {
		text = strings.ReplaceAll(text, config.ID, "CONFIG")
		if config.Secret != "" {
			text = strings.ReplaceAll(text, config.Secret, secretSuffix.ReplaceAllString(config.Secret, "-RANDOM"))
		}
	}
	for _, b := range a.Buckets {
		text = strings.ReplaceAll(text, b.Name, bucketSuffix.ReplaceAllString(b.Name, "-oidc-RANDOM"))
	}
	// The recording keeps only the lengths of these values.
	for _, match := range keyMaterial.FindAllStringSubmatch(text, -1) {
		text = strings.ReplaceAll(text, match[2], fmt.Sprintf("<%d base64url chars>", len(match[2])))
	}
	return parseAccount(t, []byte(text))
}

// checkSigningKey checks what the masks hide: that the config, the secret and the key set belong together.
func checkSigningKey(t *testing.T, a account) {
	t.Helper()
	if len(a.Secrets) != 1 || len(a.Buckets) != 1 || len(a.Configs) != 1 {
		// A managed config has no key, and the comparison reports any other count.
		return
	}
	same(t, "the config's secret", a.Configs[0].Secret, a.Secrets[0].arn)
	key, err := x509.ParsePKCS1PrivateKey(a.Secrets[0].der)
	must(t, err)
	published := decoded[struct{ Keys []struct{ N string } }](t, a.Buckets[0].Objects[keySetObject].JSON)
	for _, public := range published.Keys {
		same(t, "the published modulus", public.N, base64.RawURLEncoding.EncodeToString(key.N.Bytes()))
	}
}

func (a account) tagSets() (all []tags) {
	for _, r := range a.Roles {
		all = append(all, r.Tags)
	}
	for _, p := range a.Policies {
		all = append(all, p.Tags)
	}
	for _, p := range a.Providers {
		all = append(all, p.Tags)
	}
	for _, s := range a.Secrets {
		all = append(all, s.Tags)
	}
	for _, b := range a.Buckets {
		all = append(all, b.Tags)
		for _, o := range b.Objects {
			all = append(all, o.Tags)
		}
	}
	return all
}

// dropOwnTags removes the tags that rosa does not set. Every resource that shiftwiz creates must have the first two.
func dropOwnTags(t *testing.T, set tags, name string) {
	t.Helper()
	if set["shiftwiz-run"] == "" || set["shiftwiz-name"] != name {
		t.Errorf("the tags %v do not name the run %s", set, name)
	}
	delete(set, "shiftwiz-run")
	delete(set, "shiftwiz-name")
	delete(set, "shiftwiz-oidc-config")
}
