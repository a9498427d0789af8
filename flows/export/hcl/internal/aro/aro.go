// Package aro writes the module of an ARO cluster, for the providers azurerm and azuread. It calls no service.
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
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
)

// writer adds one subject to a module.
type writer struct {
	*tf.Module
	export.Subject
	// subscriptionID is empty if it is a variable.
	subscriptionID string

	subscription, group, location, tags tf.Expr
	// foreignTags are the keys that a resource may have, and that the module does not set.
	foreignTags []string
	// scopes are where the cluster's two principals need a role.
	scopes []scope
	// prerequisites are the resources that the cluster needs and does not refer to.
	prerequisites []*tf.Block
}

// Supports reports whether azurerm_redhat_openshift_cluster describes the offering. That resource has no hosted control plane.
func Supports(o spec.Offering) bool { return o.OnAzure() && !o.Hosted }

// Write adds the subject to a module.
func Write(m *tf.Module, s export.Subject) error {
	w, stored := &writer{Module: m, Subject: s}, export.Find(s, azure.Cluster{}, nil)
	if w.Importing && !stored.Exists {
		return fmt.Errorf("the journal of %s has no cluster to import", s.Spec.Name)
	}
	w.VaultSecret = w.vaultSecret
	w.providers()
	w.commonTags()
	w.resourceGroup()
	network, own := w.network(), w.identity()
	w.roles(own.principal)
	w.dns(w.cluster(stored, network, own), network.vnet)
	return nil
}

// namedIDs are the resources that the spec names by id. All are in the cluster's subscription.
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
	w.subscriptionID = w.Spec.Azure.Subscription
	for _, id := range w.namedIDs() {
		w.subscriptionID = cmp.Or(w.subscriptionID, id.Above().Above().Name())
	}
	if w.subscription = w.File("main.tf").Local("subscription_id", tf.Optional(w.subscriptionID)); w.subscription == "" {
		// The provider compares ids case-sensitively, and Azure returns this part in lower case.
		w.subscription = w.Variable(tf.Variable{Name: "subscription_id", Description: "The Azure subscription. See: az account list",
			Pattern: `^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`, Rule: "The subscription must be a GUID in lower case."})
	}
	// A registration as a resource would be undone on destroy, and fails if the provider is already registered.
	AzureRM(w.Module, w.Spec.Azure.Cloud, w.subscription).
		Comment("azurerm registers these resource providers if necessary, even in a plan. A destroy does not unregister them.").
		List("resource_providers_to_register", []string{
			azure.AROProvider, "Microsoft.Authorization", "Microsoft.Compute", "Microsoft.Network", "Microsoft.Storage"})
	AzureAD(w.Module, w.Spec.Azure.Cloud)
}

// AzureRM pins the provider azurerm to a subscription.
func AzureRM(m *tf.Module, cloud spec.AzureCloud, subscription tf.Expr) *tf.Block {
	return Configure(m.Provider("azurerm", "hashicorp/azurerm", "~> 4.74"), cloud, subscription)
}

// AzureAD adds the provider azuread.
func AzureAD(m *tf.Module, cloud spec.AzureCloud) *tf.Block {
	return m.Provider("azuread", "hashicorp/azuread", "~> 3.8").Set("environment", environment(cloud))
}

// Configure points a block of the provider azurerm at a subscription, in which it registers nothing.
func Configure(azurerm *tf.Block, cloud spec.AzureCloud, subscription tf.Expr) *tf.Block {
	azurerm.Block("features")
	return azurerm.Set("subscription_id", subscription).Set("environment", environment(cloud)).
		Text("resource_provider_registrations", "none")
}

func environment(cloud spec.AzureCloud) tf.Expr {
	return tf.If(cloud == spec.AzureUSGovernment, `"usgovernment"`)
}

func (w *writer) commonTags() {
	// Azure counts characters, but azurerm counts bytes.
	const longestKey, longestValue = 512, 256
	w.foreignTags = []string{"shiftwiz-name", "shiftwiz-run"}
	if w.Spec.ExpiresAfter != "" {
		w.foreignTags = append(w.foreignTags, provision.CreatedKey, provision.ExpiresKey)
	}
	tags := maps.Clone(w.Spec.Tags)
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if len(key) > longestKey || len(tags[key]) > longestValue {
			w.Note("tags: %q is omitted, because azurerm accepts only %d bytes in a key and %d in a value.", key, longestKey, longestValue)
			w.foreignTags = append(w.foreignTags, key)
			delete(tags, key)
		}
	}
	w.tags = w.File("main.tf").Local("tags", tf.Map(tags))
}

// keepTags prevents an update of an imported resource that would only remove tags.
func (w *writer) keepTags(b *tf.Block) *tf.Block {
	for _, key := range w.foreignTags {
		b.IgnoreImported(tf.Code("tags[%s]", tf.String(key)))
	}
	return b
}

// place sets a resource's name, resource group, location and tags.
func (w *writer) place(b *tf.Block, name string) *tf.Block {
	return w.keepTags(b).Text("name", name).Set("resource_group_name", w.group).Set("location", w.location).Set("tags", w.tags)
}

func (w *writer) resourceGroup() {
	file, name, stored := w.File("main.tf"), w.Spec.Azure.ResourceGroup, export.Find(w.Subject, azure.Group{}, nil)
	if !stored.Own || w.IsNew() && w.groupMustExist() {
		// The group may be in another location than the cluster.
		w.location = file.Local("location", tf.String(w.Spec.Region))
		w.group = file.Data("azurerm_resource_group", "this").Text("name", name).Ref("name")
		return
	}
	group := w.keepTags(file.Resource("azurerm_resource_group", "this")).Import(string(stored.In.ID)).
		Text("name", name).Text("location", w.Spec.Region).Set("tags", w.tags)
	if w.IsNew() && w.Typed.Azure.ResourceGroup != "" {
		group.Comment("If this group already exists, import it or change this block to a data source.")
	}
	w.group, w.location = group.Ref("name"), group.Ref("location")
}

// groupMustExist reports whether the spec names an existing resource in the cluster's resource group.
func (w *writer) groupMustExist() bool {
	a := w.Spec.Azure
	return slices.ContainsFunc(w.namedIDs(), func(id azure.ID) bool { return strings.EqualFold(id.GroupName(), a.ResourceGroup) }) ||
		strings.EqualFold(a.DNSZone.ResourceGroup, a.ResourceGroup) && !w.zoneIsElsewhere() ||
		a.RouteTable != "" && !spec.IsAzureID(a.RouteTable) && w.existingVnet() != ""
}
