package spec

import "strings"

// Azure has the settings that only ARO supports.
type Azure struct {
	Cloud                   AzureCloud       `json:"cloud,omitzero"`
	Subscription            string           `json:"subscription,omitzero"`
	ResourceGroup           string           `json:"resourceGroup,omitzero"`
	ManagedResourceGroup    string           `json:"managedResourceGroup,omitzero"`
	ControlPlaneMachineType string           `json:"controlPlaneMachineType,omitzero"`
	ControlPlaneSubnet      string           `json:"controlPlaneSubnet,omitzero"`
	WorkerSubnet            string           `json:"workerSubnet,omitzero"`
	OutboundType            OutboundType     `json:"outboundType,omitzero"`
	OutboundIPs             *int             `json:"outboundIPs,omitzero"`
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
	groupNameFormat = newFormat(`(?i)^`+groupName+`$`, "a valid resource group name",
		"use up to 90 letters, digits and -_(). with no dot last")
	azureSizeFormat = newFormat(`(?i)^Standard_\w+$`, "a VM size", "use one such as "+DefaultWorkerSize)
	zoneNameFormat  = newFormat("(?i)"+dnsNameFormat.pattern.String(), "a domain", "use one such as example.org")

	encryptionSetFormat = azureIDFormat("a disk encryption set id", `Microsoft\.Compute/diskEncryptionSets/[-\w]{1,80}`,
		"Microsoft.Compute/diskEncryptionSets/NAME")
	azureSubnetFormat = azureIDFormat("a subnet id", `Microsoft\.Network/virtualNetworks/[-\w.]{2,64}/subnets/[-\w.]{2,80}`,
		"Microsoft.Network/virtualNetworks/VNET/subnets/NAME")
	routeTableFormat = azureIDFormat("a route table id", `Microsoft\.Network/routeTables/[-\w.]{1,80}`,
		"Microsoft.Network/routeTables/NAME")
	routeTableNameFormat = newFormat(`^[A-Za-z0-9]([-\w.]{0,78}\w)?$`, "a route table name or id",
		"use up to 80 letters, digits and -_., or a whole id")
)

