package render

import (
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
)

func specFile(s export.Subject) (export.Bundle, error) {
	var notes []string
	proxy := s.Spec.Network.Proxy
	for i, address := range []spec.ProxyURL{proxy.HTTP, proxy.HTTPS} {
		if _, needed := address.Password(); needed {
			notes = append(notes, fmt.Sprintf("network.proxy.%s: its password is left out; a run that lacks it needs it in place of [redacted].", []string{"http", "https"}[i]))
		}
	}
	if files := namedFiles(s.Spec); len(files) > 0 {
		notes = append(notes, provision.Printable("The spec names files of this machine, which are not exported: "+strings.Join(files, ", ")))
	}
	text, err := export.YAML(s.Spec)
	return export.Bundle{Files: []export.File{{Name: s.Spec.Name + ".yaml", Content: export.Comment(notes...) + text}}, Notes: notes}, err
}

func namedFiles(s spec.Spec) (files []string) {
	add := func(secret spec.Secret, certificates spec.Path) {
		for _, path := range []string{secret.File, string(certificates)} {
			if path != "" {
				files = append(files, path)
			}
		}
	}
	add(s.Azure.PullSecret, "")
	add(s.Azure.ServicePrincipal.ClientSecret, s.Network.Proxy.TrustBundleFile)
	for _, p := range s.IdentityProviders {
		switch {
		case p.HTPasswd != nil:
			for _, user := range p.HTPasswd.Users {
				add(user.Password, "")
			}
		case p.GitHub != nil:
			add(p.GitHub.ClientSecret, p.GitHub.CAFile)
		case p.GitLab != nil:
			add(p.GitLab.ClientSecret, p.GitLab.CAFile)
		case p.Google != nil:
			add(p.Google.ClientSecret, "")
		case p.LDAP != nil:
			add(p.LDAP.BindPassword, p.LDAP.CAFile)
		case p.OpenID != nil:
			add(p.OpenID.ClientSecret, p.OpenID.CAFile)
		}
	}
	return files
}
