package ocm

import (
	"context"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// ccsUser is the IAM user as whom Red Hat works in the user's account. The service demands this name.
const ccsUser = "osdCcsAdmin"

const accessKeyNode = "access-key/" + ccsUser

// ccsAccess adds that user, which serves the whole account, and a key of the run's own.
func (b builder) ccsAccess() provision.Ref[aws.AccessKeyOut] {
	if b.Imported() {
		return provision.Ref[aws.AccessKeyOut]{}
	}
	// The cluster's create may be yet to come, with a key that an earlier apply made.
	b.check.Fail("read the run's access key", b.holdSavedKey())
	user := provision.Add(b.g, accountWide("user/"+ccsUser), aws.User{Client: b.aws}, provision.Given(aws.UserIn{Name: ccsUser}))
	rights := provision.Add(b.g, accountWide(attachmentNode(ccsUser, "AdministratorAccess")), aws.UserPolicy{Client: b.aws},
		provision.Given(aws.UserPolicyIn{User: ccsUser, Policy: b.inPartition("arn:aws:iam::aws:policy/AdministratorAccess")}, user.ID))
	return provision.Add(b.g, provision.Node{ID: accessKeyNode, Group: accountGroup, Named: true, Key: "aws.ccs"},
		b.accessKeyKind(), provision.Given(aws.UserIn{Name: ccsUser}, rights.ID))
}

func (s *session) accessKeyKind() aws.AccessKey {
	return aws.AccessKey{Client: s.aws, User: ccsUser, Handed: s.Run.Nodes[clusterNode(s.Typed.Name)].Live(),
		Exclusive: func(ctx context.Context) (func(), error) { return s.Home.Exclusive(ctx, "access-key") },
		HeldBy: func(id string) (string, error) {
			return s.OtherRun([]string{id}, func(*state.Run) bool { return true })
		},
		Saved: s.savedKey,
		Save: func(id string, secret state.Secret) error {
			s.ocm.Hold(ocm.Mark(id), secret)
			_, err := s.Home.SaveSecret(s.Typed.Name, accessKeyFile, state.NewSecret(id+" "+secret.Reveal()))
			return err
		}}
}

// holdSavedKey gives the OCM client the secret of the run's access key, if the run's folder has it.
func (s *session) holdSavedKey() error {
	saved, err := s.Home.Secret(s.Typed.Name, accessKeyFile)
	if id, secret, ok := strings.Cut(saved.Reveal(), " "); ok {
		s.ocm.Hold(ocm.Mark(id), state.NewSecret(secret))
	}
	return err
}

// savedKey is empty unless the run's file has the secret of that very key.
func (s *session) savedKey(id string) (state.Secret, error) {
	saved, err := s.Home.Secret(s.Typed.Name, accessKeyFile)
	if secret, ok := strings.CutPrefix(saved.Reveal(), id+" "); ok {
		return state.NewSecret(secret), nil
	}
	return state.Secret{}, err
}
