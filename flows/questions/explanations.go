package questions

import (
	"regexp"
	"strings"
)

// inKey matches what sets one entry's or product's key apart from another's.
var inKey = regexp.MustCompile(`^aro\.|\[\d+]|#\d+`)

// Explanation says what the answer decides, and whether it can change later. The longest end of the key that has one counts.
func (q *Question) Explanation() string {
	for key, more := inKey.ReplaceAllString(string(q.Key), ""), true; more; _, key, more = strings.Cut(key, ".") {
		if text := explanations[key]; text != "" {
			return text
		}
	}
	return ""
}

const (
	forGood   = " It cannot change later."
	inPlace   = " It can change later."
	clearOf   = " It must overlap no other range of the cluster, and no network that the cluster is to reach." + forGood
	keyGrants = " Once the roles exist, the run waits until the key's tag and policy admit them, and says what to add." + forGood

	aboutZones    = "The availability zones that the workers are spread over. Three survive the loss of one, and need at least three workers." + forGood
	aboutGroup    = "The Azure resource group for the cluster and its network. One that exists is borrowed, and never deleted." + forGood
	aboutProxy    = "A proxy for all that the cluster sends out, which needs an existing VPC." + inPlace
	aboutSubnet   = "The control plane and the workers each need a subnet of their own, a /27 or larger, in one vnet." + forGood
	aboutZone     = "An existing Azure DNS zone, in which shiftwiz makes the A records that a custom domain and further profiles need. Without one, it lists the records for you to make."
	aboutSecret   = "It is kept in a file that only you can read, in the run's folder. No draft, journal, log or export has it."
	aboutSource   = "Type the secret now, or name an environment variable that each apply reads it from. A variable suits a spec that goes into Git."
	aboutRange    = "The autoscaler keeps the count of workers between the fewest and the most. Both are totals over all zones." + inPlace
	aboutClaim    = "The claims of the provider's token that give a user this, in the order to try them."
	aboutEntry    = "The attributes of a user's LDAP entry that give this, in the order to try them."
	aboutProfiles = "default serves the console and, unless a selector says otherwise, every route. Add a profile to serve some routes on another address, such as a private one." + inPlace
	aboutMembers  = "User names as they log in. They need not exist yet." + inPlace
)