func azureFields() []Field {
	const exampleGUID = "00000000-0000-4000-8000-000000000001"
	const aboutSubnets = "The control plane and the workers each need their own subnet, a /27 or larger, in the same vnet."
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
			Ask: Ask{
				Page: PageProduct, Order: 20, Suggest: string(AzurePublic), Summary: "%s", Hint: "Where you sign in.",
				Detail: "US Government is a separate Azure cloud, with its own sign-in and regions.",
				Options: []Option{
					{Value: string(AzurePublic), Label: "Public", Note: "portal.azure.com", Summary: "public cloud"},
					{Value: string(AzureUSGovernment), Label: "US Government", Note: "portal.azure.us", Summary: "US Government cloud"},
				},
			},
		},
		name(Field{
			Path: "azure.subscription", Label: "Subscription", Example: exampleGUID, Rule: guidFormat.optional(),
			Doc: "The subscription's id. Default: the one that az uses, or the only one.",
			Ask: Ask{
				Page: PageCluster, Order: 20, List: ListSubscriptions, Hint: "Contains the cluster, and pays for it.",
				OfflineHint: "The subscription id. If empty, the export uses the default subscription.",
				Detail:      "You need the role Owner in the subscription, or both Contributor and User Access Administrator.",
			},
		}),
		name(Field{
			Path: "azure.resourceGroup", Label: "Group name", Example: "rg-platform", Rule: groupNameFormat.optional(),
			Doc: "The resource group of the cluster and its network. " +
				"shiftwiz creates it if it is missing, and never deletes an existing one. Default: rg-NAME.",
			Ask: Ask{Page: PageGroup, Order: 10, Summary: "%s"},
		}),
		name(Field{
			Path: "azure.managedResourceGroup", Label: "Managed group", Example: "rg-platform-machines", Rule: groupNameFormat.optional(),
			Doc: "The read-only resource group that ARO creates for the machines and disks, and deletes with the cluster. " +
				"It must not exist yet.",
			Ask: Ask{Page: PageGroup, Advanced: true, Hint: "ARO creates it for the machines. If empty, shiftwiz names it."},
		}),
		name(Field{
			Path: "azure.controlPlaneMachineType", Label: "Control plane size",
			Example: "Standard_D16s_v5", Default: DefaultControlPlaneSize,
			Rule: Rule{formats: []format{azureSizeFormat}, check: checkControlPlaneSize},
			Doc:  "The VM size of the three control plane nodes. A fourth machine runs during the install, and also needs quota.",
			Ask:  Ask{Page: PageMachines, Order: 10, List: ListSizes, Summary: "control plane %s"},
		}),
		name(Field{
			Path: "azure.controlPlaneSubnet", Label: "Control plane subnet", Example: "10.0.8.0/23",
			Doc: "The control plane's subnet: the range of a new one, or the id of an existing one.",
			Ask: Ask{
				Page: PageNetwork, Order: 30, Advanced: true, Summary: "control plane %s", Hint: "A range inside the vnet.",
				Detail: aboutSubnets,
			},
		}),
		name(Field{
			Path: "azure.workerSubnet", Label: "Worker subnet", Example: "10.0.10.0/23",
			Doc: "The workers' subnet: the range of a new one, or the id of an existing one.",
			Ask: Ask{
				Page: PageNetwork, Order: 40, Advanced: true, Summary: "workers %s", Hint: "A range inside the vnet.",
				Detail: aboutSubnets,
			},
		}),
		{
			Path: "azure.outboundType", Label: "Outbound type", Default: string(LoadBalancer), Sticky: true,
			Doc: "How the nodes reach the internet. " +
				"With UserDefinedRouting the cluster has no public address, so its API and default ingress must be private.",
			Ask: Ask{
				Page: PageNetwork, Order: 80, Advanced: true, Summary: "%s",
				Options: []Option{
					{Value: string(LoadBalancer), Label: "Load balancer", Note: "From the cluster's public address"},
					{Value: string(UserDefinedRouting), Label: "User-defined routing", Note: "Needs a private API and ingress"},
				},
			},
		},
		{
			Path: "azure.outboundIPs", Label: "Outbound IPs", Example: "2", Mutable: onARO, Format: 2, Rule: Rule{Min: 1, Max: 20},
			Doc: "The number of public addresses for outbound traffic. Each serves up to 62 nodes. Default for a new cluster: 1.",
			Ask: Ask{Page: PageNetwork, Order: 85, Advanced: true, Hint: "From 1 to 20. Each public address serves up to 62 nodes."},
		},
		name(Field{
			Path: "azure.routeTable", Label: "Route table", Example: "egress", Mutable: onARO,
			Rule: Rule{formats: []format{routeTableNameFormat, routeTableFormat}, check: checkRouteTable},
			Doc: "The subnets' route table: an id, or a name in the resource group. shiftwiz creates a named one if it is missing. " +
				"It attaches the table to the subnets that it creates, for example to send their traffic through a firewall.",
			Ask: Ask{Page: PageNetwork, Order: 90, Advanced: true},
		}),
		{
			Path: "azure.preconfiguredNSG", Label: "Own security groups", Sticky: true,
			Doc: "Keep the subnets' own network security groups. ARO then attaches none and adds no rules. " +
				"New subnets get a group that opens the public ports.",
			Ask: Ask{
				Page: PageNetwork, Order: 100, Advanced: true, Summary: "preconfigured security groups %s",
				Options: whenOn("ARO uses the subnets' groups, and adds no rules"),
			},
		},
		{
			Path: "azure.encryptionAtHost", Label: "Encryption at host", Sticky: true,
			Doc: "Encrypt the machines' disks and caches on their hosts. The subscription needs the EncryptionAtHost feature.",
			Ask: Ask{Page: PageMachines, Advanced: true, Options: whenOn("Needs the subscription's EncryptionAtHost feature")},
		},
		name(Field{
			Path: "azure.diskEncryptionSet", Label: "Disk encryption set",
			Example: "/subscriptions/" + exampleGUID + "/resourceGroups/rg-keys/providers/Microsoft.Compute/diskEncryptionSets/disks",
			Rule: Rule{formats: []format{encryptionSetFormat}, check: func(ps *Problems, s Spec, path, id string) {
				checkResourceID(ps, s, path, id, encryptionSetFormat)
			}},
			Doc: "The id of a disk encryption set, to encrypt disks with your own key. " +
				"ARO and the cluster each get the role Reader on it.",
			Ask: Ask{
				Page: PageMachines, Advanced: true, List: ListEncryptionSets,
				Hint:        "Choose a set, or enter its id, to encrypt disks with your own key.",
				OfflineHint: "The id of a disk encryption set, to encrypt disks with your own key.",
			},
		}),
		{
			Path: "azure.pullSecret", Label: "Pull secret file", Example: "{file: pull-secret.json}", Sticky: true,
			Doc: "The Red Hat pull secret. Without it, the cluster has no access to Red Hat's operators and samples.",
			Ask: Ask{
				Page: PageIdentity, Summary: "pull secret %s",
				Hint: "The path of the file from console.redhat.com/openshift/install/pull-secret, or its Key Vault URL or AWS ARN. " +
					"Without it, the cluster lacks Red Hat's operators and samples.",
				Detail: "The secret lets the cluster pull from Red Hat's registries. To read it from an environment variable, enter " +
					"$NAME. For a name in AWS Secrets Manager, enter awsSecret:NAME. To select a JSON key of a vault's secret, add #KEY. " +
					"After the install, you can change it with oc.",
			},
		},
		{
			Path: "azure.servicePrincipal", Sticky: true,
			Doc: "Your own service principal for the cluster. If you omit it, shiftwiz creates one.",
		},
		{
			Path: "azure.servicePrincipal.clientID", Label: "Client id", Example: exampleGUID, Mutable: onARO,
			Rule: Rule{Required: true, formats: []format{guidFormat}, check: checkClientID, hint: giveClientID},
			Doc: "The application's client id, a GUID. It is not the object id. " +
				"The application gets the role Network Contributor on the vnet.",
			Ask: Ask{Page: PageIdentity, Order: 10, Summary: "%s"},
		},
		{
			Path: "azure.servicePrincipal.clientSecret", Label: "Client secret", Example: "{env: ARO_CLIENT_SECRET}",
			Doc: "The application's client secret.", Mutable: onARO, Rule: requiredSecret,
			// AZURE_CLIENT_SECRET is not suggested, because it contains the secret of the user's own sign-in.
			Ask: Ask{Page: PageIdentity, Order: 20, Suggest: "ARO_CLIENT_SECRET"},
		},
		{Path: "azure.dnsZone", Doc: "An existing DNS zone in which shiftwiz creates the cluster's records."},
		{
			Path: "azure.dnsZone.name", Label: "DNS zone", Example: "example.org", Doc: "The zone's domain.",
			Mutable: onARO, Rule: zoneNameFormat.required(),
			Ask: Ask{
				Page: PageIngress, Order: 30,
				Hint: "An Azure zone for the records of your own domain and of additional profiles, or none.",
				Detail: "In this existing Azure DNS zone, shiftwiz creates the A records that your own domain and additional profiles " +
					"need. Without a zone, shiftwiz lists the records for you to create.",
			},
		},
		{
			Path: "azure.dnsZone.resourceGroup", Label: "Zone's group", Example: "rg-dns", Doc: "The zone's resource group.",
			Mutable: onARO, IgnoreCase: true, Rule: groupNameFormat.required(),
			Ask: Ask{Page: PageIngress, Order: 40, Summary: "in %s"},
		},
		{
			Path: "azure.dnsZone.subscription", Label: "Zone's subscription", Example: "00000000-0000-4000-8000-000000000003",
			Mutable: onARO, Rule: guidFormat.optional(),
			Doc: "The zone's subscription, if it is not the cluster's.",
			Ask: Ask{Page: PageIngress, Order: 60, Advanced: true, Summary: "of subscription %s"},
		},
		{
			Path: "azure.dnsZone.private", Label: "Zone's type", Mutable: onARO,
			Doc: "Whether the zone is private. A private zone resolves only in linked vnets, so shiftwiz links it to the cluster's.",
			Ask: Ask{
				Page: PageIngress, Order: 50, Summary: "%s",
				Options: []Option{
					{Value: "false", Label: "Public", Summary: "public zone"},
					{Value: "true", Label: "Private", Summary: "private zone"},
				},
			},
		},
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
