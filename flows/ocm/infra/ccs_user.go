package infra

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	// ccsUser is the IAM user that Red Hat uses in the customer's account. The service requires this name.
	ccsUser       = "osdCcsAdmin"
	accessKeyNode = "access-key/" + ccsUser
)

// AddCCSUser adds the IAM user that a cluster without STS roles needs, and an access key for this run.
// All clusters in the account share the user.
func AddCCSUser(g *provision.Graph, env base.Env, check *flows.Check) provision.Ref[aws.AccessKeyOut] {
	if slices.Contains(env.Typed.Manual, string(provision.IAM)) && !env.Cluster.Node.Live() {
		check.Problems.Add("manual", "cannot include iam when an OSD cluster is created in your account, because the service needs the "+
			"secret of a new administrator's access key for "+ccsUser+", and shiftwiz cannot receive that from another team",
			"let someone who may change IAM apply the spec and add iam afterwards, or use aws.ccs: false or ROSA, which need no access key")
	}
	// An earlier apply may have created the key, and stopped before it created the cluster.
	check.Fail("read the saved access key", LoadAccessKey(env))
	user := provision.Add(g, accountWide("user/"+ccsUser), aws.User{Client: env.AWS}, provision.Given(aws.UserIn{Name: ccsUser}))
	policy := inPartition(env.Identity, "arn:aws:iam::aws:policy/AdministratorAccess")
	attached := provision.Add(g, accountWide(attachmentNode(ccsUser, policy)), aws.UserPolicy{Client: env.AWS},
		provision.Given(aws.UserPolicyIn{User: ccsUser, Policy: policy}, user.ID))
	return provision.Add(g, provision.Node{ID: accessKeyNode, Group: accountGroup, Named: true, Key: "aws.ccs"},
		accessKeyKind(env), provision.Given(aws.UserIn{Name: ccsUser}, attached.ID))
}

func accessKeyKind(env base.Env) aws.AccessKey {
	return aws.AccessKey{Client: env.AWS, User: ccsUser, GivenToCluster: env.Cluster.Node.Live(),
		Exclusive: provision.Exclusive(env.Home, "access-key"),
		OwnedBy:   func(id string) (string, error) { return env.OtherRun([]string{id}, anyRun) },
		Saved: func(id string) (state.Secret, error) {
			saved, err := env.Home.Secret(env.Typed.Name, flows.AccessKeyFile)
			if secret, ok := strings.CutPrefix(saved.Reveal(), id+" "); ok {
				return state.NewSecret(secret), nil
			}
			return state.Secret{}, err
		},
		Save: func(id string, secret state.Secret) error {
			env.OCM.AddSecret(ocm.Mark(id), secret)
			_, err := env.Home.SaveSecret(env.Typed.Name, flows.AccessKeyFile, state.NewSecret(id+" "+secret.Reveal()))
			return err
		}}
}

// LoadAccessKey passes the secret of the run's access key to the OCM client, if the state directory contains it.
// Only the cluster's create request needs the secret, so its file is deleted when the run is ready.
func LoadAccessKey(env base.Env) error {
	saved, err := env.Home.Secret(env.Typed.Name, flows.AccessKeyFile)
	if id, secret, ok := strings.Cut(saved.Reveal(), " "); ok {
		env.OCM.AddSecret(ocm.Mark(id), state.NewSecret(secret))
	}
	return err
}

// RecoverAccessKey adds a hint for the key that the cluster names. If no cluster names one, it asks the user.
func RecoverAccessKey(ctx context.Context, env base.Env, cluster ocm.LiveCluster, resources []provision.Tagged, r *base.Readback) {
	id := cluster.In.AccessKey
	if id == "" && mayExistUnrecorded(env.Run, accessKeyNode, resources) {
		// A key that no cluster has received cannot have been used.
		list := accessKeyKind(env).UnusedKeys
		if cluster.Out.ID != "" {
			list = accessKeyKind(env).KeyIDs
		}
		keys, err := provision.Read(ctx, list)
		var answered bool
		if id, answered = adopted(env.Adopt, keys); !r.Check.Fail("list the access keys", err) && !answered && len(keys) > 0 {
			r.Check.Ask("aws.ccs", fmt.Sprintf("access keys have no tags, so it is not known whether shiftwiz created %s of %s for %s",
				strings.Join(keys, " or "), ccsUser, env.Typed.Name), "add --adopt with the id of the key that it created, or --adopt none")
		}
	}
	if id != "" {
		r.Hints = append(r.Hints, provision.Hint(provision.Node{ID: accessKeyNode, Group: accountGroup}, state.Done, env.RunID,
			aws.AccessKey{}, aws.UserIn{Name: ccsUser}, aws.AccessKeyOut{ID: id}, id))
	}
}