var explanations = map[string]string{
	"kind": "ROSA HCP has a control plane that Red Hat hosts: it installs in about 10 minutes, and is the usual choice on AWS. ROSA classic runs " +
		"the control plane in your account. OpenShift Dedicated is billed by Red Hat. ARO is on Azure. Roles and OIDC alone let one team prepare what another's cluster uses.",
	"azure.cloud": "US Government is a separate Azure, with its own sign-in and regions." + forGood,
	"aws.ccs":     "In your own account, Red Hat works as the IAM user osdCcsAdmin, which shiftwiz makes if it is missing. In Red Hat's, you choose no VPC, tags, keys or proxy." + forGood,
	"name":        "It names the cluster and its run, and so follows status, edit, export and destroy. Role prefixes and other names start from it." + forGood,
	"region":      "Where the cluster runs. Only regions that offer the product are listed." + forGood,
	"version":     "The OpenShift version to run. ROSA and OSD upgrade in place when you raise it, and ARO with oc. No cluster can be downgraded.",
	"domain":      "It becomes part of the API's and the console's host names. On ARO, one with a dot is your own domain, which needs DNS records and gets self-signed certificates." + forGood,
	"tags":        "They go on the resources that shiftwiz makes, beside two of its own that mark the owner. They can change later, but a ROSA or OSD cluster itself keeps its first ones.",
	"fips":        "The cluster uses only FIPS-validated cryptography. Turn it on only if a rule demands it." + forGood,

	"deleteProtection":   "While it is on, the service refuses to delete the cluster, and so does shiftwiz destroy." + inPlace,
	"aws.billingAccount": "The AWS account that is charged Red Hat's fees, through AWS Marketplace. The machines are billed to the account that they run in." + inPlace,
	"aws.etcdKMSKeyARN":  "Your own key for the secrets that the control plane stores." + keyGrants,
	"aws.kmsKeyARN":      "Your own key for the nodes' disks, which are encrypted in any case." + keyGrants,
	"aws.privateLink":    "With PrivateLink, Red Hat's engineers connect within AWS, and the cluster needs no public subnet." + forGood,

	"roleSource":                "ROSA acts in your account through IAM roles. Make them with the cluster, or use ones that exist: those are borrowed, and never deleted.",
	"roles.ref":                 "Roles and OIDC that shiftwiz has made apart from a cluster. Its operator roles can serve one cluster at a time.",
	"accountRoleSet":            "The installer, support and worker roles that are in the account already. They are checked, and never changed or deleted.",
	"roles.accountPrefix":       "It begins the names of the roles that Red Hat installs and supports with. Clusters may share them, so ones that exist under this prefix are borrowed." + forGood,
	"roles.operatorPrefix":      "It begins the names of the roles that the cluster's own operators use. Each cluster needs a prefix of its own." + forGood,
	"roles.path":                "A folder in IAM, by which your own policies can tell these roles apart." + forGood,
	"roles.permissionsBoundary": "A policy that caps what each role may do. It must allow all that ROSA needs, or the install fails." + inPlace,
	"roles.externalID":          "A further condition in the trust policies, for organizations that demand one of every outside party." + forGood,
	"roles.oidc.type":           "Choose Managed unless a rule says that you must hold the signing key. Unmanaged keeps that in your Secrets Manager, and publishes its public half from a bucket." + forGood,
	"roles.oidc.id":             "The id that `rosa list oidc-config` shows. The config is borrowed, and never deleted.",

	"zoneCount": aboutZones, "network.zones": aboutZones, "newZones": aboutZones,
	"networkLayout":       "A new VPC gets a NAT gateway in each zone, which AWS bills by the hour, and goes with the cluster. An existing one is borrowed. Three zones survive the loss of one." + forGood,
	"vpc":                 "It needs DNS host names on, and a way out to the internet or a proxy. shiftwiz never deletes it.",
	"network.subnets":     "Workers run in the private subnets, and public load balancers in the public ones. The private ones decide the cluster's zones." + forGood,
	"network.cidr":        "The range that the nodes' addresses come from." + clearOf,
	"network.serviceCIDR": "The range of Kubernetes services, which only the cluster sees." + clearOf,
	"network.podCIDR":     "The range that pods get addresses from. Its size limits the number of nodes." + clearOf,
	"network.hostPrefix":  "23 gives each node 510 pod addresses. A higher number allows more nodes, with fewer pods on each." + forGood,

	"proxy.http": aboutProxy, "proxy.https": aboutProxy,
	"user":                  "The name that the proxy wants the cluster to log in with.",
	"password":              aboutSecret,
	"proxy.noProxy":         "Domains, addresses and ranges to reach directly. The service adds the cluster's own." + inPlace,
	"proxy.trustBundleFile": "Further authorities for the cluster to trust, such as that of a proxy which opens TLS." + inPlace,

	"azure.subscription": "The subscription that holds the cluster and is billed for it. You need Owner there, or Contributor and User Access Administrator.",
	"groupSource":        aboutGroup, "azure.resourceGroup": aboutGroup, "existingGroup": aboutGroup,
	"azure.managedResourceGroup": "A second, read-only group that ARO makes for the machines and disks, and deletes with the cluster. It must not exist yet.",
	"vnetSource":                 "A new vnet goes with the cluster. An existing one is borrowed, though ARO attaches a security group to its two subnets." + forGood,
	"vnet":                       "It must be in the cluster's region and subscription. ARO and the cluster each get Network Contributor on it.",
	"azure.controlPlaneSubnet":   aboutSubnet, "azure.workerSubnet": aboutSubnet,
	"azure.outboundType":     "With your own routes the cluster gets no public address, and so its API and default ingress must be private." + forGood,
	"azure.routeTable":       "It is attached to the subnets that shiftwiz makes, for instance to send their traffic through a firewall. To change it later, apply the spec's file.",
	"azure.preconfiguredNSG": "ARO then leaves the subnets' security groups to you, and adds no rules. New subnets get one that opens the public ports." + forGood,
	"azure.dnsZone":          aboutZone, "dnsZone.name": aboutZone, "dnsZone.resourceGroup": aboutZone, "dnsZone.subscription": aboutZone,
	"dnsZone.private":               "A private zone answers only in the vnets that are linked to it. shiftwiz links the cluster's.",
	"azure.controlPlaneMachineType": "The size of the three control plane machines. A fourth runs during the install, and needs quota too." + forGood,
	"azure.encryptionAtHost":        "It also encrypts temporary disks and caches. The subscription must have the EncryptionAtHost feature registered." + forGood,
	"azure.diskEncryptionSet":       "It holds your own key for the disks. ARO and the cluster each get Reader on it." + forGood,
	"principalSource":               "A new one needs the right to register applications, and goes with the cluster. Your own can serve only one cluster in a region.",
	"servicePrincipal.clientID":     "The id of the application, not that of its object. It gets Network Contributor on the vnet.",
	"azure.pullSecret":              "It lets the cluster pull from Red Hat's registries. After creation it can be changed only with oc.",

	"api.visibility":  "A private API answers only inside the network, so you need a VPN or a host there to use oc. It can change later on ROSA HCP, and on OSD without PrivateLink.",
	"ingressProfiles": aboutProfiles, "ingress": aboutProfiles,
	"ingress.name":       "It names the profile's IngressController. Renaming it later makes a new one, with a new address.",
	"ingress.visibility": "A public profile has an address on the internet, and a private one only inside the network.",
	"ingress.domain":     "It needs a wildcard DNS record, which the summary lists. No two profiles may share a domain." + forGood,
	"routeSelector":      "The labels of the routes to serve, as kubectl takes them. A route is served by every profile that matches it, so keep private routes out of public profiles." + inPlace,
	"namespaceSelector":  "It serves only the routes of namespaces with these labels." + inPlace,
	"ingress.replicas":   "More router pods carry more traffic. Each needs a worker of its own." + inPlace,
	"certificateSecret":  "A wildcard certificate for the profile's domain. Without one, it has a self-signed certificate." + inPlace,

	"pools":          "A pool is a set of like workers. New ones are made before removed ones are deleted, so to change a machine type, add a pool and remove the old.",
	"pools.name":     "Pools are matched by name. Renaming one later makes a new pool, and deletes the old.",
	"machineType":    "The size of each worker. A pool keeps it, so another size takes another pool.",
	"scaling":        "Keep a fixed count, or let the cluster add workers when pods do not fit and remove idle ones." + inPlace,
	"pools.replicas": "Workers run your applications, and are billed by the hour. On ROSA and OSD, shiftwiz can change the count later; on ARO, oc can.",
	"minReplicas":    aboutRange, "maxReplicas": aboutRange,
	"diskGiB":        "It holds the system, images and pods' scratch space, but not persistent volumes." + forGood,
	"securityGroups": "Your own groups for the workers, for instance to let them reach a database." + forGood,
	"pools.zones":    "A pool may keep to some of the cluster's zones." + forGood,
	"pools.labels":   "Pods choose nodes by these, with a nodeSelector. Labels that others have added stay.",
	"pools.taints":   "Only pods that tolerate a taint run on its nodes. One pool must have none, for the cluster's own pods.",

	"administrator":         "Without one, or another provider, nobody can log in until you add one. Its password is generated, and kept in a file that only you can read.",
	"administratorName":     "The name to give to oc login, and on the console's login page.",
	"identityProvider":      "Your people can log in with accounts that they have already." + inPlace,
	"identityProviders":     "The ways to log in. Those that others have added are not listed, and stay.",
	"identityProvider.name": "It is also part of the callback URL.", "identityProviders.name": "It is shown on the login page, and is part of the callback URL.",
	"identityProviders.type": "Where the accounts are. htpasswd keeps names and passwords in the cluster itself." + forGood,
	"users":                  "A new user gets a generated password, which shiftwiz credentials prints.",
	"mappingMethod":          "claim makes a user of each new identity, and fails if the name is taken. add joins it to the user of that name. lookup admits only users that you have made.",
	"clientID":               "Register an OAuth application with the provider, and copy its id. Any callback URL will do until the cluster is ready.",
	"clientSecretSource":     aboutSource, "bindPasswordSource": aboutSource,
	"clientSecret": aboutSecret, "bindPassword": aboutSecret,
	"env":           "Each plan and apply reads the secret from it. The spec holds only the name.",
	"organizations": "Without this limit, anyone with a GitHub account could log in.",
	"hostname":      "Leave it empty for github.com.",
	"caFile":        "It is needed only if the server's certificate comes from an authority of your own.",
	"gitlab.url":    "The address of your GitLab, or https://gitlab.com.",
	"hostedDomain":  "Without this limit, anyone with a Google account could log in.",
	"ldap.url":      "The server, where to search, and after the ? the attribute that holds a login name.",
	"bindDN":        "The account with which the cluster looks users up. It needs only to read.",
	"insecure":      "It turns TLS off, so that passwords cross the network in the clear.",
	"attributes.id": aboutEntry, "attributes.email": aboutEntry, "attributes.name": aboutEntry, "attributes.preferredUsername": aboutEntry,
	"issuer":       "The https URL below which the provider has .well-known/openid-configuration.",
	"claims.email": aboutClaim, "claims.name": aboutClaim, "claims.preferredUsername": aboutClaim, "claims.groups": aboutClaim,
	"extraScopes":      "Scopes to ask for beside openid, such as email and profile.",
	"dedicated-admins": "They manage projects and most settings, but not what Red Hat runs. " + aboutMembers,
	"cluster-admins":   "They may do anything in the cluster. " + aboutMembers,
}
