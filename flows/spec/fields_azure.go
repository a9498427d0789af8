package spec

import (
	"strings"
)

// Azure has the settings that only ARO takes.
type Azure struct {
	Cloud                   AzureCloud       `json:"cloud,omitzero"`
	Subscription            string           `json:"subscription,omitzero"`
	ResourceGroup           string           `json:"resourceGroup,omitzero"`
	ManagedResourceGroup    string           `json:"managedResourceGroup,omitzero"`
	ControlPlaneMachineType string           `json:"controlPlaneMachineType,omitzero"`
	ControlPlaneSubnet      string           `json:"controlPlaneSubnet,omitzero"`
	WorkerSubnet            string           `json:"workerSubnet,omitzero"`
	OutboundType            OutboundType     `json:"outboundType,omitzero"`
	RouteTable              string           `json:"routeTable,omitzero"`
	PreconfiguredNSG        *bool            `json:"preconfiguredNSG,omitzero"`
	EncryptionAtHost        *bool            `json:"encryptionAtHost,omitzero"`
	DiskEncryptionSet       string           `json:"diskEncryptionSet,omitzero"`
	PullSecret              Secret           `json:"pullSecret,omitzero"`
	ServicePrincipal        ServicePrincipal `json:"servicePrincipal,omitzero"`
	DNSZone                 DNSZone          `json:"dnsZone,omitzero"`
}

// ServicePrincipal is the user's own identity for the cluster.
type ServicePrincipal struct {
	ClientID     string `json:"clientID,omitzero"`
	ClientSecret Secret `json:"clientSecret,omitzero"`
}

// DNSZone is an existing zone in which the cluster's records are created.
type DNSZone struct {
	Name          string `json:"name,omitzero"`
	ResourceGroup string `json:"resourceGroup,omitzero"`
	Subscription  string `json:"subscription,omitzero"`
	Private       bool   `json:"private,omitzero"`
}

// DefaultControlPlaneSize is the VM size of a control plane that names none.
const DefaultControlPlaneSize = "Standard_D8s_v5"

const (
	guid      = `[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`
	groupName = `[-a-z0-9_().]{0,89}[-a-z0-9_()]`
)

func azureIDFormat(noun, rest, example string) format {
	return newFormat(`(?i)^/subscriptions/`+guid+`/resourceGroups/`+groupName+`/providers/`+rest+`$`,
		noun, "use /subscriptions/ID/resourceGroups/GROUP/providers/"+example)
}

var (
	guidFormat      = newFormat(`(?i)^`+guid+`$`, "a GUID", "use the id that the Azure portal or az shows")
	groupNameFormat = newFormat(`(?i)^`+groupName+`$`, "a valid resource group name", "use up to 90 letters, digits and -_(). with no dot last")
	azureSizeFormat = newFormat(`(?i)^Standard_\w+$`, "a VM size", "use one such as "+DefaultWorkerSize)
	zoneNameFormat  = newFormat("(?i)"+dnsNameFormat.pattern.String(), "a domain", "use one such as example.org")

	encryptionSetFormat = azureIDFormat("a disk encryption set id", `Microsoft\.Compute/diskEncryptionSets/[-\w]{1,80}`,
		"Microsoft.Compute/diskEncryptionSets/NAME")
	azureSubnetFormat = azureIDFormat("a subnet id", `Microsoft\.Network/virtualNetworks/[-\w.]{2,64}/subnets/[-\w.]{2,80}`,
		"Microsoft.Network/virtualNetworks/VNET/subnets/NAME")
	routeTableFormat     = azureIDFormat("a route table id", `Microsoft\.Network/routeTables/[-\w.]{1,80}`, "Microsoft.Network/routeTables/NAME")
	routeTableNameFormat = newFormat(`^[A-Za-z0-9]([-\w.]{0,78}\w)?$`, "a route table name or id",
		"use up to 80 letters, digits and -_., or a whole id")
)

