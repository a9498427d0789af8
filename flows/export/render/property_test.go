package render_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// drawer generates valid specs, and remembers each text that a user might have typed into one.
type drawer struct {
	*rapid.T
	texts []string
}

// The pieces of each kind of text. Each kind also includes the pieces of the previous one.
var (
	labelPieces = []string{"no", "y", "on", "1.10", "010", "1e3", "0x1f", "null", "true", "for", "1_000", "2026-12-25", "a"}
	asciiPieces = append([]string{"=", "-", "+", "@", ".inf"}, labelPieces...)
	tagPieces   = append([]string{"é", "日本"}, asciiPieces...)
	namePieces  = append([]string{"$", "${", "{", "}", `"`, "'", "#", "~x", "*", "!", "[", ",", "|", "`", "😀",
		"$${var.x}"}, tagPieces...)
	wordPieces = append([]string{"%{", "%", "%s", `\`, ":", "/", "<<", "&", "?", "12:30"}, namePieces...)
	anyPieces  = append([]string{"\n", "\r\n", "\t", " ", ": ", " #", "\n---\n", "\u2028", "\u0085", "\ufeff",
		"\x1b[2J", "\x7f", "\x00"}, wordPieces...)
)

func (d *drawer) text(pieces []string) string {
	// A file's values lose the space around them.
	text := strings.TrimSpace(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4).Draw(d.T, "text"), ""))
	if text == "" {
		text = "blank"
	}
	d.texts = append(d.texts, text)
	return text
}

func (d *drawer) chance() bool { return rapid.Bool().Draw(d.T, "chance") }

func (d *drawer) pairs(keys, values []string) map[string]string {
	return map[string]string{d.text(keys): d.text(values)}
}

func (d *drawer) spec() spec.Spec {
	s := spec.Spec{APIVersion: spec.APIVersion, Kind: spec.KindCluster, Region: "us-east-2",
		Name:    rapid.SampledFrom([]string{"no", "null", "y", "payments", strings.Repeat("long-", 10) + "name"}).Draw(d.T, "name"),
		Version: rapid.SampledFrom([]string{"", "4.20", "4.20.10"}).Draw(d.T, "version"),
		Product: rapid.SampledFrom([]spec.Product{spec.ROSAHCP, spec.ROSAClassic, spec.OSD, spec.ARO}).Draw(d.T, "product")}
	if s.Product != spec.OSD && s.Product != spec.ARO {
		s.Roles = d.roles()
		if s.Roles.MadeHere() && d.chance() && d.chance() {
			s.Kind, s.Tags = spec.KindRoleConfig, d.pairs(tagPieces, tagPieces)
			return s
		}
	}
	if d.chance() {
		s.API.Visibility = spec.Private
	}
	if d.chance() {
		s.Ingress = []spec.Ingress{{Name: "on", Domain: "on.example.org", RouteSelector: "no=1.10"}}
	}
	if s.Product == spec.ARO {
		s.Region, s.Tags = "eastus", d.pairs(namePieces, anyPieces)
		return s
	}
	if s.Product == spec.OSD {
		s.AWS.CCS = new(d.chance())
	}
	if s.OwnAccount() {
		d.ownAccount(&s)
	}
	s.DeleteProtection, s.Groups = new(d.chance()), map[string][]string{spec.ClusterAdmins: {d.text(namePieces)}}
	s.IdentityProviders = d.providers()
	s.Pools = []spec.Pool{{Name: "main"}, {Name: "off", Labels: d.pairs(labelPieces, labelPieces),
		Taints: []spec.Taint{{Key: d.text(labelPieces), Value: d.text(labelPieces), Effect: "NoSchedule"}}}}
	if d.chance() {
		s.Pools[1].MinReplicas, s.Pools[1].MaxReplicas = new(3), new(6)
	}
	return s
}

func (d *drawer) roles() spec.Roles {
	switch rapid.IntRange(0, 3).Draw(d.T, "roles") {
	case 0:
		return spec.Roles{}
	case 1:
		return spec.Roles{Ref: "off"}
	case 2:
		return spec.Roles{OIDC: spec.OIDC{ID: "0123"}}
	default:
		return spec.Roles{AccountPrefix: "1.10", Path: "/no/", ExternalID: d.text([]string{"no", "12:30", "1e3", "a@b", "=+"}),
			OIDC: spec.OIDC{Type: spec.Unmanaged}}
	}
}

func (d *drawer) ownAccount(s *spec.Spec) {
	s.Tags, s.AWS.AccountID = d.pairs(asciiPieces, asciiPieces), "012345678901"
	if s.Network.MultiAZ = new(d.chance()); d.chance() {
		s.Network = spec.Network{Subnets: []string{"subnet-0a000000000000001", "subnet-0b000000000000001"}}
	}
	if d.chance() {
		s.Network.Proxy.HTTPS = spec.ParseProxyURL("http://" + url.UserPassword("${me}$", "Planted").String() + "@proxy.example.org:3128")
	}
}

func (d *drawer) providers() []spec.IdentityProvider {
	secret, words := spec.Secret{Env: "no"}, func() []string { return []string{d.text(wordPieces)} }
	switch rapid.IntRange(0, 4).Draw(d.T, "providers") {
	case 0:
		return []spec.IdentityProvider{{Name: "1", HTPasswd: &spec.HTPasswd{Users: []spec.User{{Name: d.text(namePieces)}}}}}
	case 1:
		return []spec.IdentityProvider{{Name: "a-b", GitHub: &spec.GitHub{ClientID: d.text(wordPieces), ClientSecret: secret,
			Organizations: []string{d.text(labelPieces)}}},
			{Name: "a_b", Google: &spec.Google{ClientID: d.text(wordPieces), ClientSecret: secret, HostedDomain: "example.org"}}}
	case 2:
		return []spec.IdentityProvider{{Name: "no", LDAP: &spec.LDAP{URL: "ldaps://ldap.example.org/?${uid}",
			BindDN: d.text(anyPieces), BindPassword: secret,
			Attributes: spec.LDAPAttributes{Email: words()}}}}
	case 3:
		// No such file exists, so its path gets into a note.
		pieces := rapid.SampledFrom([]string{"\r", "\u2028", "\x1b[2J", "${x}", "%s"})
		path := "/absent/" + strings.Join(rapid.SliceOfN(pieces, 0, 3).Draw(d.T, "path"), "") + ".pem"
		return []spec.IdentityProvider{{Name: "no", GitLab: &spec.GitLab{ClientID: d.text(wordPieces), ClientSecret: secret,
			URL: "https://example.org", CAFile: spec.Path(path)}}}
	default:
		return []spec.IdentityProvider{{Name: "no", OpenID: &spec.OpenID{ClientID: d.text(wordPieces), ClientSecret: secret,
			Issuer: "https://example.org",
			Claims: spec.Claims{Groups: words()}, ExtraScopes: words(), ExtraAuthorizeParameters: d.pairs(anyPieces, anyPieces)}}}
	}
}

// literals are all the strings and keys of a module that are text and nothing else.
func literals(body *hclsyntax.Body) (texts []string) {
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if expr, ok := node.(hclsyntax.Expression); ok {
			if value, problems := expr.Value(nil); !problems.HasErrors() && value.Type() == cty.String {
				texts = append(texts, value.AsString())
			}
		}
		return nil
	})
	return texts
}

func TestAnyValidSpecSurvivesItsExport(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		d := &drawer{T: t}
		typed := d.spec()
		s, err := export.Offline(typed)
		if problems := spec.Validate(typed); len(problems) > 0 || err != nil {
			t.Fatalf("the spec is not valid: %v %v", problems, err)
		}
		bundle := func(s export.Subject, format export.Format) export.Bundle {
			b, err := render.Bundle(s, format)
			if err != nil || strings.Contains(b.Text(), "Planted") || strings.ContainsAny(b.Text()+fmt.Sprint(b.Notes), "\x1b\r\x00") {
				t.Fatalf("%s: %v in %q", format, err, b.Text())
			}
			return b
		}

		text := bundle(s, export.Spec).Text()
		file, err := spec.Load("spec.yaml", strings.NewReader(text), "")
		if err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		want, _ := json.Marshal(s.Spec)
		if got, _ := json.Marshal(file.Spec); string(got) != string(want) {
			t.Fatalf("%s\nloads as %s\nwant     %s", text, got, want)
		}
		if again, err := export.Offline(file.Spec); err != nil || bundle(again, export.Spec).Text() != text {
			t.Fatalf("a second export differs from\n%s%v", text, err)
		}
		// A reader of YAML 1.1 that knows nothing of the fields must find the same text too.
		plain, err := kubeyaml.YAMLToJSON([]byte(text))
		escaped := strings.NewReplacer("\x7f", `\u007f`, "\u0085", `\u0085`, "\ufeff", `\ufeff`).Replace(string(want))
		sorted, _ := kubeyaml.YAMLToJSON([]byte(escaped))
		if err != nil || string(plain) != string(sorted) {
			t.Fatalf("%s\nreads as %s\nwant     %s (%v)", text, plain, sorted, err)
		}

		module := bundle(s, export.HCL)
		found := literals(parsed(t, module))
		for _, text := range d.texts {
			if !slices.Contains(found, text) {
				t.Fatalf("%q is not in\n%s", text, module.Text())
			}
		}
	})
}
