package ocm

import (
	"cmp"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const clusterAdmins = "cluster-admins"

var groups = []string{clusterAdmins, "dedicated-admins"}

type member struct{ Group, User string }

// groupLink omits the users, because the SDK and the OpenAPI document disagree on their format.
func (k *cluster) groupLink(id string) link { return linkTo("Group", k.Spec.Href+"/groups", id) }

func (k *cluster) memberLink(m member) link {
	return linkTo("User", k.groupLink(m.Group).Href+"/users", m.User)
}

func listGroups(c *call, k *cluster) (wire.Reply, error) {
	var links []link
	for _, id := range groups {
		links = append(links, k.groupLink(id))
	}
	return list(c, links, "")
}

func onGroup(operate func(c *call, k *cluster, group string) (wire.Reply, error)) clusterOperation {
	return func(c *call, k *cluster) (wire.Reply, error) {
		if !slices.Contains(groups, c.ids[1]) {
			return wire.Reply{}, notFound("Group '%s' not found for cluster '%s'", c.ids[1], k.Spec.ID)
		}
		return operate(c, k, c.ids[1])
	}
}

func getGroup(_ *call, k *cluster, group string) (wire.Reply, error) { return ok(k.groupLink(group)) }

func listMembers(c *call, k *cluster, group string) (wire.Reply, error) {
	var links []link
	for _, m := range k.Members {
		if m.Group == group {
			links = append(links, k.memberLink(m))
		}
	}
	return list(c, links, "")
}

// addMember accepts any name, because a user need not have logged in yet.
func addMember(c *call, k *cluster, group string) (wire.Reply, error) {
	in, err := decode[link](c)
	if err := cmp.Or(err, checkUsername(in.ID)); err != nil {
		return wire.Reply{}, err
	}
	m := member{group, in.ID}
	if slices.Contains(k.Members, m) {
		return wire.Reply{}, invalid("User '%s' already exists in group '%s' of cluster '%s'", m.User, group, k.Spec.ID)
	}
	k.Members = append(k.Members, m)
	return created(k.memberLink(m))
}

func onMember(operate func(k *cluster, index int) (wire.Reply, error)) clusterOperation {
	return onGroup(func(c *call, k *cluster, group string) (wire.Reply, error) {
		i := slices.Index(k.Members, member{group, c.ids[2]})
		if i < 0 {
			return wire.Reply{}, notFound("User '%s' not found in group '%s' of cluster '%s'", c.ids[2], group, k.Spec.ID)
		}
		return operate(k, i)
	})
}

func getMember(k *cluster, i int) (wire.Reply, error) { return ok(k.memberLink(k.Members[i])) }

func deleteMember(k *cluster, i int) (wire.Reply, error) {
	k.Members = slices.Delete(k.Members, i, i+1)
	return noContent()
}
