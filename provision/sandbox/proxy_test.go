package sandbox_test

import (
	"encoding/json"
	"strings"
	"testing"
)

// certificate returns a PEM certificate as a JSON string.
func (c *client) certificate() string {
	return string(must(json.Marshal(string(c.connection.Roots()))))
}

func TestAProxyReadsBackAlteredAndCanBeCleared(t *testing.T) {
	for name, prepare := range map[string]func(*client) product{
		"hosted":  func(c *client) product { return product{c, clusterBody(c.prepare(), "{}")} },
		"classic": (*client).classic,
		"osd":     func(c *client) product { return c.ccs(c.createAccessKey("osdCcsAdmin")) },
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, instant)
			const url = "http://me:secret@proxy.invalid:3128"
			id := prepare(c).create(`{"aws": {` + oneZonePair + `}, "additional_trust_bundle": ` + c.certificate() + `,
				"proxy": {"http_proxy": "` + url + `", "no_proxy": "z.example.org,a.example.org"}}`)
			const added = ".cluster.local,.svc,10.128.0.0/14,10.20.0.0/16,127.0.0.1,172.30.0.0/16,"
			got := c.get(id)
			c.want([]string{got.Proxy().HTTPProxy(), got.Proxy().NoProxy(), got.AdditionalTrustBundle()},
				[]string{url, added + "a.example.org,localhost,z.example.org", "REDACTED"})

			for patch, reason := range map[string]string{
				`{"additional_trust_bundle": "REDACTED"}`: "PEM",
				`{"additional_trust_bundle": ` + strings.ReplaceAll(c.certificate(), "CERTIFICATE", "PRIVATE KEY") + `}`: "PEM",
				`{"proxy": {"http_proxy": ""}}`:                      "no_proxy",
				`{"proxy": {"http_proxy": "https://proxy.invalid"}}`: "scheme",
				`{"fips": true}`:  "unknown field",
				`{"id": "other"}`: "can't be changed",
			} {
				c.wantRefusal(c.patch(got.HREF(), patch), 400, reason)
			}
			check(c.patch(got.HREF(), `{"proxy": {"no_proxy": "localhost,a.example.org"}}`))
			got = c.get(id)
			c.want([]string{got.Proxy().HTTPProxy(), got.Proxy().NoProxy(), got.AdditionalTrustBundle()},
				[]string{url, added + "a.example.org,localhost", "REDACTED"})
			body := string(must(c.send(c.ocm.Patch(), got.HREF(),
				`{"proxy": {"http_proxy": "", "no_proxy": ""}, "additional_trust_bundle": ""}`)))
			c.want([]bool{strings.Contains(body, `"proxy":{}`), strings.Contains(body, "REDACTED")}, []bool{true, false})
		})
	}
}
