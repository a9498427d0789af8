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

// zone is the data source of the user's DNS zone.
type zone struct {
	*tf.Block
	// provider is empty in the cluster's own subscription.
	provider tf.Expr
	// prefix is the start of the types of the zone's resources.
	prefix string
}

func (w *writer) zoneIsElsewhere() bool {
	id := w.Spec.Azure.DNSZone.Subscription
	return id != "" && id != w.subscriptionID
}

func (w *writer) dns(cluster addresses, vnet *tf.Block) {
	wanted, records := w.Spec.Azure.DNSZone, w.Spec.Records()
	var z zone
	if wanted.Private || slices.ContainsFunc(records, func(r spec.Record) bool { return wanted.Holds(r.Name) }) {
		z = w.zone()
	} else if wanted.Name != "" {
		w.Omit("azure.dnsZone", "omitted, because none of the cluster's records is in this zone.")
	}
	stored := export.ByName(w.Subject, azure.Record{}, func(in azure.RecordIn) string { return in.Name })
	for _, r := range records {
		output := r.Profile + " in the output ingress_addresses"
		if r.Profile == "" {
			output = "the output api_address"
		}
		switch live := stored[r.Name]; {
		case !wanted.Holds(r.Name):
			w.Note("%s: the A record %s is not in the module. Create it with the address of %s.", r.Key, r.Name, output)
		case w.Importing && !live.Exists:
			w.Note("%s: shiftwiz has not created the A record %s yet, so it is omitted. It needs the address of %s.", r.Key, r.Name, output)
		case live.Foreign():
			w.Note("%s: the A record %s is someone else's, so it is omitted. It must keep the address of %s.", r.Key, r.Name, output)
		default:
			w.record(z, r, live.In, cluster)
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
		Configure(w.Alias("azurerm").Text("alias", "dns"), w.Spec.Azure.Cloud, tf.String(wanted.Subscription))
		z.provider = "azurerm.dns"
	}
	z.Block = w.File("dns.tf").Data(z.prefix+"zone", "this").Set("provider", z.provider).
		Text("name", wanted.Name).Text("resource_group_name", wanted.ResourceGroup)
	return z
}

func (w *writer) record(z zone, r spec.Record, stored azure.RecordIn, cluster addresses) {
	label, address, count := "ingress_"+r.Profile, tf.Code("%s[%s]", cluster.ingress, tf.String(r.Profile)), tf.Expr("")
	switch {
	case r.Profile == "":
		label, address = "api", cluster.api
	case r.Profile == spec.DefaultIngress:
	case w.Importing:
		// When ARO cannot reach the cluster in time, its list omits an additional profile, or the profile's address.
		address = tf.Code(`coalesce(lookup(%s, %s, ""), %s)`, cluster.ingress, tf.String(r.Profile), tf.String(stored.Address))
	default:
		address = w.Variable(tf.Variable{Name: label + "_address", Default: "null",
			Description: fmt.Sprintf("The IP address of the ingress profile %s. Until it is set, %s is not created.", r.Profile, r.Name)})
		count = tf.Code("%s == null ? 0 : 1", address)
		w.Note("%s: the profile %s has no address until its IngressController is applied. Then set the variable %s and apply again "+
			"to create the A record %s.", r.Key, r.Profile, strings.TrimPrefix(string(address), "var."), r.Name)
	}
	relative := strings.TrimSuffix(r.Name, "."+w.Spec.Azure.DNSZone.Name)
	w.keepTags(w.File("dns.tf").Resource(z.prefix+"a_record", label)).Import(string(stored.Zone.Child("A", relative))).
		Set("count", count).Set("provider", z.provider).Text("name", relative).Set("resource_group_name", z.Ref("resource_group_name")).
		Set("zone_name", z.Ref("name")).Set("ttl", "300").Set("records", tf.List(address))
}

func (w *writer) link(z zone, vnet *tf.Block) {
	stored, name := export.Find(w.Subject, azure.ZoneLink{}, nil), spec.AzurePrefix(w.Spec.Name)
	switch {
	case w.Importing && !stored.Exists:
		w.Note("azure.dnsZone: the vnet has its own DNS servers, so the zone is not linked to it.")
		return
	case stored.Foreign():
		w.Note("azure.dnsZone: its link to the vnet is someone else's, so it is omitted. The cluster needs the link to resolve the zone.")
		return
	case w.Importing:
		name = stored.Out.Name
	case w.existingVnet() != "":
		w.Note("azure.dnsZone: Azure refuses a second link between a zone and a vnet. If a link exists, remove its block from dns.tf.")
	}
	link := w.keepTags(w.File("dns.tf").Resource(z.prefix+"zone_virtual_network_link", "this")).IgnoreImported("virtual_network_id").
		Import(string(stored.In.Zone.Child("virtualNetworkLinks", name))).Set("provider", z.provider).Text("name", name).
		Set("resource_group_name", z.Ref("resource_group_name")).Set("private_dns_zone_name", z.Ref("name")).
		Set("virtual_network_id", vnet.Ref("id"))
	if w.existingVnet() != "" {
		link.Shared("Other clusters in the vnet may need this link too.")
	}
}
