package spec

// The groups whose members a spec can list.
const (
	ClusterAdmins   = "cluster-admins"
	DedicatedAdmins = "dedicated-admins"
)

// IdentityProvider is one way to log in to a cluster. Exactly one of its blocks is set.
type IdentityProvider struct {
	Name          string        `json:"name"`
	MappingMethod MappingMethod `json:"mappingMethod,omitzero"`
	HTPasswd      *HTPasswd     `json:"htpasswd,omitzero"`
	GitHub        *GitHub       `json:"github,omitzero"`
	GitLab        *GitLab       `json:"gitlab,omitzero"`
	Google        *Google       `json:"google,omitzero"`
	LDAP          *LDAP         `json:"ldap,omitzero"`
	OpenID        *OpenID       `json:"openid,omitzero"`
}

// MappingMethod says how a provider's identities become users.
type MappingMethod string

func (MappingMethod) choices() []string { return []string{"claim", "lookup", "generate", "add"} }

// HTPasswd is a list of users that the cluster keeps itself.
type HTPasswd struct {
	Users []User `json:"users,omitempty"`
}

// User is one of them. A password that is left out is generated.
type User struct {
	Name     string `json:"name"`
	Password Secret `json:"password,omitzero"`
}

// GitHub admits the members of some organizations, or of some teams.
type GitHub struct {
	ClientID      string   `json:"clientID,omitzero"`
	ClientSecret  Secret   `json:"clientSecret,omitzero"`
	Organizations []string `json:"organizations,omitempty"`
	Teams         []string `json:"teams,omitempty"`
	Hostname      string   `json:"hostname,omitzero"`
	CAFile        Path     `json:"caFile,omitzero"`
}

// GitLab admits the users of one instance.
type GitLab struct {
	ClientID     string `json:"clientID,omitzero"`
	ClientSecret Secret `json:"clientSecret,omitzero"`
	URL          string `json:"url,omitzero"`
	CAFile       Path   `json:"caFile,omitzero"`
}

// Google admits the accounts of one domain.
type Google struct {
	ClientID     string `json:"clientID,omitzero"`
	ClientSecret Secret `json:"clientSecret,omitzero"`
	HostedDomain string `json:"hostedDomain,omitzero"`
}

// LDAP admits the entries that its URL finds.
type LDAP struct {
	URL          string         `json:"url,omitzero"`
	BindDN       string         `json:"bindDN,omitzero"`
	BindPassword Secret         `json:"bindPassword,omitzero"`
	Insecure     bool           `json:"insecure,omitzero"`
	CAFile       Path           `json:"caFile,omitzero"`
	Attributes   LDAPAttributes `json:"attributes,omitzero"`
}

// LDAPAttributes name where an entry has each fact. The first that is set counts.
type LDAPAttributes struct {
	ID                []string `json:"id,omitempty"`
	Email             []string `json:"email,omitempty"`
	Name              []string `json:"name,omitempty"`
	PreferredUsername []string `json:"preferredUsername,omitempty"`
}

// OpenID admits the users of an OpenID Connect issuer.
type OpenID struct {
	ClientID                 string            `json:"clientID,omitzero"`
	ClientSecret             Secret            `json:"clientSecret,omitzero"`
	Issuer                   string            `json:"issuer,omitzero"`
	Claims                   Claims            `json:"claims,omitzero"`
	ExtraScopes              []string          `json:"extraScopes,omitempty"`
	ExtraAuthorizeParameters map[string]string `json:"extraAuthorizeParameters,omitempty"`
	CAFile                   Path              `json:"caFile,omitzero"`
}

// Claims name where a token has each fact.
type Claims struct {
	Email             []string `json:"email,omitempty"`
	Name              []string `json:"name,omitempty"`
	PreferredUsername []string `json:"preferredUsername,omitempty"`
	Groups            []string `json:"groups,omitempty"`
}

func (p IdentityProvider) withDefaults() IdentityProvider {
	if p.MappingMethod == "" {
		p.MappingMethod = "claim"
	}
	if p.LDAP == nil {
		return p
	}
	p.LDAP = new(*p.LDAP)
	a := &p.LDAP.Attributes
	for list, usual := range map[*[]string]string{&a.ID: "dn", &a.Name: "cn", &a.PreferredUsername: "uid"} {
		if len(*list) == 0 {
			*list = []string{usual}
		}
	}
	return p
}
