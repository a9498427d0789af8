package spec

import (
	"slices"
	"strings"
)

// Network has the address ranges, and either the zones of a new VPC or existing subnets.
type Network struct {
	CIDR        string   `json:"cidr,omitzero"`
	PodCIDR     string   `json:"podCIDR,omitzero"`
	ServiceCIDR string   `json:"serviceCIDR,omitzero"`
	HostPrefix  *int     `json:"hostPrefix,omitzero"`
	MultiAZ     *bool    `json:"multiAZ,omitzero"`
	Zones       []string `json:"zones,omitempty"`
	Subnets     []string `json:"subnets,omitempty"`
	Proxy       Proxy    `json:"proxy,omitzero"`
}

// Proxy is how a cluster reaches the internet, and which additional certificates it trusts.
type Proxy struct {
	HTTP            ProxyURL `json:"http,omitzero"`
	HTTPS           ProxyURL `json:"https,omitzero"`
	NoProxy         []string `json:"noProxy,omitempty"`
	TrustBundleFile Path     `json:"trustBundleFile,omitzero"`
}

const (
	defaultCIDR        = "10.0.0.0/16"
	defaultServiceCIDR = "172.30.0.0/16"
	defaultPodCIDR     = "10.128.0.0/14"
	defaultHostPrefix  = 23
	// maxZones is as many as a region has letters for.
	maxZones = 26
)

var (
	zoneFormat    = newFormat(`^[a-z]{2,4}(-[a-z]+)+-\d+[a-z]$`, "an availability zone", "use one such as us-east-2a")
	subnetFormat  = newFormat(`^subnet-[0-9a-f]{8,17}$`, "a subnet id", "use one such as subnet-0123456789abcdef0")
	noProxyFormat = newFormat(`^(\.?`+dnsLabel+`(\.`+dnsLabel+`)*|(\d{1,3}\.){3}\d{1,3}/(3[0-2]|[12]?\d))$`,
		"a domain, an address or a range", "list each on its own, such as .example.org or 10.1.0.0/16, in lower case and with no *")
	zoneList = Rule{formats: []format{zoneFormat}, Distinct: true, MaxItems: maxZones}
)

