package azure

import "net/http"

const (
	get   = http.MethodGet
	put   = http.MethodPut
	post  = http.MethodPost
	patch = http.MethodPatch
	del   = http.MethodDelete

	inSubscription = "/subscriptions/*"
	inGroup        = inSubscription + "/resourceGroups/*"
	network        = "/providers/" + networkProvider
	compute        = "/providers/" + computeProvider
	aro            = "/providers/" + aroProvider
	storage        = "/providers/" + storageProvider
	authorization  = "/providers/" + authorizationProvider

	featurePath       = inSubscription + "/providers/Microsoft.Features/providers/*/features/*"
	vnetPath          = inGroup + network + "/virtualNetworks/*"
	routeTablePath    = inGroup + network + "/routeTables/*"
	securityGroupPath = inGroup + network + "/networkSecurityGroups/*"
	natGatewayPath    = inGroup + network + "/natGateways/*"
	publicZonePath    = inGroup + network + "/dnszones/*"
	privateZonePath   = inGroup + network + "/privateDnsZones/*"
	clusterPath       = inGroup + aro + "/openShiftClusters/*"
	accountPath       = inGroup + storage + "/storageAccounts/*"
	assignmentsPath   = "/**" + authorization + "/roleAssignments"
)

func routesOf(service string) []route {
	switch service {
	case loginService:
		return loginRoutes
	case graphService:
		return graphRoutes
	case vaultService:
		return vaultRoutes
	}
	return armRoutes
}

var loginRoutes = []route{
	{get, "/*/v2.0/.well-known/openid-configuration", "GetOpenIDConfiguration", getOpenIDConfiguration},
	{post, "/*/oauth2/v2.0/token", "Token", issueToken},
}

var graphRoutes = []route{
	{get, "/v1.0/applications", "ListApplications", listApplications},
	{post, "/v1.0/applications", "CreateApplication", createApplication},
	{get, "/v1.0/applications/*", "GetApplication", onApplication(getApplication)},
	{patch, "/v1.0/applications/*", "UpdateApplication", onApplication(updateApplication)},
	{del, "/v1.0/applications/*", "DeleteApplication", onApplication(deleteApplication)},
	{get, "/v1.0/applications/uniqueName/*", "GetApplication", onApplication(getApplication)},
	{patch, "/v1.0/applications/uniqueName/*", "UpsertApplication", upsertApplication},
	{get, "/v1.0/applications/appId/*", "GetApplication", onApplication(getApplication)},
	{post, "/v1.0/applications/*/addPassword", "AddPassword", onApplication(addPassword)},
	{post, "/v1.0/applications/*/removePassword", "RemovePassword", onApplication(removePassword)},
	{get, "/v1.0/directory/deletedItems/*", "GetDeletedApplication", getDeletedApplication},
	{del, "/v1.0/directory/deletedItems/*", "PurgeApplication", purgeApplication},
	{get, "/v1.0/servicePrincipals", "ListServicePrincipals", listPrincipals},
	{post, "/v1.0/servicePrincipals", "CreateServicePrincipal", createPrincipal},
	{get, "/v1.0/servicePrincipals/*", "GetServicePrincipal", onPrincipal(getPrincipal)},
	{get, "/v1.0/servicePrincipals/appId/*", "GetServicePrincipal", onPrincipal(getPrincipal)},
	{del, "/v1.0/servicePrincipals/*", "DeleteServicePrincipal", onPrincipal(deletePrincipal)},
	{post, "/v1.0/servicePrincipals/*/appRoleAssignments", "GrantAppRole", onPrincipal(grantAppRole)},
}

