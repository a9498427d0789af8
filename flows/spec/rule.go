package spec

import (
	"reflect"
	"regexp"
	"sync"
)

// Rule is what Validate asks of one field on every product, whatever the others hold.
// Of a list or a map, it is about each value.
type Rule struct {
	// A value is one of the Choices in any letter case, or matches one of the Patterns. With neither, it is free.
	Choices  []string
	Patterns []*regexp.Regexp
	// Least and Most bound a number.
	Least, Most int
	// Required says that the field must be there if its parent is, although the journal may leave it out.
	Required bool
	// Distinct says that no item of a list stands twice.
	Distinct bool
	// Keys is the rule of a map's keys, or nil. Its choices have one letter case.
	Keys *Rule
}

// RuleOf gives the rule of a struct's field.
func RuleOf(owner reflect.Type, field reflect.StructField) Rule {
	rule := rules()[owner.Name()+"."+field.Name]
	if field.Type.Kind() != reflect.String {
		return rule
	}
	if c, ok := reflect.Zero(field.Type).Interface().(choice); ok && rule.Choices == nil {
		rule.Choices = c.choices()
	}
	return rule
}

// shaped takes any of the formats, since each product may have its own.
func shaped(formats ...format) (r Rule) {
	for _, f := range formats {
		r.Patterns = append(r.Patterns, f.pattern)
	}
	return r
}

func (r Rule) required() Rule {
	r.Required = true
	return r
}

func (r Rule) distinct() Rule {
	r.Distinct = true
	return r
}

func (r Rule) keyed(keys Rule) Rule {
	r.Keys = &keys
	return r
}

// rules points each field to what Validate checks it with. The schema's tests try every field on both.
var rules = sync.OnceValue(func() map[string]Rule {
	var (
		needed, word  = Rule{Required: true}, shaped(wordFormat).distinct()
		workers       = Rule{Most: maxWorkers}
		role, client  = shaped(roleFormat), shaped(clientIDFormat).required()
		externalID    = shaped(format{pattern: externalIDPattern})
		azureZoneName = format{pattern: regexp.MustCompile("(?i)" + dnsNameFormat.pattern.String())}
	)
	return map[string]Rule{
		"Spec.Name":    shaped(nameFormat, aroNameFormat),
		"Spec.Region":  shaped(regionFormat, azureRegionFormat),
		"Spec.Version": shaped(versionFormat),
		"Spec.Domain":  shaped(domainFormat, aroDomainFormat),
		"Spec.Groups":  shaped(userFormat).distinct().keyed(Rule{Choices: []string{ClusterAdmins, DedicatedAdmins}}),

		"Ingress.Name":              shaped(profileFormat),
		"Ingress.Domain":            shaped(dnsNameFormat),
		"Ingress.Replicas":          {Least: 1, Most: maxWorkers},
		"Ingress.CertificateSecret": shaped(certificateFormat),

		"Network.HostPrefix": {Least: defaultHostPrefix, Most: 26},
		"Network.Zones":      shaped(zoneFormat).distinct(),
		"Network.Subnets":    shaped(subnetFormat).distinct(),
		"Proxy.NoProxy":      shaped(noProxyFormat).distinct(),

		"Pool.Name":           shaped(machinePoolFormat),
		"Pool.MachineType":    shaped(machineFormat, azureSizeFormat),
		"Pool.Replicas":       workers,
		"Pool.MinReplicas":    workers,
		"Pool.MaxReplicas":    workers,
		"Pool.DiskGiB":        {Least: 75, Most: 16384},
		"Pool.Labels":         shaped(labelValueFormat).keyed(shaped(labelKeyFormat)),
		"Pool.Zones":          shaped(zoneFormat).distinct(),
		"Pool.SecurityGroups": shaped(groupFormat).distinct(),
		"Taint.Key":           shaped(labelKeyFormat),
		"Taint.Value":         shaped(labelValueFormat),

		"Roles.AccountPrefix":               shaped(prefixFormat),
		"Roles.OperatorPrefix":              shaped(prefixFormat),
		"Roles.Path":                        shaped(pathFormat),
		"Roles.PermissionsBoundary":         shaped(policyFormat),
		"Roles.ExternalID":                  externalID,
		"Roles.Ref":                         shaped(nameFormat),
		"OIDC.ID":                           shaped(oidcIDFormat),
		"ExistingRoles.InstallerRoleARN":    role.required(),
		"ExistingRoles.SupportRoleARN":      role.required(),
		"ExistingRoles.WorkerRoleARN":       role.required(),
		"ExistingRoles.ControlPlaneRoleARN": role,
		"ExistingRoles.OIDCID":              shaped(oidcIDFormat),
		"ExistingRoles.ExternalID":          externalID,
		"ExistingRoles.OperatorPrefix":      shaped(prefixFormat),
		"OperatorRole.Namespace":            shaped(operatorFormat),
		"OperatorRole.Name":                 shaped(operatorFormat),
		"OperatorRole.ARN":                  role,

		"AWS.AccountID":      shaped(accountFormat),
		"AWS.BillingAccount": shaped(accountFormat),
		"AWS.KMSKeyARN":      shaped(keyFormat),
		"AWS.EtcdKMSKeyARN":  shaped(keyFormat),

		"Azure.Cloud":                   {Choices: []string{string(AzurePublic), string(AzureUSGovernment)}},
		"Azure.Subscription":            shaped(guidFormat),
		"Azure.ResourceGroup":           shaped(groupNameFormat),
		"Azure.ManagedResourceGroup":    shaped(groupNameFormat),
		"Azure.ControlPlaneMachineType": shaped(azureSizeFormat),
		"Azure.RouteTable":              shaped(routeTableNameFormat, routeTableFormat),
		"Azure.DiskEncryptionSet":       shaped(encryptionSetFormat),
		"ServicePrincipal.ClientID":     shaped(guidFormat),
		"DNSZone.Name":                  shaped(azureZoneName),
		"DNSZone.ResourceGroup":         shaped(groupNameFormat),
		"DNSZone.Subscription":          shaped(guidFormat),
		"Secret.Env":                    shaped(format{pattern: envPattern}),

		"IdentityProvider.Name":            shaped(providerFormat),
		"HTPasswd.Users":                   needed,
		"User.Name":                        shaped(userFormat),
		"GitHub.ClientID":                  client,
		"GitHub.ClientSecret":              needed,
		"GitHub.Organizations":             shaped(organizationFormat).distinct(),
		"GitHub.Teams":                     shaped(teamFormat).distinct(),
		"GitHub.Hostname":                  shaped(hostFormat),
		"GitLab.ClientID":                  client,
		"GitLab.ClientSecret":              needed,
		"GitLab.URL":                       needed,
		"Google.ClientID":                  client,
		"Google.ClientSecret":              needed,
		"Google.HostedDomain":              shaped(hostedDomainFormat),
		"LDAP.URL":                         needed,
		"LDAPAttributes.ID":                word,
		"LDAPAttributes.Email":             word,
		"LDAPAttributes.Name":              word,
		"LDAPAttributes.PreferredUsername": word,
		"OpenID.ClientID":                  client,
		"OpenID.ClientSecret":              needed,
		"OpenID.Issuer":                    needed,
		"OpenID.Claims":                    needed,
		"OpenID.ExtraScopes":               word,
		"Claims.Email":                     word,
		"Claims.Name":                      word,
		"Claims.PreferredUsername":         word,
		"Claims.Groups":                    word,
	}
})