func networkFields() []Field {
	const noOverlap = " It must not overlap the cluster's other ranges, or any network that the cluster must reach."
	const aboutProxy = "A proxy carries all outbound traffic of the cluster. It requires an existing VPC."
	const spreadByARO = "remove it; ARO spreads a cluster over its region's zones"
	return []Field{
		{Path: "network", Doc: "Address ranges, zones, existing subnets and a proxy.", On: onAll},
		{
			Path: "network.cidr", Label: "Machine CIDR", Example: "10.1.0.0/16", Mutable: onARO,
			Doc: "The address range of the machines, and of a new VPC or vnet. " +
				"Default: " + defaultCIDR + ", or the range of the existing VPC.",
			Ask: Ask{
				Page: PageNetwork, Order: 50, Advanced: true, Summary: "machines %s", Hint: "The addresses of the nodes.",
				Detail: "The nodes get their addresses from this range." + noOverlap,
			},
			Variants: []Variant{{On: onARO, Ask: Ask{
				Page: PageNetwork, Order: 20, Label: "Vnet CIDR", Summary: "%s",
				Hint:   "It must not overlap networks that you will connect to it.",
				Detail: "The subnets of the new vnet are inside this range." + noOverlap,
			}}},
		},
		{
			Path: "network.podCIDR", Label: "Pod CIDR", Example: "10.132.0.0/14", Default: defaultPodCIDR, Sticky: true,
			Doc: "The address range of pods. Its size limits the number of nodes." + noOverlap,
			Ask: Ask{Page: PageNetwork, Order: 70, Advanced: true, Summary: "pods %s"},
		},
		{
			Path: "network.serviceCIDR", Label: "Service CIDR", Example: "172.31.0.0/16", Default: defaultServiceCIDR, Sticky: true,
			Doc: "The address range of Kubernetes services. It is visible only inside the cluster." + noOverlap,
			Ask: Ask{Page: PageNetwork, Order: 60, Advanced: true, Summary: "services %s"},
		},
		{
			Path: "network.hostPrefix", Label: "Host prefix", Example: "24", On: onOCM, Neutral: "23",
			Instead: "remove it; ARO gives every node a /23",
			Default: "23", Sticky: true, Rule: Rule{Min: 23, Max: 26},
			Doc: "The prefix length of each node's share of the pod range. 23 gives each node 510 pod addresses. " +
				"A higher number allows more nodes, with fewer pods on each.",
			Ask: Ask{Page: PageNetwork, Order: 80, Advanced: true},
		},
		{
			Path: "network.multiAZ", Label: "Zones", On: onOCM, Instead: spreadByARO,
			Doc: "Span three availability zones instead of one. The cluster then survives the loss of a zone, and needs more workers.",
			Ask: Ask{Page: PageNetwork, Order: 10, Summary: "%s", Hint: "Red Hat creates the VPC in its own account."},
		},
		{
			Path: "network.zones", Label: "Zones", Example: "[us-east-2b]", On: onOCM, OwnAccount: true, Instead: spreadByARO,
			Doc: "The availability zones. Default: the zones of the subnets, or the first that offer the machine types.", Rule: zoneList,
			Ask: Ask{
				Page: PageNetwork, Order: 40, Advanced: true, Summary: "in %s",
				Hint: "Such as us-east-2a. If empty, they are chosen for you.",
				Detail: "The workers are spread over these availability zones. A cluster in three zones survives the loss of one " +
					"zone, and needs at least three workers.",
			},
		},
		{
			Path: "network.subnets", Label: "Subnets", Example: "[subnet-0123456789abcdef0]", On: onOCM, OwnAccount: true,
			Doc:     "The ids of existing subnets. If you omit them, shiftwiz creates a VPC.",
			Instead: "use azure.controlPlaneSubnet and azure.workerSubnet", Rule: subnetFormat.list(),
			Ask: Ask{
				Page: PageNetwork, Order: 30, List: ListVPCs, Summary: "%s",
				Detail: "Workers run in the private subnets, and public load balancers in the public subnets. The private subnets " +
					"determine the cluster's zones.",
			},
		},
		{
			Path: "network.proxy", Doc: "A cluster-wide proxy, and additional certificates to trust.",
			On: onOCM, OwnAccount: true, Instead: useOC,
		},
		{
			Path: "network.proxy.http", Label: "HTTP proxy", Example: "http://proxy.example.org:3128",
			Mutable: onOCM, Rule: proxyRule("http://"),
			Doc: "The URL of the proxy for HTTP traffic. It can include user:password@, percent-encoded.",
			Ask: Ask{Page: PageNetwork, Advanced: true, Detail: aboutProxy},
		},
		{
			Path: "network.proxy.https", Label: "HTTPS proxy", Example: "https://proxy.example.org:3129", Mutable: onOCM,
			Doc: "The URL of the proxy for HTTPS traffic, in the same form.", Rule: proxyRule("http://", "https://"),
			Ask: Ask{Page: PageNetwork, Advanced: true, Detail: aboutProxy},
		},
		{
			Path: "network.proxy.noProxy", Label: "No proxy for", Example: "[.example.org]", Mutable: onOCM,
			Rule: Rule{formats: []format{noProxyFormat}, Distinct: true, check: checkNoProxy},
			Doc:  "Domains, addresses and ranges that bypass the proxy. The service adds the cluster's own addresses.",
			Ask:  Ask{Page: PageNetwork, Advanced: true, Hint: "Such as .example.org, 10.1.0.0/16"},
		},
		{
			Path: "network.proxy.trustBundleFile", Label: "Trust bundle", Example: "ca.pem", Mutable: onOCM,
			Doc: "A file of additional PEM certificates for the cluster to trust, such as that of a proxy that inspects TLS.",
			Ask: Ask{Page: PageNetwork, Advanced: true},
		},
	}
}

const useOC = "remove it, and configure it in the cluster with oc"

func proxyRule(schemes ...string) Rule {
	return Rule{check: func(ps *Problems, _ Spec, path, text string) {
		if text == withheld {
			ps.Add(path, "is not a proxy URL", "use one such as http://proxy.example.org:3128, and "+howToEncode)
		} else if !slices.ContainsFunc(schemes, func(scheme string) bool { return strings.HasPrefix(text, scheme) }) {
			ps.Add(path, "has a scheme that the service does not accept here", "start it with "+strings.Join(schemes, " or "))
		}
	}}
}

// IsNoProxyEntry reports whether the text can be an item of noProxy.
func IsNoProxyEntry(text string) bool { return noProxyFormat.matches(text) }

// checkNoProxy does not quote the item. The key is next to the proxy's URL, and a comma may have split a pasted password.
func checkNoProxy(ps *Problems, _ Spec, path, text string) {
	if !IsNoProxyEntry(text) {
		ps.Add(path, "this item is not "+noProxyFormat.noun, noProxyFormat.fix)
	}
}

// ZoneCount is how many zones the cluster spans, or 0 if that depends on its subnets.
func (n Network) ZoneCount() int {
	switch {
	case len(n.Zones) > 0:
		return len(n.Zones)
	case len(n.Subnets) > 0:
		return 0
	case On(n.MultiAZ):
		return 3
	default:
		return 1
	}
}