var armRoutes = []route{
	{get, "/subscriptions", "ListSubscriptions", listSubscriptions},
	{get, inSubscription, "GetSubscription", getSubscription},
	{get, inSubscription + "/locations", "ListLocations", listLocations},
	{get, inSubscription + "/providers/*", "GetProvider", getProvider},
	{post, inSubscription + "/providers/*/register", "RegisterProvider", registerProvider},
	{get, featurePath, "GetFeature", getFeature},
	{post, featurePath + "/register", "RegisterFeature", getFeature},
	{get, inSubscription + compute + "/skus", "ListSKUs", listSKUs},
	{get, inSubscription + compute + "/locations/*/usages", "ListComputeUsages", listComputeUsages},
	{get, inSubscription + network + "/locations/*/usages", "ListNetworkUsages", listNetworkUsages},
	{get, inSubscription + compute + "/diskEncryptionSets", "ListDiskEncryptionSets", lister(diskSets, viewDiskSet)},
	{get, inGroup + compute + "/diskEncryptionSets/*", "GetDiskEncryptionSet", getter(diskSets, viewDiskSet)},
	{get, inGroup + "/providers/" + vaultType + "/*", "GetKeyVault", getVault},

	{get, inSubscription + "/resourceGroups", "ListResourceGroups", listGroups},
	{get, inGroup, "GetResourceGroup", getter(groups, viewGroup)},
	{put, inGroup, "PutResourceGroup", putGroup},
	{patch, inGroup, "PatchResourceGroup", patchGroup},
	{del, inGroup, "DeleteResourceGroup", deleteGroup},
	{get, inSubscription + "/resources", "ListResources", listResources},
	{get, inGroup + "/resources", "ListResources", listResources},
	{get, inSubscription + "/operationresults/*", "GetOperationResult", getJobResult},

	{get, assignmentsPath, "ListRoleAssignments", listAssignments},
	{get, assignmentsPath + "/*", "GetRoleAssignment", getAssignment},
	{put, assignmentsPath + "/*", "PutRoleAssignment", putAssignment},
	{del, assignmentsPath + "/*", "DeleteRoleAssignment", deleteAssignment},
	{get, "/**" + authorization + "/permissions", "ListPermissions", listPermissions},

	{get, inSubscription + network + "/virtualNetworks", "ListVirtualNetworks", lister(vnets, viewVNet)},
	{get, inGroup + network + "/virtualNetworks", "ListVirtualNetworks", lister(vnets, viewVNet)},
	{get, vnetPath, "GetVirtualNetwork", getter(vnets, viewVNet)},
	{put, vnetPath, "PutVirtualNetwork", putVNet},
	{patch, vnetPath, "TagVirtualNetwork", tagger(vnets, func(r *vnet) *header { return &r.header }, viewVNet)},
	{del, vnetPath, "DeleteVirtualNetwork", deleter(vnets)},
	{get, vnetPath + "/subnets", "ListSubnets", lister(subnets, viewSubnet)},
	{get, vnetPath + "/subnets/*", "GetSubnet", getter(subnets, viewSubnet)},
	{put, vnetPath + "/subnets/*", "PutSubnet", putSubnet},
	{del, vnetPath + "/subnets/*", "DeleteSubnet", deleter(subnets)},
	{get, routeTablePath, "GetRouteTable", getter(routeTables, viewRouteTable)},
	{put, routeTablePath, "PutRouteTable", putRouteTable},
	{patch, routeTablePath, "TagRouteTable", tagger(routeTables, func(r *routeTable) *header { return &r.header }, viewRouteTable)},
	{del, routeTablePath, "DeleteRouteTable", deleter(routeTables)},
	{get, securityGroupPath, "GetSecurityGroup", getter(securityGroups, viewSecurityGroup)},
	{put, securityGroupPath, "PutSecurityGroup", putSecurityGroup},
	{patch, securityGroupPath, "TagSecurityGroup",
		tagger(securityGroups, func(r *securityGroup) *header { return &r.header }, viewSecurityGroup)},
	{del, securityGroupPath, "DeleteSecurityGroup", deleter(securityGroups)},
	{get, securityGroupPath + "/securityRules", "ListSecurityRules", lister(rules, viewRule)},
	{get, securityGroupPath + "/securityRules/*", "GetSecurityRule", getter(rules, viewRule)},
	{put, securityGroupPath + "/securityRules/*", "PutSecurityRule", putRule},
	{del, securityGroupPath + "/securityRules/*", "DeleteSecurityRule", deleter(rules)},
	{get, natGatewayPath, "GetNATGateway", getter(natGateways, viewNATGateway)},
	{put, natGatewayPath, "PutNATGateway", putNATGateway},
	{del, natGatewayPath, "DeleteNATGateway", deleter(natGateways)},
	{get, inSubscription + network + "/locations/*/operations/*", "GetOperationStatus", getJobStatus},
	{get, inSubscription + network + "/locations/*/operationResults/*", "GetOperationResult", getJobResult},

	{get, inSubscription + network + "/dnszones", "ListZones", listZones},
	{get, publicZonePath, "GetZone", getter(zones, viewZone)},
	{get, inSubscription + network + "/privateDnsZones", "ListPrivateZones", listZones},
	{get, privateZonePath, "GetPrivateZone", getter(zones, viewZone)},
	{get, publicZonePath + "/A", "ListRecordSets", listRecordSets},
	{get, publicZonePath + "/A/*", "GetRecordSet", getter(records, viewRecordSet)},
	{put, publicZonePath + "/A/*", "PutRecordSet", putRecordSet},
	{del, publicZonePath + "/A/*", "DeleteRecordSet", deleteRecordSet},
	{get, publicZonePath + "/CNAME/*", "GetRecordSet", getter(records, viewRecordSet)},
	{put, publicZonePath + "/CNAME/*", "PutRecordSet", putRecordSet},
	{del, publicZonePath + "/CNAME/*", "DeleteRecordSet", deleteRecordSet},
	{get, privateZonePath + "/A", "ListPrivateRecordSets", listRecordSets},
	{get, privateZonePath + "/A/*", "GetPrivateRecordSet", getter(records, viewRecordSet)},
	{put, privateZonePath + "/A/*", "PutPrivateRecordSet", putRecordSet},
	{del, privateZonePath + "/A/*", "DeletePrivateRecordSet", deleteRecordSet},
	{get, privateZonePath + "/CNAME/*", "GetPrivateRecordSet", getter(records, viewRecordSet)},
	{put, privateZonePath + "/CNAME/*", "PutPrivateRecordSet", putRecordSet},
	{del, privateZonePath + "/CNAME/*", "DeletePrivateRecordSet", deleteRecordSet},
	{get, privateZonePath + "/virtualNetworkLinks", "ListVirtualNetworkLinks", lister(links, viewLink)},
	{get, privateZonePath + "/virtualNetworkLinks/*", "GetVirtualNetworkLink", getter(links, viewLink)},
	{put, privateZonePath + "/virtualNetworkLinks/*", "PutVirtualNetworkLink", putLink},
	{del, privateZonePath + "/virtualNetworkLinks/*", "DeleteVirtualNetworkLink", deleter(links)},

	{post, inSubscription + storage + "/checkNameAvailability", "CheckStorageAccountName", checkAccountName},
	{get, inSubscription + storage + "/storageAccounts", "ListStorageAccounts", lister(storageAccounts, viewAccount)},
	{get, inSubscription + storage + "/locations/*/asyncoperations/*", "GetOperationResult", getAccountResult},
	{get, accountPath, "GetStorageAccount", getter(storageAccounts, viewAccount)},
	{put, accountPath, "PutStorageAccount", putAccount},
	{patch, accountPath, "PatchStorageAccount", putAccount},
	{get, accountPath + "/blobServices/default", "GetBlobService", onAccount(getBlobSettings)},
	{put, accountPath + "/blobServices/default", "PutBlobService", onAccount(putBlobSettings)},
	{put, accountPath + "/blobServices/default/containers/*", "PutContainer", onAccount(putContainer)},
	{get, accountPath + "/managementPolicies/default", "GetManagementPolicy", onAccount(getLifecycle)},
	{put, accountPath + "/managementPolicies/default", "PutManagementPolicy", onAccount(putLifecycle)},

	{get, inSubscription + aro + "/locations/*/openShiftVersions", "ListVersions", listVersions},
	{get, inSubscription + aro + "/locations/*/operationsstatus/*", "GetOperationStatus", getJobStatus},
	{get, inSubscription + aro + "/locations/*/operationresults/*", "GetOperationResult", getJobResult},
	{get, inSubscription + aro + "/openShiftClusters", "ListClusters", listClusters},
	{get, inGroup + aro + "/openShiftClusters", "ListClusters", listClusters},
	{get, clusterPath, "GetCluster", getCluster},
	{put, clusterPath, "PutCluster", putCluster},
	{patch, clusterPath, "PatchCluster", putCluster},
	{del, clusterPath, "DeleteCluster", deleteCluster},
	{post, clusterPath + "/listCredentials", "ListCredentials", listCredentials},
	{post, clusterPath + "/listAdminCredentials", "ListAdminCredentials", listAdminCredentials},
}

func groups(w *cloud) table[group]                 { return w.Groups }
func vnets(w *cloud) table[vnet]                   { return w.VNets }
func subnets(w *cloud) table[subnet]               { return w.Subnets }
func routeTables(w *cloud) table[routeTable]       { return w.RouteTables }
func securityGroups(w *cloud) table[securityGroup] { return w.SecurityGroups }
func rules(w *cloud) table[securityRule]           { return w.Rules }
func natGateways(w *cloud) table[natGateway]       { return w.NATGateways }
func diskSets(w *cloud) table[diskSet]             { return w.DiskSets }
func zones(w *cloud) table[zone]                   { return w.Zones }
func records(w *cloud) table[recordSet]            { return w.Records }
func links(w *cloud) table[vnetLink]               { return w.Links }
func clusters(w *cloud) table[cluster]             { return w.Clusters }
