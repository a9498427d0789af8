package ocm

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/bcrypt"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// bcryptLength is how much of a password bcrypt reads.
const bcryptLength = 72

var passwordRules = []*regexp.Regexp{
	regexp.MustCompile(`^[!-~]{14,}$`), regexp.MustCompile(`[A-Z]`), regexp.MustCompile(`[a-z]`), regexp.MustCompile(`[^A-Za-z]`),
}

type htpasswdUser struct{ ID, Name, Hash string }

type userBody struct {
	ID             string `json:"id,omitempty"`
	Username       string `json:"username,omitempty"`
	Password       string `json:"password,omitempty"`
	HashedPassword string `json:"hashed_password,omitempty"`
}

func (u *htpasswdUser) output() userBody { return userBody{ID: u.ID, Username: u.Name} }

// htpasswdBlock is empty in replies, because the SDK and the OpenAPI document disagree on the format of its users.
type htpasswdBlock struct {
	Users *struct {
		link
		Items []userBody `json:"items"`
	} `json:"users,omitempty"`
}

func (b *htpasswdBlock) admit(p *identityProvider) error {
	if users := b.Users; users != nil {
		if len(p.Users) > 0 {
			return invalid("The users of identity provider '%s' can only be changed at 'htpasswd_users'", p.Spec.Name)
		}
		for _, in := range users.Items {
			if _, err := p.addUser(in); err != nil {
				return invalid("%v", err)
			}
		}
	}
	if b.Users = nil; len(p.Users) == 0 {
		return invalid("Attribute 'htpasswd.users' must have at least one user")
	}
	return nil
}

// admitAdmins creates the same provider and group members as the rosa CLI's admin, for the users in a create request.
func (k *cluster) admitAdmins(b *htpasswdBlock) error {
	if b == nil {
		return nil
	}
	p, err := k.addProvider(providerSpec{Name: "cluster-admin", Type: htpasswdType, HTPasswd: b})
	if err != nil {
		return err
	}
	for _, u := range p.Users {
		k.Members = append(k.Members, member{clusterAdmins, u.Name})
	}
	return nil
}

func checkUsername(name string) error {
	if name == "" || strings.ContainsAny(name, "/:%") {
		return invalid("Username '%s' is not valid: it must not be empty, or contain '/', ':' or '%%'", name)
	}
	return nil
}

func significant(password string) []byte { return []byte(password[:min(len(password), bcryptLength)]) }

func (u *htpasswdUser) setPassword(in userBody) error {
	switch _, notBcrypt := bcrypt.Cost([]byte(in.HashedPassword)); {
	case (in.Password == "") == (in.HashedPassword == ""):
		return invalid("Exactly one of 'password' and 'hashed_password' is required for user '%s'", u.Name)
	case in.HashedPassword != "" && notBcrypt != nil:
		return invalid("Attribute 'hashed_password' of user '%s' must be a bcrypt hash", u.Name)
	case in.HashedPassword != "":
		u.Hash = in.HashedPassword
		return nil
	case slices.ContainsFunc(passwordRules, func(rule *regexp.Regexp) bool { return !rule.MatchString(in.Password) }):
		return invalid("The password of user '%s' must have at least 14 ASCII characters and no spaces, with upper case, lower case, "+
			"and a digit or a symbol", u.Name)
	}
	hash, err := bcrypt.GenerateFromPassword(significant(in.Password), bcrypt.MinCost)
	u.Hash = string(hash)
	return err
}

func (p *identityProvider) addUser(in userBody) (*htpasswdUser, error) {
	if slices.ContainsFunc(p.Users, func(other *htpasswdUser) bool { return other.Name == in.Username }) {
		return nil, refuse(http.StatusConflict, "User '%s' already exists in identity provider '%s'", in.Username, p.Spec.Name)
	}
	u := &htpasswdUser{ID: newID(32), Name: in.Username}
	p.Users = append(p.Users, u)
	return u, cmp.Or(checkUsername(u.Name), u.setPassword(in))
}

// Accepts reports whether an htpasswd provider of the ready cluster with this site id accepts the user and password.
func (o *Organization) Accepts(id, user, password string) bool {
	k, err := o.cluster(id)
	return err == nil && k.State == ready && slices.ContainsFunc(k.Providers, func(p *identityProvider) bool {
		return slices.ContainsFunc(p.Users, func(u *htpasswdUser) bool {
			return u.Name == user && bcrypt.CompareHashAndPassword([]byte(u.Hash), significant(password)) == nil
		})
	})
}

func onHTPasswd(operate func(*call, *identityProvider) (wire.Reply, error)) clusterOperation {
	return onProvider(func(c *call, _ *cluster, p *identityProvider) (wire.Reply, error) {
		if p.Spec.Type != htpasswdType {
			return wire.Reply{}, invalid("Identity provider '%s' is not of type '%s'", p.Spec.Name, htpasswdType)
		}
		return operate(c, p)
	})
}

func onUser(operate func(*call, *identityProvider, *htpasswdUser) (wire.Reply, error)) clusterOperation {
	return onHTPasswd(func(c *call, p *identityProvider) (wire.Reply, error) {
		for _, u := range p.Users {
			if u.ID == c.ids[2] {
				return operate(c, p, u)
			}
		}
		return wire.Reply{}, notFound("User with id '%s' not found in identity provider '%s'", c.ids[2], p.Spec.Name)
	})
}

func listUsers(c *call, p *identityProvider) (wire.Reply, error) {
	var users []userBody
	for _, u := range p.Users {
		users = append(users, u.output())
	}
	return list(c, users, "")
}

func createUser(c *call, p *identityProvider) (wire.Reply, error) {
	in, err := decode[userBody](c)
	if err != nil {
		return wire.Reply{}, err
	}
	u, err := p.addUser(in)
	if err != nil {
		return wire.Reply{}, err
	}
	return created(u.output())
}

func getUser(_ *call, _ *identityProvider, u *htpasswdUser) (wire.Reply, error) {
	return ok(u.output())
}

func updateUser(c *call, _ *identityProvider, u *htpasswdUser) (wire.Reply, error) {
	in, err := decode[userBody](c)
	if in.HashedPassword != "" {
		// No Red Hat client sends a hash here, so there is no evidence that the service accepts one.
		return wire.Reply{}, invalid("The password of user '%s' can only be changed with 'password'", u.Name)
	}
	if err := cmp.Or(err, u.setPassword(in)); err != nil {
		return wire.Reply{}, err
	}
	if differs(in.ID, u.ID) || differs(in.Username, u.Name) {
		return wire.Reply{}, invalid("Attributes 'id' and 'username' of user '%s' can't be changed", u.Name)
	}
	return ok(u.output())
}

func deleteUser(_ *call, p *identityProvider, u *htpasswdUser) (wire.Reply, error) {
	if len(p.Users) == 1 {
		return wire.Reply{}, invalid("The last user of identity provider '%s' can't be deleted; delete the provider instead", p.Spec.Name)
	}
	p.Users = slices.DeleteFunc(p.Users, func(other *htpasswdUser) bool { return other == u })
	return noContent()
}
