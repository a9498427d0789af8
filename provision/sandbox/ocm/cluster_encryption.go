package ocm

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/aws"
)

var kmsKeyARN = regexp.MustCompile(`^arn:aws[a-z-]*:kms:([a-z0-9-]+):\d{12}:key/[\w-]+$`)

func (k *cluster) keyARNs() []string {
	return slices.DeleteFunc([]string{k.Spec.AWS.KMSKeyARN, k.Spec.AWS.EtcdEncryption.KMSKeyARN},
		func(arn string) bool { return arn == "" })
}

func admitEncryption(c *call, k *cluster) error {
	s := &k.Spec
	if s.AWS.EtcdEncryption.KMSKeyARN != "" && !k.hosted() {
		return invalid("Attribute 'aws.etcd_encryption' is only supported for hosted control plane clusters")
	}
	for _, arn := range k.keyARNs() {
		switch parts, key := kmsKeyARN.FindStringSubmatch(arn), c.account.Keys[arn]; {
		case parts == nil || parts[1] != s.Region.ID:
			return invalid("'%s' is not the ARN of a KMS key in region '%s'", arn, s.Region.ID)
		case key == nil:
			return invalid("KMS key '%s' doesn't exist", arn)
		case !key.Enabled:
			return invalid("KMS key '%s' is disabled", arn)
		}
	}
	s.EtcdEncryption = s.EtcdEncryption || s.FIPS || s.AWS.EtcdEncryption.KMSKeyARN != ""
	return nil
}

// useKeys fails a hosted cluster's install if its roles cannot use a key.
func useKeys(k *cluster, account *aws.Account, _ time.Time) *provisionError {
	for _, arn := range k.keyARNs() {
		// An older store may contain a cluster whose key does not exist.
		if key := account.Keys[arn]; key != nil {
			if missing := k.Spec.AWS.STS.missingAccess(key); missing != "" {
				return &provisionError{"OCM3055", fmt.Sprintf("KMS key '%s' can't be used: %s", arn, missing)}
			}
		}
	}
	return nil
}

func (s *stsSpec) missingAccess(key *aws.Key) string {
	if key.Tags["red-hat"] != "true" {
		return "it lacks the tag red-hat=true"
	}
	system := func(name string) string { return s.roleOf(operator{namespace: "kube-system", name: name}) }
	forVolumes := []string{"CreateGrant", "DescribeKey", "GenerateDataKeyWithoutPlaintext"}
	for _, need := range []struct {
		role    string
		actions []string
	}{
		{s.RoleARN, forVolumes},
		{system("capa-controller-manager"), forVolumes},
		{system("kms-provider"), []string{"Encrypt", "Decrypt", "DescribeKey"}},
		{system("kube-controller-manager"), []string{"DescribeKey"}},
	} {
		for _, action := range need.actions {
			// The AWS managed policy of each of these roles allows its actions on a key with the tag.
			if !key.Grants(need.role, "kms:"+action) {
				return fmt.Sprintf("its policy doesn't allow kms:%s to '%s'", action, need.role)
			}
		}
	}
	return ""
}
