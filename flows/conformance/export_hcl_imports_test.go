//go:build conformance

package conformance

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

const (
	groupID       = `/subscriptions/[-0-9a-f]{36}/resourceGroups/[^/]+`
	azureNetID    = groupID + `/providers/Microsoft\.Network/`
	azureSubnetID = azureNetID + `virtualNetworks/[^/]+/subnets/`
)

// importIDs has the pattern of each type's import id. CLUSTER is the cluster's id, CONFIG is the OIDC
// config's id, and NAME is the resource's name argument.
var importIDs = map[string]string{
	"rhcs_cluster_rosa_hcp": "CLUSTER", "rhcs_cluster_rosa_classic": "CLUSTER", "rhcs_cluster": "CLUSTER",
	"rhcs_default_ingress": "CLUSTER", "rhcs_hcp_default_ingress": "CLUSTER",
	"rhcs_machine_pool": "CLUSTER,NAME", "rhcs_hcp_machine_pool": "CLUSTER,NAME", "rhcs_identity_provider": "CLUSTER,NAME",
	"rhcs_rosa_oidc_config": "CONFIG",

	"aws_iam_role": "NAME", "aws_iam_policy": `arn:[-a-z]+:iam::\d{12}:policy/(.+/)?NAME`, "aws_iam_access_key": `AKIA\w+`,
	"aws_iam_role_policy_attachment":  `[^/]+/arn:[-a-z]+:iam::\w+:policy/.+`,
	"aws_iam_openid_connect_provider": `arn:[-a-z]+:iam::\d{12}:oidc-provider/.+`,
	"aws_secretsmanager_secret":       `arn:[-a-z]+:secretsmanager:.+:secret:NAME-\w{6}`,

	"aws_s3_bucket": `[-.\w]+`, "aws_s3_bucket_policy": `[-.\w]+`,
	"aws_s3_bucket_public_access_block": `[-.\w]+`, "aws_s3_object": `[-.\w]+/.+`,
	"aws_vpc": `vpc-\w+`, "aws_internet_gateway": `igw-\w+`, "aws_subnet": `subnet-\w+`,
	"aws_eip": `eipalloc-\w+`, "aws_nat_gateway": `nat-\w+`,
	"aws_route_table": `rtb-\w+`, "aws_route": `rtb-\w+_[\d./]+`,
	"aws_route_table_association": `subnet-\w+/rtb-\w+`, "aws_vpc_endpoint": `vpce-\w+`,

	"azuread_application":                               `/applications/[-0-9a-f]{36}`,
	"azuread_service_principal":                         `/servicePrincipals/[-0-9a-f]{36}`,
	"azurerm_resource_group":                            `/subscriptions/[-0-9a-f]{36}/resourceGroups/NAME`,
	"azurerm_redhat_openshift_cluster":                  groupID + `/providers/Microsoft\.RedHatOpenShift/openShiftClusters/NAME`,
	"azurerm_role_assignment":                           groupID + `/.+/providers/Microsoft\.Authorization/roleAssignments/[-0-9a-f]{36}`,
	"azurerm_virtual_network":                           azureNetID + "virtualNetworks/NAME",
	"azurerm_route_table":                               azureNetID + "routeTables/NAME",
	"azurerm_network_security_group":                    azureNetID + "networkSecurityGroups/NAME",
	"azurerm_network_security_rule":                     azureNetID + "networkSecurityGroups/[^/]+/securityRules/NAME",
	"azurerm_dns_a_record":                              azureNetID + "dnsZones/[^/]+/A/NAME",
	"azurerm_private_dns_a_record":                      azureNetID + "privateDnsZones/[^/]+/A/NAME",
	"azurerm_private_dns_zone_virtual_network_link":     azureNetID + "privateDnsZones/[^/]+/virtualNetworkLinks/NAME",
	"azurerm_subnet":                                    azureSubnetID + "NAME",
	"azurerm_subnet_route_table_association":            azureSubnetID + "[^/]+",
	"azurerm_subnet_network_security_group_association": azureSubnetID + "[^/]+",
}

// liveIDs are the ids that the run reported when it ended.
type liveIDs struct{ cluster, config string }

func instanceAddress(address string, key cty.Value) string {
	if key.IsNull() {
		return address
	}
	return address + "[" + key.GoString() + "]"
}

// checkImports requires an import for every resource of an existing cluster, because any other resource
// would be created again. A module for a new cluster must have no imports.
func (m *hclModule) checkImports(live *liveIDs) (imports int) {
	ids, owners := map[string]string{}, map[string]string{}
	for _, b := range m.ofType("import") {
		target, problems := hcl.AbsTraversalForExpr(b.argument("to"))
		if m.report(problems); problems.HasErrors() {
			continue
		}
		address, steps := addressIn(target)
		if index, repeated := target[len(target)-1].(hcl.TraverseIndex); repeated && len(target) == len(steps)+1 {
			address = instanceAddress(address, index.Key)
		}
		id, _ := knownText(m.evaluate(b.argument("id"), nil))
		if _, twice := ids[address]; twice {
			m.fault("%s is imported twice", address)
		}
		if other := owners[target.RootName()+id]; other != "" {
			m.fault("%s and %s import the same id", other, address)
		}
		ids[address], owners[target.RootName()+id] = id, address
	}
	if imports = len(ids); live == nil {
		if imports > 0 {
			m.fault("a module for a new cluster has imports")
		}
		return imports
	}
	for _, b := range m.ofType("resource") {
		for _, instance := range m.instances(b) {
			address := instanceAddress(b.address(), instance.key)
			if id, found := ids[address]; found {
				m.checkImportID(b, instance, id, *live)
			} else {
				m.fault("%s exists, but is not imported", address)
			}
			delete(ids, address)
		}
	}
	for address := range ids {
		m.fault("the target of an import, %s, is not a resource", address)
	}
	return imports
}

func (m *hclModule) checkImportID(b hclBlock, instance hclInstance, id string, live liveIDs) {
	form, importable := importIDs[b.Labels[0]]
	if !importable {
		m.fault("%s is of a type that is not known to import", b.address())
		return
	}
	name := "[^/,]+"
	if e := b.argument("name"); e != nil {
		if text, known := knownText(m.evaluate(e, instance.scope)); known {
			name = regexp.QuoteMeta(text)
		}
	}
	cluster, config := regexp.QuoteMeta(live.cluster), regexp.QuoteMeta(live.config)
	form = strings.NewReplacer("CLUSTER", cluster, "CONFIG", config, "NAME", name).Replace(form)
	if id == "" || !regexp.MustCompile("^"+form+"$").MatchString(id) {
		m.fault("%s is imported by the id %q, which is not of the form %s", b.address(), id, form)
	}
}
