package spec

// checkOCM applies the rules across keys for the products on AWS.
func checkOCM(ps *Problems, s Spec) {
	checkAWSTags(ps, s.Tags)
	offering := s.Offering()
	if offering.STS {
		checkRoles(ps, s)
	} else if GovCloud(s.Region) {
		ps.Add("region", offering.Title+" is not available in GovCloud", "use ROSA there")
	}
	if s.Kind == KindRoleConfig {
		return
	}
	ps.addIf(offering.Hosted && On(s.FIPS) && s.AWS.EtcdKMSKeyARN == "",
		"aws.etcdKMSKeyARN", "is missing, and FIPS on ROSA HCP needs your own key to encrypt etcd", keyFormat.fix)
	checkPrivateLink(ps, s)
	if GovCloud(s.Region) {
		checkGovCloud(ps, s)
	}
	checkIngress(ps, s)
	checkAWSNetwork(ps, s)
	checkPools(ps, s)
	checkProviders(ps, s)
}

func checkPrivateLink(ps *Problems, s Spec) {
	const path = "aws.privateLink"
	switch link := s.AWS.PrivateLink; {
	case link == nil || *link == (s.apiVisibility() == Private):
	case s.Offering().Hosted:
		ps.Add(path, "on ROSA HCP, PrivateLink is used exactly when the API is private", "remove this key, and set api.visibility")
	case *link:
		ps.Add(path, "PrivateLink needs a private API", "remove this key, or set api.visibility to Private")
	case s.Offering().STS:
		ps.Add(path, "on ROSA classic, a private API needs PrivateLink", "remove this key")
	}
}

func checkGovCloud(ps *Problems, s Spec) {
	const private = "every cluster in GovCloud is private"
	ps.addIf(s.AWS.BillingAccount != "", "aws.billingAccount", "GovCloud has no billing accounts", "remove it")
	ps.addIf(s.FIPS != nil && !*s.FIPS, "fips", "every cluster in GovCloud uses FIPS", "remove this key")
	ps.addIf(s.API.Visibility == Public, "api.visibility", private, "set it to Private")
	ps.addIf(s.API.Visibility != Public && s.IngressVisibility() == Public, "ingress", private,
		"set the default profile's visibility to Private")
}
