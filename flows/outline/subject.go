package outline

import (
	"fmt"
	"strings"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

// topic is what a line is about. Lines are shown in this order.
type topic int

const (
	topicCluster topic = iota
	topicPool
	topicIngress
	topicProvider
	topicUser
	// topicSingle is a resource that has a line of its own.
	topicSingle
	topicNetwork
	topicRoles
	topicIdentity
	topicAccount
	topicPruned
)

// subject identifies a line.
type subject struct {
	action provision.Action
	topic  topic
	name   string
	// variant separates the resources of a summary that change in different ways, or are kept for different reasons.
	variant string
	// team is the area, if another team makes the changes.
	team provision.Area
}

// summaries has the topic of each group whose resources are summarized.
var summaries = map[string]topic{
	"Network":       topicNetwork,
	"Account roles": topicRoles, "Operator roles": topicRoles, "Operator policies": topicRoles, "OIDC": topicRoles,
	"Service principal": topicIdentity, assignmentsGroup: topicIdentity,
	"Account set-up": topicAccount, "Providers": topicAccount,
}

const assignmentsGroup = "Role assignments"

var summaryTitles = map[topic]string{
	topicNetwork: "network", topicRoles: "roles", topicIdentity: "identity", topicAccount: "prerequisites",
}

func (b *builder) subjectOf(c provision.Change) subject {
	if u := slice.First(b.preview.Unmanaged, func(u provision.Unmanaged) bool { return u.Resource == c.Resource }); u.Resource != "" {
		return subject{action: c.Action, topic: topicPruned, name: u.Resource, variant: u.Detail}
	}
	about := func(t topic, name string) subject { return subject{action: c.Action, topic: t, name: name} }
	kind, name, _ := strings.Cut(c.Resource, "/")
	// A setting has a line of its own only if it is created or deleted without its cluster.
	folded := c.Action == provision.Update || c.Action == b.wholeCluster()
	switch pool, _, upgrade := poolOf(c.Resource); {
	case pool != "" && (!upgrade || folded):
		return about(topicPool, pool)
	case kind == "cluster", nouns[kind].setting && folded:
		return about(topicCluster, b.preview.Resolved.Name)
	case kind == "ingress":
		return about(topicIngress, name)
	case kind == "identity-provider":
		return about(topicProvider, name)
	case kind == "group-member":
		_, user := memberOf(c.Resource)
		return about(topicUser, user)
	default:
		return b.plumbingOf(c)
	}
}

// plumbingOf never puts an unknown kind in a summary, nor a resource that an apply deletes.
func (b *builder) plumbingOf(c provision.Change) subject {
	t, summarized := summaries[c.Group]
	if !summarized || nounOf(c).text == "" || c.Action == provision.Delete && !b.destroying {
		return subject{action: c.Action, topic: topicSingle, name: c.Resource}
	}
	return subject{action: c.Action, topic: t, variant: when(c.Action == provision.Update, fmt.Sprintf("%q", c.Fields))}
}

// poolOf reads the id of a pool, or of a pool's upgrade. Only a hosted cluster's pools have a node for each zone.
func poolOf(id string) (pool, zone string, upgrade bool) {
	id, upgrade = strings.CutPrefix(id, "upgrade/")
	parts := append(strings.Split(id, "/"), "", "")
	switch parts[0] {
	case "node-pool":
		return parts[1], parts[2], upgrade
	case "machine-pool":
		return parts[1], "", upgrade
	default:
		return "", "", upgrade
	}
}

func memberOf(id string) (group, user string) {
	group, user, _ = strings.Cut(strings.TrimPrefix(id, "group-member/"), "/")
	return group, user
}
