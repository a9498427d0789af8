package rosa

import (
	"fmt"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const accessFile = "rhcs_access.tf"

func (w *writer) access(c cluster) {
	for i, p := range w.spec.IdentityProviders {
		kind, settings := w.providerSettings(fmt.Sprintf("identityProviders[%d]", i), p)
		b := w.File(accessFile).Resource("rhcs_identity_provider", p.Name).Set("cluster", c.id).Set("name", tf.String(p.Name)).
			Set("mapping_method", tf.String(p.MappingMethod)).Set(string(kind), settings).Import(!w.anew, c.liveID+","+p.Name)
		if !w.anew {
			b.Ignore(kind).Comment("An import reads no secret back, and rhcs would fail to make up the difference. To change this provider, apply with -replace.")
		}
	}
	var groups []tf.Attr
	for _, group := range sortedKeys(w.spec.Groups) {
		users := tf.Strings(w.spec.Groups[group])
		if groups = append(groups, tf.Key(group, users)); w.anew && users != "" {
			w.File(accessFile).Resource("rhcs_group_membership", group).Set("for_each", tf.Code("toset(%s)", users)).
				Set("cluster", c.id).Set("group", tf.String(group)).Set("user", "each.key")
		}
	}
	if members := tf.Object(groups...); !w.anew && members != "" {
		w.Note("groups: rhcs cannot import a membership, and would fail to add one twice. The members stay as they are, and are only an output here.")
		w.Output("group_members", "The administrators, who are not managed here.", members)
	}
}

// secret is a variable. Its description says where the spec has it, and never what it is.
func (w *writer) secret(name, what string, from spec.Secret) tf.Expr {
	if from.Env != "" {
		what += " The spec reads it from the environment variable " + from.Env + "."
	}
	return w.Variable(tf.Variable{Name: name, Description: what, Sensitive: true})
}

// certificates go into the module, since they are no secret and their file is on one machine alone.
func (w *writer) certificates(key, name string, path spec.Path) tf.Expr {
	if path == "" {
		return ""
	}
	text, err := flows.ReadCertificates(path)
	if err != nil {
		w.Note(key + ": " + err.Error() + ", so the certificates are a variable.")
		return w.Variable(tf.Variable{Name: name, Description: "Certificates in PEM, for " + key + "."})
	}
	return w.File("certificates.tf").Local(name, tf.Lines(text))
}

func (w *writer) providerSettings(key string, p spec.IdentityProvider) (kind, settings tf.Expr) {
	client := func(id string, secret spec.Secret, more ...tf.Attr) tf.Expr {
		return tf.Object(append([]tf.Attr{tf.Key("client_id", tf.String(id)),
			tf.Key("client_secret", w.secret(p.Name+"_client_secret", "The client secret of the identity provider "+p.Name+".", secret))}, more...)...)
	}
	ca := func(kind string, path spec.Path) tf.Attr {
		return tf.Key("ca", w.certificates(key+"."+kind+".caFile", p.Name+"_ca", path))
	}
	names := func(email, name, preferred []string, more tf.Attr) tf.Expr {
		return tf.Object(more, tf.Key("email", tf.Strings(email)), tf.Key("name", tf.Strings(name)), tf.Key("preferred_username", tf.Strings(preferred)))
	}
	switch {
	case p.HTPasswd != nil:
		return "htpasswd", tf.Object(tf.Key("users", w.users(p)))
	case p.GitHub != nil:
		g := p.GitHub
		return "github", client(g.ClientID, g.ClientSecret, tf.Key("organizations", tf.Strings(g.Organizations)), tf.Key("teams", tf.Strings(g.Teams)),
			tf.Key("hostname", tf.Optional(g.Hostname)), ca("github", g.CAFile))
	case p.GitLab != nil:
		return "gitlab", client(p.GitLab.ClientID, p.GitLab.ClientSecret, tf.Key("url", tf.String(p.GitLab.URL)), ca("gitlab", p.GitLab.CAFile))
	case p.Google != nil:
		return "google", client(p.Google.ClientID, p.Google.ClientSecret, tf.Key("hosted_domain", tf.Optional(p.Google.HostedDomain)))
	case p.LDAP != nil:
		l, a := p.LDAP, p.LDAP.Attributes
		var password tf.Expr
		if l.BindDN != "" {
			password = w.secret(p.Name+"_bind_password", "The bind password of the identity provider "+p.Name+".", l.BindPassword)
		}
		return "ldap", tf.Object(tf.Key("url", tf.String(l.URL)), tf.Key("bind_dn", tf.Optional(l.BindDN)), tf.Key("bind_password", password),
			tf.Key("insecure", tf.If(l.Insecure, "true")), ca("ldap", l.CAFile),
			tf.Key("attributes", names(a.Email, a.Name, a.PreferredUsername, tf.Key("id", tf.Strings(a.ID)))))
	default:
		o, c := p.OpenID, p.OpenID.Claims
		return "openid", client(o.ClientID, o.ClientSecret, tf.Key("issuer", tf.String(o.Issuer)), ca("openid", o.CAFile), tf.Key("extra_scopes", tf.Strings(o.ExtraScopes)),
			tf.Key("extra_authorize_parameters", tf.Map(o.ExtraAuthorizeParameters)),
			tf.Key("claims", names(c.Email, c.Name, c.PreferredUsername, tf.Key("groups", tf.Strings(c.Groups)))))
	}
}

func (w *writer) users(p spec.IdentityProvider) tf.Expr {
	var items []tf.Expr
	for _, user := range p.HTPasswd.Users {
		what := "The password of " + user.Name + " in the identity provider " + p.Name + "."
		if !w.anew && user.Password == (spec.Secret{}) {
			what += " It is printed by: shiftwiz credentials " + w.spec.Name
		}
		items = append(items, tf.Object(tf.Key("username", tf.String(user.Name)), tf.Key("password", w.secret(p.Name+"_"+user.Name+"_password", what, user.Password))))
	}
	return tf.List(items...)
}
