package rhcs

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func (c cluster) access() {
	for i, p := range c.Spec.IdentityProviders {
		kind, settings := c.providerSettings(fmt.Sprintf("identityProviders[%d]", i), p)
		b := c.File(accessFile).Resource("rhcs_identity_provider", p.Name).Import(c.liveID+","+p.Name).Set("cluster", c.id).
			Text("name", p.Name).Text("mapping_method", string(p.MappingMethod)).Set(string(kind), settings.Object())
		if c.Importing {
			b.Ignore(kind).Comment("An import does not read secrets, and rhcs cannot update a provider. To change it, apply with -replace.")
		}
	}
	groups := tf.Attrs()
	for _, group := range slices.Sorted(maps.Keys(c.Spec.Groups)) {
		users := tf.Strings(c.Spec.Groups[group])
		if groups.Set(group, users); c.IsNew() && users != "" {
			c.File(accessFile).Resource("rhcs_group_membership", group).Set("for_each", tf.Code("toset(%s)", users)).
				Set("cluster", c.id).Text("group", group).Set("user", "each.key")
		}
	}
	if members := groups.Object(); c.Importing && members != "" {
		c.Omit("groups", "rhcs cannot import a membership, or add one that exists. The members are unchanged, and are only an output.")
		c.Output("group_members", "The administrators, which this module does not manage.", members)
	}
}

// certificates copies a file into the module, because it is not secret and exists only on this machine.
func (w *writer) certificates(key, name string, path spec.Path) tf.Expr {
	if path == "" {
		return ""
	}
	text, err := flows.ReadCertificates(path)
	if err != nil {
		w.Note("%s: %v, so the certificates are a variable.", key, err)
		return w.Variable(tf.Variable{Name: name, Description: "Certificates in PEM, for " + key + "."})
	}
	return w.File("certificates.tf").Local(name, tf.Lines(text))
}

func (w *writer) providerSettings(key string, p spec.IdentityProvider) (kind tf.Expr, settings *tf.Block) {
	client := func(id string, secret spec.Secret) *tf.Block {
		return tf.Attrs().Text("client_id", id).
			Set("client_secret", w.Secret(p.Name+"_client_secret", "The client secret of the identity provider "+p.Name+".", secret))
	}
	ca := func(kind string, path spec.Path) tf.Expr {
		return w.certificates(key+"."+kind+".caFile", p.Name+"_ca", path)
	}
	userFields := func(b *tf.Block, email, name, preferred []string) tf.Expr {
		return b.List("email", email).List("name", name).List("preferred_username", preferred).Object()
	}
	switch {
	case p.HTPasswd != nil:
		return "htpasswd", tf.Attrs().Set("users", w.users(p))
	case p.GitHub != nil:
		g := p.GitHub
		return "github", client(g.ClientID, g.ClientSecret).List("organizations", g.Organizations).List("teams", g.Teams).
			Text("hostname", g.Hostname).Set("ca", ca("github", g.CAFile))
	case p.GitLab != nil:
		return "gitlab", client(p.GitLab.ClientID, p.GitLab.ClientSecret).Text("url", p.GitLab.URL).Set("ca", ca("gitlab", p.GitLab.CAFile))
	case p.Google != nil:
		return "google", client(p.Google.ClientID, p.Google.ClientSecret).Text("hosted_domain", p.Google.HostedDomain)
	case p.LDAP != nil:
		l, a := p.LDAP, p.LDAP.Attributes
		settings = tf.Attrs().Text("url", l.URL).Text("bind_dn", l.BindDN)
		if l.BindDN != "" {
			settings.Set("bind_password", w.Secret(p.Name+"_bind_password", "The LDAP bind password of "+p.Name+".", l.BindPassword))
		}
		return "ldap", settings.Flag("insecure", l.Insecure).Set("ca", ca("ldap", l.CAFile)).
			Set("attributes", userFields(tf.Attrs().List("id", a.ID), a.Email, a.Name, a.PreferredUsername))
	default:
		o, c := p.OpenID, p.OpenID.Claims
		return "openid", client(o.ClientID, o.ClientSecret).Text("issuer", o.Issuer).Set("ca", ca("openid", o.CAFile)).
			List("extra_scopes", o.ExtraScopes).Set("extra_authorize_parameters", tf.Map(o.ExtraAuthorizeParameters)).
			Set("claims", userFields(tf.Attrs().List("groups", c.Groups), c.Email, c.Name, c.PreferredUsername))
	}
}

func (w *writer) users(p spec.IdentityProvider) tf.Expr {
	var items []tf.Expr
	for _, user := range p.HTPasswd.Users {
		description := "The password of " + user.Name + " in the identity provider " + p.Name + "."
		if w.Importing && user.Password == (spec.Secret{}) {
			description += " To print it, run: shiftwiz credentials " + w.Spec.Name
		}
		password := w.Secret(p.Name+"_"+user.Name+"_password", description, user.Password)
		items = append(items, tf.Attrs().Text("username", user.Name).Set("password", password).Object())
	}
	return tf.List(items...)
}