func azureFields() []Field {
	const exampleGUID = "00000000-0000-4000-8000-000000000001"
	// Azure ignores the letter case of names and ids.
	name := func(f Field) Field {
		f.Sticky, f.IgnoreCase = true, true
		return f
	}
	return []Field{
		{Path: "azure", Doc: "Settings of ARO.", On: onARO},
		{
			Path: "azure.cloud", Label: "Azure cloud", Doc: "The Azure cloud. Default: the one that has the region.", Sticky: true,
			Rule: Rule{Choices: []string{string(AzurePublic), string(AzureUSGovernment)}},
		},
		name(Field{
			Path: "azure.subscription", Label: "Subscription", Example: exampleGUID, Rule: guidFormat.optional(),
			Doc: "The subscription's id. Default: the one that az uses, or the only one.",
		}),
		name(Field{
			Path: "azure.resourceGroup", Label: "Resource group", Example: "rg-platform", Rule: groupNameFormat.optional(),
			Doc: "The cluster's resource group. shiftwiz creates it if it does not exist. Default: rg-NAME.",
		}),
		name(Field{
			Path: "azure.managedResourceGroup", Label: "Managed group", Example: "rg-platform-machines", Rule: groupNameFormat.optional(),
			Doc: "The resource group that ARO creates for the cluster's machines. It must not exist yet.",
		}),
		name(Field{
			Path: "azure.controlPlaneMachineType", Label: "Control plane size", Example: "Standard_D16s_v5", Default: DefaultControlPlaneSize,
			Doc: "The VM size of the control plane nodes.", Rule: Rule{formats: []format{azureSizeFormat}, check: checkControlPlaneSize},
		}),
		name(Field{
			Path: "azure.controlPlaneSubnet", Label: "Control plane subnet", Example: "10.0.8.0/23",
			Doc: "The control plane's subnet: the range of a new one, or the id of an existing one.",
		}),
		name(Field{
			Path: "azure.workerSubnet", Label: "Worker subnet", Example: "10.0.10.0/23",
			Doc: "The workers' subnet: the range of a new one, or the id of an existing one.",
		}),
		{
			Path: "azure.outboundType", Label: "Outbound type", Default: string(LoadBalancer), Sticky: true,
			Doc: "How the nodes reach the internet. UserDefinedRouting needs a private API and a private default ingress.",
		},
		name(Field{
			Path: "azure.routeTable", Label: "Route table", Example: "egress", Mutable: onARO,
			Doc:  "The subnets' route table: an id, or a name in the resource group. shiftwiz creates a named one if it does not exist.",
			Rule: Rule{formats: []format{routeTableNameFormat, routeTableFormat}, check: checkRouteTable},
		}),
		{
			Path: "azure.preconfiguredNSG", Label: "Own security groups", Sticky: true,
			Doc: "Keep the subnets' own network security groups. ARO then attaches none and adds no rules.",
		},
		{
			Path: "azure.encryptionAtHost", Label: "Encryption at host", Sticky: true,
			Doc: "Encrypt the machines' disks and caches on their hosts. The subscription needs the EncryptionAtHost feature.",
		},
		name(Field{
			Path: "azure.diskEncryptionSet", Label: "Disk encryption set", Doc: "The id of a disk encryption set, to encrypt disks with your own key.",
			Example: "/subscriptions/" + exampleGUID + "/resourceGroups/rg-keys/providers/Microsoft.Compute/diskEncryptionSets/disks",
			Rule: Rule{formats: []format{encryptionSetFormat}, check: func(ps *Problems, s Spec, path, id string) {
				checkResourceID(ps, s, path, id, encryptionSetFormat)
			}},
		}),
		{
			Path: "azure.pullSecret", Label: "Pull secret", Example: "{file: pull-secret.json}", Sticky: true,
			Doc: "The Red Hat pull secret. Without it, the cluster has no access to Red Hat's operators and samples.",
		},
		{
			Path: "azure.servicePrincipal", Sticky: true,
			Doc: "Your own service principal for the cluster. If you omit it, shiftwiz creates one.",
		},
		{
			Path: "azure.servicePrincipal.clientID", Label: "Client id", Example: exampleGUID, Doc: "The application's client id.", Mutable: onARO,
			Rule: Rule{Required: true, formats: []format{guidFormat}, check: checkClientID, hint: giveClientID},
		},
		{
			Path: "azure.servicePrincipal.clientSecret", Label: "Client secret", Example: "{env: ARO_CLIENT_SECRET}",
			Doc: "The application's client secret.", Mutable: onARO, Rule: requiredSecret,
		},
		{Path: "azure.dnsZone", Doc: "An existing DNS zone in which shiftwiz creates the cluster's records."},
		{Path: "azure.dnsZone.name", Label: "DNS zone", Example: "example.org", Doc: "The zone's domain.", Mutable: onARO, Rule: zoneNameFormat.required()},
		{
			Path: "azure.dnsZone.resourceGroup", Label: "Zone's group", Example: "rg-dns", Doc: "The zone's resource group.",
			Mutable: onARO, IgnoreCase: true, Rule: groupNameFormat.required(),
		},
		{
			Path: "azure.dnsZone.subscription", Label: "Zone's subscription", Example: "00000000-0000-4000-8000-000000000003",
			Doc: "The zone's subscription. Default: the cluster's.", Mutable: onARO, Rule: guidFormat.optional(),
		},
		{Path: "azure.dnsZone.private", Label: "Private zone", Doc: "The zone is a private one. shiftwiz then links it to the vnet.", Mutable: onARO},
	}
}

const giveClientID = "give the application's client id"

// checkClientID does not quote the id, because an id and its secret are easily swapped.
func checkClientID(ps *Problems, _ Spec, path, id string) {
	if !guidFormat.matches(id) {
		ps.Add(path, "is not a GUID", giveClientID)
	}
}

func checkControlPlaneSize(ps *Problems, s Spec, path, name string) {
	checkAzureSize(ps, s, path, name, true)
}

func checkRouteTable(ps *Problems, s Spec, path, table string) {
	if IsAzureID(table) {
		checkResourceID(ps, s, path, table, routeTableFormat)
	} else {
		ps.require(path, table, routeTableNameFormat)
	}
}

// checkResourceID checks an id that must be in the cluster's subscription.
func checkResourceID(ps *Problems, s Spec, path, id string, f format) {
	ps.require(path, id, f)
	if own := s.Azure.Subscription; guidFormat.matches(own) && f.matches(id) && !strings.EqualFold(strings.Split(id, "/")[2], own) {
		ps.Add(path, "is in another subscription than the cluster's, "+own, "use one in that subscription, or set azure.subscription")
	}
}
