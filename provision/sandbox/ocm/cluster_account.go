package ocm

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

const defaultStorageQuota = 100 << 30

var hostedTagText = regexp.MustCompile(`^[0-9A-Za-z_.:/=+@-]+$`)

var creatorARN = regexp.MustCompile(`^arn:aws[a-z-]*:iam::` + aws.AccountID + `:(root|(user|role)/.+)$`)

func admitAccount(c *call, k *cluster) error {
	s, a := &k.Spec, &k.Spec.AWS
	if !s.CCS.Enabled {
		return admitRedHatAccount(s)
	}
	if s.LoadBalancerQuota != 0 || s.StorageQuota != nil {
		return invalid("Attributes 'load_balancer_quota' and 'storage_quota' are not supported for %s clusters", k.typeName())
	}
	a.MetadataTokens = cmp.Or(a.MetadataTokens, "optional")
	if err := cmp.Or(checkMetadataTokens(a.MetadataTokens), checkTags(a.Tags)); err != nil {
		return err
	}
	for key, value := range a.Tags {
		if k.hosted() && (!hostedTagText.MatchString(key) || !hostedTagText.MatchString(value)) {
			return invalid("Given tags can't be used for Hosted Control Plane cluster: keys and values must match '%s'", hostedTagText)
		}
	}
	if k.usesSTS() {
		return admitROSAAccount(c, k)
	}
	return admitCCSAccount(c, k)
}

func admitRedHatAccount(s *clusterSpec) error {
	s.StorageQuota = cmp.Or(s.StorageQuota, &storageQuota{defaultStorageQuota, "B"})
	switch {
	case !reflect.ValueOf(s.AWS).IsZero():
		return invalid("Attribute 'aws' is only supported when 'ccs.enabled' is true")
	case s.LoadBalancerQuota < 0 || s.StorageQuota.Value < 0 || s.StorageQuota.Unit != "B":
		return invalid("Attributes 'load_balancer_quota' and 'storage_quota' can't be negative, and the unit of storage must be 'B'")
	}
	return nil
}

func admitROSAAccount(c *call, k *cluster) error {
	a, creator := &k.Spec.AWS, k.Spec.Properties["rosa_creator_arn"]
	switch {
	case a.AccountID != aws.AccountID:
		return invalid("Attribute 'aws.account_id' is '%s', which is not the account of the installer role", a.AccountID)
	case a.AccessKeyID+a.SecretAccessKey != "":
		return invalid("An access key is not supported for %s clusters, which use 'aws.sts'", k.typeName())
	case a.BillingAccountID == "" && k.hosted() && !c.org.Gov:
		return invalid("Attribute 'aws.billing_account_id' is required for hosted control plane clusters")
	case a.BillingAccountID != "" && !slices.Contains(c.org.billingAccounts(), a.BillingAccountID):
		return c.checkBillingAccount(a.BillingAccountID)
	case !creatorARN.MatchString(creator) || c.account.Foreign(creator):
		return invalid("Property 'rosa_creator_arn' must be the ARN of an IAM user or role in account %s", aws.AccountID)
	}
	if err := c.checkOCMRole(); err != nil {
		return err
	}
	if !c.account.HasServiceLinkedRole(aws.ELBService) {
		return invalid("The service-linked role 'AWSServiceRoleForElasticLoadBalancing' doesn't exist in AWS account %s", aws.AccountID)
	}
	return nil
}

func admitCCSAccount(c *call, k *cluster) error {
	a := &k.Spec.AWS
	switch {
	case !reflect.ValueOf(a.STS).IsZero() || a.BillingAccountID != "":
		return invalid("Attributes 'aws.sts' and 'aws.billing_account_id' are not supported for product 'osd'")
	case a.AccountID == "" || a.AccessKeyID == "" || a.SecretAccessKey == "":
		return invalid("Attributes 'aws.account_id', 'aws.access_key_id' and 'aws.secret_access_key' are required for CCS clusters")
	case !c.account.IsKeySecret(a.AccessKeyID, a.SecretAccessKey):
		return invalidCredentials()
	case a.AccountID != aws.AccountID:
		return invalid("Attribute 'aws.account_id' is '%s', which is not the account of the access key", a.AccountID)
	}
	k.AccessKeyID, a.AccessKeyID, a.SecretAccessKey = a.AccessKeyID, "", ""
	return c.checkAccessKey(k.AccessKeyID)
}

// invalidCredentials is the same error for a key that is missing, too new or mistyped.
func invalidCredentials() error {
	return invalid("The provided AWS credentials are not valid: InvalidClientTokenId: The security token included in the " +
		"request is invalid")
}

func (c *call) checkAccessKey(id string) error {
	switch owner, works := c.account.KeyOwner(id); {
	case !works:
		return invalidCredentials()
	case owner.Name != aws.CCSAdmin:
		return invalid("The access key belongs to IAM user '%s', and must belong to '%s'", owner.Name, aws.CCSAdmin)
	case !owner.Administrator:
		return invalid("IAM user '%s' must have the policy 'AdministratorAccess' attached", aws.CCSAdmin)
	}
	return nil
}

// checkAccountAccess checks that the service still has access to a cluster's AWS account.
func (c *call) checkAccountAccess(k *cluster) error {
	switch sts := &k.Spec.AWS.STS; {
	case k.usesSTS():
		return c.assume(sts.RoleARN, c.asJumpRole(installerPrincipal, sts.ExternalID))
	case k.Spec.CCS.Enabled:
		return c.checkAccessKey(k.AccessKeyID)
	}
	return nil
}

func checkMetadataTokens(value string) error {
	return checkOneOf("ec2_metadata_http_tokens", value, "optional", "required")
}

func checkTags(tags map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if err := aws.CheckTag(key, tags[key]); err != nil {
			return invalid("Invalid AWS tag: %v", err)
		}
	}
	return nil
}
