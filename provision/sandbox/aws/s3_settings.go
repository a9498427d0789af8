package aws

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	versioningEnabled = "Enabled"
	s3ManagedKeys     = "AES256"
	algorithmHeader   = "X-Amz-Server-Side-Encryption"
	kmsKeyHeader      = "X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"
)

func getBucketLocation(c *call, b *bucket) (wire.Reply, error) {
	if b.Region == s3Original {
		return c.s3Document(element("LocationConstraint"))
	}
	return c.s3Document(text("LocationConstraint", b.Region))
}

func putBucketVersioning(c *call, b *bucket) (wire.Reply, error) {
	var in struct{ Status string }
	if decodeXML(c.body, &in) != nil || in.Status != versioningEnabled && in.Status != "Suspended" {
		return wire.Reply{}, errMalformedXML
	}
	b.Versioning = in.Status
	return c.s3Empty(http.StatusOK)
}

func getBucketVersioning(c *call, b *bucket) (wire.Reply, error) {
	return c.s3Document(element("VersioningConfiguration", optional("Status", b.Versioning)))
}

// encryption is a bucket's default, or what an object was stored with.
type encryption struct {
	SSEAlgorithm, KMSMasterKeyID string `json:",omitempty"`
	BucketKey                    bool   `json:",omitempty"`
}

// orDefault applies S3's base level of encryption, which cannot be turned off.
func (e encryption) orDefault() encryption { return cmp.Or(e, encryption{SSEAlgorithm: s3ManagedKeys}) }

func (e encryption) check() error {
	switch {
	case !slices.Contains([]string{s3ManagedKeys, "aws:kms", "aws:kms:dsse"}, e.SSEAlgorithm):
		return invalid("InvalidArgument", "The encryption method specified is not supported")
	case e.SSEAlgorithm == s3ManagedKeys && e.KMSMasterKeyID != "":
		return invalid("InvalidArgument", "a KMSMasterKeyID is not applicable if the default sse algorithm is not aws:kms or aws:kms:dsse")
	}
	return nil
}

func putBucketEncryption(c *call, b *bucket) (wire.Reply, error) {
	var in struct {
		Rule []struct {
			ApplyServerSideEncryptionByDefault encryption
			BucketKeyEnabled                   bool
		}
	}
	if decodeXML(c.body, &in) != nil || len(in.Rule) != 1 {
		return wire.Reply{}, errMalformedXML
	}
	b.Encryption = in.Rule[0].ApplyServerSideEncryptionByDefault
	b.Encryption.BucketKey = in.Rule[0].BucketKeyEnabled
	return c.reply(http.StatusOK, "", nil), b.Encryption.check()
}

func getBucketEncryption(c *call, b *bucket) (wire.Reply, error) {
	e := b.Encryption.orDefault()
	return c.s3Document(element("ServerSideEncryptionConfiguration", element("Rule",
		element("ApplyServerSideEncryptionByDefault", text("SSEAlgorithm", e.SSEAlgorithm), optional("KMSMasterKeyID", e.KMSMasterKeyID)),
		boolean("BucketKeyEnabled", e.BucketKey))))
}

type lifecycleRule struct {
	ID, Status                  string
	Prefix                      *string
	NoncurrentVersionExpiration *struct{ NoncurrentDays int }

	Filter, Expiration, Transition, NoncurrentVersionTransition, AbortIncompleteMultipartUpload *struct{}
}

func (r lifecycleRule) check() error {
	switch old := r.NoncurrentVersionExpiration; {
	case r.Status != "Enabled" && r.Status != "Disabled", (r.Prefix == nil) == (r.Filter == nil):
		return errMalformedXML
	case len(r.ID) > 255:
		return invalid("InvalidArgument", "ID length should not exceed allowed limit of 255")
	case old != nil && old.NoncurrentDays < 1:
		return invalid("InvalidArgument", "'NoncurrentDays' for NoncurrentVersionExpiration action must be a positive integer")
	case old == nil && cmp.Or(r.Expiration, r.Transition, r.NoncurrentVersionTransition, r.AbortIncompleteMultipartUpload) == nil:
		return invalid("InvalidRequest", "At least one action needs to be specified in a rule")
	}
	return nil
}

// putBucketLifecycle replaces all rules. The sandbox stores them, and does not carry them out.
func putBucketLifecycle(c *call, b *bucket) (wire.Reply, error) {
	var in struct{ Rule []lifecycleRule }
	if decodeXML(c.body, &in) != nil || len(in.Rule) == 0 || len(in.Rule) > 1000 {
		return wire.Reply{}, errMalformedXML
	}
	for i, rule := range in.Rule {
		if err := rule.check(); err != nil {
			return wire.Reply{}, err
		}
		if rule.ID != "" && slices.ContainsFunc(in.Rule[:i], func(r lifecycleRule) bool { return r.ID == rule.ID }) {
			return wire.Reply{}, invalid("InvalidArgument", "Rule ID must be unique. Found same ID for more than one rule")
		}
	}
	b.Lifecycle = string(c.body)
	return c.reply(http.StatusOK, "", nil), c.requireChecksum()
}

func getBucketLifecycle(c *call, b *bucket) (wire.Reply, error) {
	if b.Lifecycle == "" {
		return wire.Reply{}, refuse(http.StatusNotFound, "NoSuchLifecycleConfiguration", "The lifecycle configuration does not exist")
	}
	return c.reply(http.StatusOK, "application/xml", []byte(b.Lifecycle)), nil
}
