package aro

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// zone is the user's, as a data source.
type zone struct {
	*tf.Block
	// provider is left out in the cluster's own subscription.
	provider tf.Expr
	// prefix starts the types of its resources.
	prefix string
}

// outputOf says where a person finds the record's address.
func outputOf(r spec.Record) string {
	if r.Profile == "" {
		return "the output api_address"
	}
	return r.Profile + " in the output ingress_addresses"
}

func (w *writer) zoneIsElsewhere() bool {
	guid := w.Spec.Azure.DNSZone.Subscription
	return guid != "" && guid != w.guid
}

func (w *writer) dns(cluster addresses, vnet *tf.Block) {
	wanted, records := w.Spec.Azure.DNSZone, w.Spec.Records()
	var z zone
	if wanted.Private || slices.ContainsFunc(records, func(r spec.Record) bool { return wanted.Holds(r.Name) }) {
		z = w.zone()
	} else if wanted.Name != "" {
		w.m.Note("azure.dnsZone: none of the cluster's records lies in it, so it is left out.")
	}
	stored := export.ByName(w.Subject, azure.Record{}, func(in azure.RecordIn) string { return in.Name })
	for _, r := range records {
		if wanted.Holds(r.Name) {
			w.record(z, r, stored[r.Name], cluster)
		} else {
			w.m.Note(fmt.Sprintf("%s: the A record %s is for you to make, with the address of %s.", r.Key, r.Name, outputOf(r)))
		}
	}
	if wanted.Private {
		w.link(z, vnet)
	}
}

func (w *writer) zone() zone {
	wanted, z := w.Spec.Azure.DNSZone, zone{prefix: "azurerm_dns_"}
	if wanted.Private {
		z.prefix = "azurerm_private_dns_"
	}
	if w.zoneIsElsewhere() {
		w.configure(w.m.Alias("azurerm").Set("alias", `"dns"`), tf.String(wanted.Subscription))
		z.provider = "azurerm.dns"
	}
	z.Block = w.m.File("dns.tf").Data(z.prefix+"zone", "this").Set("provider", z.provider).
		Set("name", tf.String(wanted.Name)).Set("resource_group_name", tf.String(wanted.ResourceGroup))
	return z
}

func (w *writer) record(z zone, r spec.Record, stored export.Resource[azure.RecordIn, azure.RecordOut], cluster addresses) {
	if w.exists && !stored.Exists {
		w.m.Note(fmt.Sprintf("%s: the run has yet to make the A record %s, so it is left out. It needs the address of %s.", r.Key, r.Name, outputOf(r)))
		return
	}
	if !owned(w, stored) {
		w.m.Note(fmt.Sprintf("%s: the A record %s is someone else's, and is left out. It must keep the address of %s.", r.Key, r.Name, outputOf(r)))
		return
	}
	label, address, count := "ingress_"+r.Profile, tf.Code("%s[%s]", cluster.ingress, tf.String(r.Profile)), tf.Expr("")
	switch {
	case r.Profile == "":
		label, address = "api", cluster.api
	case r.Profile == spec.DefaultIngress:
	case w.exists:
		// ARO leaves a further profile out of its list, or its address, when it cannot reach the cluster in time.
		address = tf.Code(`coalesce(lookup(%s, %s, ""), %s)`, cluster.ingress, tf.String(r.Profile), tf.String(stored.In.Address))
	default:
		address = w.m.Variable(tf.Variable{Name: label + "_address", Default: "null",
			Description: fmt.Sprintf("The IP address of the ingress profile %s, once it has one. Until then %s is not made.", r.Profile, r.Name)})
		count = tf.Code("%s == null ? 0 : 1", address)
		w.m.Note(fmt.Sprintf("%s: the profile %s has no address until its IngressController is applied. Then set the variable %s and apply again, to make the A record %s.",
			r.Key, r.Profile, strings.TrimPrefix(string(address), "var."), r.Name))
	}
	relative := strings.TrimSuffix(r.Name, "."+w.Spec.Azure.DNSZone.Name)
	w.keepTags(w.m.File("dns.tf").Resource(z.prefix+"a_record", label)).Import(w.exists, string(stored.In.Zone.Child("A", relative))).
		Set("count", count).Set("provider", z.provider).Set("name", tf.String(relative)).
		Set("resource_group_name", z.Ref("resource_group_name")).Set("zone_name", z.Ref("name")).Set("ttl", "300").Set("records", tf.List(address))
}

func (w *writer) link(z zone, vnet *tf.Block) {
	stored, name := export.Find(w.Subject, azure.ZoneLink{}, nil), spec.AzurePrefix(w.Spec.Name)
	switch {
	case w.exists && !stored.Exists:
		w.m.Note("azure.dnsZone: the vnet has its own DNS servers, so the zone has no link to it.")
		return
	case !owned(w, stored):
		w.m.Note("azure.dnsZone: its link to the vnet is someone else's, and is left out. The cluster needs it to resolve the zone.")
		return
	case w.exists:
		name = stored.Out.Name
	case w.existingVnet() != "":
		w.m.Note("azure.dnsZone: Azure refuses a second link between a zone and a vnet. If they have one already, remove that block from dns.tf.")
	}
	link := w.keepTags(w.m.File("dns.tf").Resource(z.prefix+"zone_virtual_network_link", "this")).
		Import(w.exists, string(stored.In.Zone.Child("virtualNetworkLinks", name))).Set("provider", z.provider).Set("name", tf.String(name)).
		Set("resource_group_name", z.Ref("resource_group_name")).Set("private_dns_zone_name", z.Ref("name")).Set("virtual_network_id", vnet.Ref("id"))
	if w.existingVnet() != "" {
		link.Shared(w.exists, "Any other cluster in the vnet may need this link too.")
	}
	w.asImported(link, "virtual_network_id")
}
