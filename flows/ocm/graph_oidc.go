package ocm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
)

const managedConfigNode = "oidc-config/managed"

// oidc adds the config and its IAM provider, and returns the provider's node id too.
func (b builder) oidc(installer, installerReady string) (config provision.Ref[ocm.OIDCConfig], provider string) {
	id := b.spec.Roles.OIDC.ID
	if !b.spec.Roles.MakesOperatorRoles() {
		id = b.existing.OIDCID
	}
	// A plan knows the URL of an issuer of the run's own even while its config is absent.
	var ownIssuer string
	switch {
	case id != "":
		config = provision.Add(b.g, b.blameOperators(provision.Node{ID: "oidc-config/" + id, Group: oidcGroup, Use: provision.MustExist,
			Key: "roles.oidc.id", Fix: "check the id with `rosa list oidc-config`"}),
			ocm.ExistingOIDC{Client: b.ocm}, provision.Given(ocm.ExistingOIDCIn{ID: id}))
	case b.spec.Roles.OIDC.Type == spec.Unmanaged:
		config, ownIssuer = b.ownIssuer(installer, installerReady)
	default:
		config = provision.Add(b.g, provision.Node{ID: managedConfigNode, Group: oidcGroup, Key: "roles.oidc"},
			b.managedOIDCKind(), provision.Given(provision.None{}))
	}
	node := b.blameOperators(provision.Node{ID: b.oidcProviderNode(config.ID), Group: oidcGroup,
		Use: provision.Share, Key: "roles.oidc"})
	// A provider that an earlier release made is not changed for the sake of this tag alone.
	old, _, made := provision.Stored(b.Run.Nodes[node.ID], aws.Provider{})
	vouches := config.ID == managedConfigNode && (!made || old.Vouches)
	return config, provision.Add(b.g, node, b.providerKind(), func(n *provision.Needs) aws.ProviderIn {
		c := config.Get(n)
		in := aws.ProviderIn{Issuer: cmp.Or(c.Issuer, ownIssuer), ConfigID: c.ID, Tags: b.spec.Tags, Untag: b.untag(node.ID), Vouches: vouches}
		if in.Issuer != "" {
			in.ARN = b.identity.ProviderARN(in.Issuer)
		}
		return in
	}).ID
}

// oidcProviderNode is the id of a config's provider. A managed config that is made again has another
// issuer, whose provider gets a node of its own, so that the old one leaves the graph and is deleted.
func (b builder) oidcProviderNode(config string) string {
	first := strings.Replace(config, "oidc-config/", "oidc-provider/", 1)
	if config != managedConfigNode {
		return first
	}
	id := b.Run.Nodes[config].CloudID
	for _, n := range b.Run.LiveNodes() {
		if in, _, _ := provision.Stored(n, aws.Provider{}); strings.HasPrefix(n.ID, first) && in.ConfigID == id && b.issuers[id] != "" {
			return n.ID
		}
	}
	free := first
	for i := 2; b.Run.Nodes[free].Live(); i++ {
		free = fmt.Sprintf("%s-%d", first, i)
	}
	return free
}

// keepIssuer lets an operator role of the run's own come to trust another issuer only if its own is gone.
// Otherwise a cluster may be using it.
func (b builder) keepIssuer(role, config string) {
	n := b.Run.Nodes[roleNode(role)]
	old, _, _ := provision.Stored(n, aws.Role{})
	wanted := b.issuers[cmp.Or(b.spec.Roles.OIDC.ID, b.Run.Nodes[config].CloudID)]
	if n.Deletable() && old.Issuer != wanted && slices.Contains(slices.Collect(maps.Values(b.issuers)), old.Issuer) {
		problem := spec.Problems{{Path: "roles.oidc", Message: "cannot change, since the operator roles trust the issuer " + old.Issuer,
			Fix: "put the value back, or choose another roles.operatorPrefix"}}
		b.check.Problems = append(b.check.Problems, problem.Besides(b.check.Problems)...)
	}
}

// ownIssuer hosts the issuer in the user's bucket, and gives its URL too.
func (b builder) ownIssuer(installer, installerReady string) (provision.Ref[ocm.OIDCConfig], string) {
	// The random part comes from the run's id, which is journalled before any write.
	name := strings.TrimRight(b.spec.Name[:min(len(b.spec.Name), 15)], "-") + "-oidc-" + b.RunID[:8]
	issuer := fmt.Sprintf("https://%s.s3.%s.amazonaws.com", name, b.spec.Region)
	where := aws.BucketIn{Bucket: name, Account: b.identity.Account}
	node := func(kind string) provision.Node {
		return provision.Node{ID: kind + "/" + name, Group: oidcGroup, Key: "roles.oidc"}
	}

	key := provision.Add(b.g, node("signing-key"), aws.SigningKey{Client: b.aws},
		provision.Given(aws.SigningKeyIn{Name: "rosa-private-key-" + name, Tags: b.spec.Tags, Untag: b.untag(node("signing-key").ID)}))
	bucket := provision.Add(b.g, node("bucket"), aws.Bucket{Client: b.aws}, provision.Given(where))
	setting := func(kind string) provision.Node {
		n := node(kind)
		n.PartOf, n.Use = bucket.ID, provision.Share
		return n
	}
	// S3 refuses changes to one bucket's settings that overlap, so these go in turn.
	tags := provision.Add(b.g, setting("bucket-tags"), aws.BucketTags{Client: b.aws},
		provision.Given(aws.BucketTagsIn{BucketIn: where, Tags: b.spec.Tags, Untag: b.untag(node("bucket-tags").ID)}))
	access := provision.Add(b.g, setting("bucket-access"), aws.BucketAccess{Client: b.aws}, provision.Given(where, tags.ID))
	policy := provision.Add(b.g, setting("bucket-policy"), aws.BucketPolicy{Client: b.aws},
		provision.Given(aws.BucketPolicyIn{BucketIn: where, Partition: b.identity.Partition}, access.ID))
	discovery := provision.Add(b.g, node("discovery-document"), aws.IssuerFile{Client: b.aws},
		provision.Given(aws.IssuerFileIn{BucketIn: where, Key: aws.DiscoveryKey, Issuer: issuer}, bucket.ID))
	keySet := provision.Add(b.g, node("key-set"), aws.IssuerFile{Client: b.aws}, func(n *provision.Needs) aws.IssuerFileIn {
		n.After(bucket.ID)
		return aws.IssuerFileIn{BucketIn: where, Key: aws.KeySetKey, Secret: key.Get(n).ARN}
	})
	return provision.Add(b.g, node("oidc-config"), ocm.UnmanagedOIDC{Client: b.ocm}, func(n *provision.Needs) ocm.UnmanagedOIDCIn {
		n.After(policy.ID, discovery.ID, keySet.ID, installerReady)
		return ocm.UnmanagedOIDCIn{Issuer: issuer, Secret: key.Get(n).ARN, InstallerRole: installer}
	}), issuer
}
