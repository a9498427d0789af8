package azure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const securityGroupType = networkProvider + "/networkSecurityGroups"

type securityGroup struct {
	header
	Properties struct {
		provisioned
		Rules   []securityRule `json:"securityRules"`
		Subnets []reference    `json:"subnets,omitempty"`
	} `json:"properties"`
}

type securityRule struct {
	header
	Properties struct {
		provisioned
		Description         string   `json:"description,omitempty"`
		Protocol            string   `json:"protocol"`
		Access              string   `json:"access"`
		Direction           string   `json:"direction"`
		Priority            int      `json:"priority"`
		SourcePort          string   `json:"sourcePortRange,omitempty"`
		SourcePorts         []string `json:"sourcePortRanges,omitempty"`
		DestinationPort     string   `json:"destinationPortRange,omitempty"`
		DestinationPorts    []string `json:"destinationPortRanges,omitempty"`
		SourcePrefix        string   `json:"sourceAddressPrefix,omitempty"`
		SourcePrefixes      []string `json:"sourceAddressPrefixes,omitempty"`
		DestinationPrefix   string   `json:"destinationAddressPrefix,omitempty"`
		DestinationPrefixes []string `json:"destinationAddressPrefixes,omitempty"`
	} `json:"properties"`
}

func viewSecurityGroup(w *cloud, g *securityGroup) securityGroup {
	out := *g
	out.Properties.State, out.Properties.Subnets, out.Properties.Rules = w.stateOf(g.ID), w.attached(g.ID), []securityRule{}
	for _, r := range w.Rules.under(g.ID) {
		out.Properties.Rules = append(out.Properties.Rules, viewRule(w, r))
	}
	return out
}

func viewRule(w *cloud, r *securityRule) securityRule {
	out := *r
	out.Properties.State = w.stateOf(r.ID)
	return out
}

// putSecurityGroup replaces the whole group: a rule that the body omits is deleted.
func putSecurityGroup(c *call) (wire.Reply, error) {
	var g securityGroup
	if err := cmp.Or(c.decode(&g), c.admit(&g.header, headOf(c.SecurityGroups, c.id)), c.idle()); err != nil {
		return wire.Reply{}, err
	}
	c.Rules.drop(g.ID)
	for _, r := range g.Properties.Rules {
		if err := c.admitRule(&g, &r); err != nil {
			return wire.Reply{}, err
		}
		c.Rules.put(r.ID, &r)
	}
	g.Properties.Rules = nil
	return accept(c, &c.SecurityGroups, &g, viewSecurityGroup)
}

func putRule(c *call) (wire.Reply, error) {
	var r securityRule
	if err := cmp.Or(c.decode(&r), c.match(headOf(c.Rules, c.id).Etag), c.idle()); err != nil {
		return wire.Reply{}, err
	}
	g := c.SecurityGroups.get(topOf(c.id))
	r.Name = nameOf(c.id)
	if err := c.admitRule(g, &r); err != nil {
		return wire.Reply{}, err
	}
	g.touch()
	return accept(c, &c.Rules, &r, viewRule)
}

func (w *cloud) admitRule(g *securityGroup, r *securityRule) (err error) {
	if r.header, err = childOf(w.Rules, g.header, "securityRules", r.Name); err != nil {
		return err
	}
	p := r.Properties
	among := func(value string, values ...string) bool { return slices.Contains(values, strings.ToLower(value)) }
	oneOf := func(single string, many []string) bool { return (single == "") != (len(many) == 0) }
	switch {
	case !among(p.Protocol, "*", "tcp", "udp", "icmp", "esp", "ah") || !among(p.Access, "allow", "deny") ||
		!among(p.Direction, "inbound", "outbound"):
		return invalid("InvalidRequestFormat", "Security rule %s has an invalid protocol, access or direction.", r.Name)
	case p.Priority < 100 || p.Priority > 4096:
		return invalid("SecurityRuleInvalidPriority",
			"Security rule %s has priority %d, which is not between 100 and 4096.", r.Name, p.Priority)
	case len(p.Description) > 140:
		return invalid("SecurityRuleDescriptionTooLong", "The description of security rule %s is longer than 140 characters.", r.Name)
	case !oneOf(p.SourcePort, p.SourcePorts) || !oneOf(p.DestinationPort, p.DestinationPorts) ||
		!oneOf(p.SourcePrefix, p.SourcePrefixes) || !oneOf(p.DestinationPrefix, p.DestinationPrefixes):
		return invalid("SecurityRuleParametersMissing",
			"Security rule %s needs ports and addresses for both ends, each as one value or as a list.", r.Name)
	}
	for _, other := range w.Rules.under(g.ID) {
		if o := other.Properties; other.ID != r.ID && o.Priority == p.Priority && strings.EqualFold(o.Direction, p.Direction) {
			return invalid("SecurityRuleConflict", "Security rule %s has the same priority and direction as rule %s.", r.Name, other.Name)
		}
	}
	return nil
}
