// Package aro writes the module of an ARO cluster, on azurerm and azuread alone. It asks no service.
package aro

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// writer adds one subject to a module.
type writer struct {
	export.Subject
	m *tf.Module
	// exists is false if all is to be made anew.
	exists bool
	// guid is the subscription's, or empty if only the variable has it.
	guid string

	subscription, group, location, tags tf.Expr
	// foreignTags are the keys that a resource may have, and that the module does not set.
	foreignTags []string
	// scopes are where the cluster's two principals need a role.
	scopes []scope
	// before is what the cluster needs and does not refer to.
	before []*tf.Block
}

// Write adds the subject to a module.
func Write(m *tf.Module, s export.Subject) error {
	w := &writer{Subject: s, m: m, exists: s.Run != nil}
	stored := export.Find(s, azure.Cluster{}, nil)
	if w.exists && !stored.Exists {
		return fmt.Errorf("the journal of %s has no cluster to import", s.Spec.Name)
	}
	w.providers()
	w.commonTags()
	w.resourceGroup()
	network := w.network()
	own := w.identity()
	w.roles(own.principal)
	cluster := w.cluster(stored, network, own)
	w.dns(cluster, network.vnet)
	return nil
}

// owned reports whether the module manages a resource that the spec asks to be made.
func owned[In, Out any](w *writer, r export.Resource[In, Out]) bool { return !w.exists || r.Own }

// namedIDs are the resources that the spec gives by id. All lie in the cluster's subscription.
func (w *writer) namedIDs() (all []azure.ID) {
	a := w.Spec.Azure
	for _, value := range []string{a.ControlPlaneSubnet, a.WorkerSubnet, a.RouteTable, a.DiskEncryptionSet} {
		if spec.IsAzureID(value) {
			all = append(all, azure.ID(value))
		}
	}
	return all
}

func (w *writer) providers() {
	w.guid = w.Spec.Azure.Subscription
	for _, id := range w.namedIDs() {
		w.guid = cmp.Or(w.guid, id.Above().Above().Name())
	}
	if w.guid != "" {
		w.subscription = w.m.File("main.tf").Local("subscription_id", tf.String(w.guid))
	} else {
		// The provider compares ids in their letter case, and Azure gives this part back in lower.
		w.subscription = w.m.Variable(tf.Variable{Name: "subscription_id", Description: "The Azure subscription. To list them: az account list",
			Pattern: `^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`, Rule: "The subscription must be a GUID in lower case."})
	}
	// A resource of a registration would undo it on destroy, and fails if there is one already.
	w.configure(w.m.Provider("azurerm", "hashicorp/azurerm", "~> 4.74"), w.subscription).
		Comment("It registers these resource providers if they are not yet, even in a plan. A destroy leaves them.").
		Set("resource_providers_to_register", tf.Strings([]string{
			azure.AROProvider, "Microsoft.Authorization", "Microsoft.Compute", "Microsoft.Network", "Microsoft.Storage"}))
	w.m.Provider("azuread", "hashicorp/azuread", "~> 3.8").Set("environment", w.environment())
}

func (w *writer) configure(azurerm *tf.Block, subscription tf.Expr) *tf.Block {
	azurerm.Block("features")
	return azurerm.Set("subscription_id", subscription).Set("environment", w.environment()).Set("resource_provider_registrations", `"none"`)
}

func (w *writer) environment() tf.Expr {
	return tf.If(w.Spec.Azure.Cloud == spec.AzureUSGovernment, `"usgovernment"`)
}

func (w *writer) commonTags() {
	// Azure counts characters, and azurerm bytes.
	const longestKey, longestValue = 512, 256
	w.foreignTags = []string{"shiftwiz-name", "shiftwiz-run"}
	tags := maps.Clone(w.Spec.Tags)
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if len(key) > longestKey || len(tags[key]) > longestValue {
			w.m.Note(fmt.Sprintf("tags: %q is left out, since azurerm takes only %d bytes for a key and %d for a value.", key, longestKey, longestValue))
			w.foreignTags = append(w.foreignTags, key)
			delete(tags, key)
		}
	}
	w.tags = w.m.File("main.tf").Local("tags", tf.Map(tags))
}

// keepTags spares an imported resource an update that would only take tags away.
func (w *writer) keepTags(b *tf.Block) *tf.Block {
	if w.exists {
		for _, key := range w.foreignTags {
			b.Ignore(tf.Code("tags[%s]", tf.String(key)))
		}
	}
	return b
}

// asImported ignores what Azure may give back in another form than the module has it.
func (w *writer) asImported(b *tf.Block, attributes ...tf.Expr) *tf.Block {
	if w.exists {
		b.Ignore(attributes...)
	}
	return b
}

// place says where in the resource group a resource lies, and tags it.
func (w *writer) place(b *tf.Block, name string) *tf.Block {
	return w.keepTags(b).Set("name", tf.String(name)).Set("resource_group_name", w.group).Set("location", w.location).Set("tags", w.tags)
}

func (w *writer) resourceGroup() {
	file, name := w.m.File("main.tf"), w.Spec.Azure.ResourceGroup
	stored := export.Find(w.Subject, azure.Group{}, nil)
	if !owned(w, stored) || !w.exists && w.groupMustExist() {
		// The group's own location may be another.
		w.location = file.Local("location", tf.String(w.Spec.Region))
		w.group = file.Data("azurerm_resource_group", "this").Set("name", tf.String(name)).Ref("name")
		return
	}
	group := w.keepTags(file.Resource("azurerm_resource_group", "this")).Import(w.exists, string(stored.In.ID)).
		Set("name", tf.String(name)).Set("location", tf.String(w.Spec.Region)).Set("tags", w.tags)
	if !w.exists && w.Typed.Azure.ResourceGroup != "" {
		group.Comment("If this group exists already, import it or make this a data source.")
	}
	w.group, w.location = group.Ref("name"), group.Ref("location")
}

// groupMustExist reports whether something that the spec borrows lies in the cluster's resource group.
func (w *writer) groupMustExist() bool {
	a := w.Spec.Azure
	holds := func(id azure.ID) bool { return strings.EqualFold(id.GroupName(), a.ResourceGroup) }
	return slices.ContainsFunc(w.namedIDs(), holds) ||
		strings.EqualFold(a.DNSZone.ResourceGroup, a.ResourceGroup) && !w.zoneIsElsewhere() ||
		a.RouteTable != "" && !spec.IsAzureID(a.RouteTable) && w.existingVnet() != ""
}
