package infra

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

const (
	oidcGroup         = "OIDC"
	managedConfigNode = "oidc-config/managed"
	managedConfigLock = "managed-oidc"
)

func providerKind(env base.Env) aws.Provider {
	return aws.Provider{Client: env.AWS, Thumbprint: env.OCM.Thumbprint}
}

func managedOIDCKind(env base.Env) ocm.ManagedOIDC {
	return ocm.ManagedOIDC{Client: env.OCM,
		Exclusive: provision.Exclusive(env.Home, managedConfigLock),
		// A config that has an IAM provider, or that is in another run's journal, is someone else's.
		UsedBy: func(ctx context.Context, config ocm.OIDCConfig) (string, error) {
			provider := env.Identity.ProviderARN(config.Issuer)
			if exists, err := env.AWS.HasProvider(ctx, provider); exists || err != nil {
				return provider, err
			}
			return env.OtherRun([]string{config.ID}, anyRun)
		}}
}

func isOIDCConfig(n state.Node) bool {
	return slices.Contains([]string{ocm.ManagedOIDC{}.Name(), ocm.UnmanagedOIDC{}.Name(), ocm.ExistingOIDC{}.Name()}, n.Kind)
}

func isProvider(t provision.Tagged) bool { return t.Type == aws.ProviderType }

func isProviderOf(arn string, config ocm.LiveConfig) bool {
	return strings.HasSuffix(arn, ":oidc-provider/"+strings.TrimPrefix(config.Issuer, "https://"))
}

// issuerSuffix makes a bucket's name unique. It comes from the run's id, which is journalled before any write.
func issuerSuffix(runID string) string { return "-oidc-" + runID[:8] }

// findIssuers returns the issuers of the journal's OIDC configs that still exist, by config id. Someone may have deleted
// a config before the cluster was created. The service refuses to delete a config that a cluster uses.
func findIssuers(ctx context.Context, env base.Env, check *flows.Check) map[string]string {
	issuers := map[string]string{}
	for _, n := range env.Run.LiveNodes() {
		var config ocm.OIDCConfig
		if !isOIDCConfig(n) || json.Unmarshal(n.Handle, &config) != nil {
			continue
		}
		exists, err := true, error(nil)
		// A read can miss a new config, so that is assumed to exist. The plan checks it before anything relies on it.
		if !env.Cluster.Node.Live() && !env.Timing.MayMiss(n) {
			exists, err = provision.ReadWith(ctx, env.OCM.HasOIDCConfig, config.ID)
		}
		if check.Fail("read the OIDC config", err) || exists {
			issuers[config.ID] = config.Issuer
		}
	}
	return issuers
}

// oidcNodes adds the OIDC config of a resolved spec, and its IAM provider, to a graph.
type oidcNodes struct {
	env     base.Env
	g       *provision.Graph
	spec    spec.Spec
	issuers map[string]string
	// existingID is empty if the run creates the config.
	existingID string
}

func (b oidcNodes) add(installerARN, installerReady string) (config provision.Ref[ocm.OIDCConfig], providerNode string) {
	// A plan knows the URL of a self-hosted issuer even before its config exists.
	var ownIssuer string
	switch id := b.existingID; {
	case id != "":
		node := verifyOperators(b.spec.Roles, provision.Node{ID: "oidc-config/" + id, Group: oidcGroup, Use: provision.MustExist,
			Key: "roles.oidc.id", Fix: "check the id with `rosa list oidc-config`"})
		config = provision.Add(b.g, node, ocm.ExistingOIDC{Client: b.env.OCM}, provision.Given(ocm.ExistingOIDCIn{ID: id}))
	case b.spec.Roles.OIDC.Type == spec.Unmanaged:
		config, ownIssuer = b.addUnmanaged(installerARN, installerReady)
	default:
		if !b.env.Run.Nodes[managedConfigNode].Live() {
			b.env.Home.ExpectExclusive(managedConfigLock)
		}
		config = provision.Add(b.g, provision.Node{ID: managedConfigNode, Group: oidcGroup, Key: "roles.oidc"},
			managedOIDCKind(b.env), provision.Given(provision.None{}))
	}
	node := verifyOperators(b.spec.Roles,
		provision.Node{ID: b.providerNode(config.ID), Group: oidcGroup, Use: provision.Share, Key: "roles.oidc"})
	// A provider that an earlier release created is not updated only to add the tag that names its config.
	old, _, created := provision.Stored(b.env.Run.Nodes[node.ID], aws.Provider{})
	tagsConfig := config.ID == managedConfigNode && (!created || old.TagConfig)
	return config, provision.Add(b.g, node, providerKind(b.env), func(n *provision.Needs) aws.ProviderIn {
		c := config.Get(n)
		in := aws.ProviderIn{Issuer: cmp.Or(c.Issuer, ownIssuer), ConfigID: c.ID, TagConfig: tagsConfig,
			Tags: b.spec.Tags, Untag: removedTags(b.env.Run.Nodes[node.ID], b.spec)}
		if in.Issuer != "" {
			in.ARN = b.env.Identity.ProviderARN(in.Issuer)
		}
		return in
	}).ID
}

// providerNode returns the node id of a config's provider. A managed config that is created again has a new issuer.
// Its provider gets a new node, so that the old provider leaves the graph and is deleted.
func (b oidcNodes) providerNode(config string) string {
	first := strings.Replace(config, "oidc-config/", "oidc-provider/", 1)
	if config != managedConfigNode {
		return first
	}
	id := b.env.Run.Nodes[config].CloudID
	for _, n := range b.env.Run.LiveNodes() {
		if in, _, _ := provision.Stored(n, aws.Provider{}); strings.HasPrefix(n.ID, first) && in.ConfigID == id && b.issuers[id] != "" {
			return n.ID
		}
	}
	free := first
	for i := 2; b.env.Run.Nodes[free].Live(); i++ {
		free = fmt.Sprintf("%s-%d", first, i)
	}
	return free
}

// checkIssuerUnchanged lets one of the run's operator roles trust a new issuer only if the old issuer is gone.
// Otherwise a cluster may be using the old issuer.
func (b oidcNodes) checkIssuerUnchanged(role, config string, check *flows.Check) {
	n := b.env.Run.Nodes[roleNode(role)]
	old, _, _ := provision.Stored(n, aws.Role{})
	wanted := b.issuers[cmp.Or(b.spec.Roles.OIDC.ID, b.env.Run.Nodes[config].CloudID)]
	if n.Deletable() && old.Issuer != wanted && slices.Contains(slices.Collect(maps.Values(b.issuers)), old.Issuer) {
		problem := spec.Problems{{Path: "roles.oidc", Message: "cannot change, because the operator roles trust the issuer " + old.Issuer,
			Fix: "restore the previous value, or choose another roles.operatorPrefix"}}
		check.Problems = append(check.Problems, problem.Besides(check.Problems)...)
	}
}

// addUnmanaged hosts the issuer in the user's S3 bucket.
func (b oidcNodes) addUnmanaged(installerARN, installerReady string) (config provision.Ref[ocm.OIDCConfig], issuer string) {
	g, s, client := b.g, b.spec, b.env.AWS
	name := strings.TrimRight(s.Name[:min(len(s.Name), 15)], "-") + issuerSuffix(b.env.RunID)
	issuer = fmt.Sprintf("https://%s.s3.%s.amazonaws.com", name, s.Region)
	where := aws.BucketIn{Bucket: name, Account: b.env.Identity.Account}
	node := func(kind string) provision.Node {
		return provision.Node{ID: kind + "/" + name, Group: oidcGroup, Key: "roles.oidc"}
	}
	untag := func(kind string) []string { return removedTags(b.env.Run.Nodes[node(kind).ID], s) }
	key := provision.Add(g, node("signing-key"), aws.SigningKey{Client: client},
		provision.Given(aws.SigningKeyIn{Name: "rosa-private-key-" + name, Tags: s.Tags, Untag: untag("signing-key")}))
	bucket := provision.Add(g, node("bucket"), aws.Bucket{Client: client}, provision.Given(where))
	setting := func(kind string) provision.Node {
		n := node(kind)
		n.PartOf, n.Use = bucket.ID, provision.Share
		return n
	}
	// S3 refuses concurrent changes to one bucket's settings, so these run one after another.
	tags := provision.Add(g, setting("bucket-tags"), aws.BucketTags{Client: client},
		provision.Given(aws.BucketTagsIn{BucketIn: where, Tags: s.Tags, Untag: untag("bucket-tags")}))
	access := provision.Add(g, setting("bucket-access"), aws.BucketAccess{Client: client}, provision.Given(where, tags.ID))
	policy := provision.Add(g, setting("bucket-policy"), aws.BucketPolicy{Client: client},
		provision.Given(aws.BucketPolicyIn{BucketIn: where, Partition: b.env.Identity.Partition}, access.ID))
	discovery := provision.Add(g, node("discovery-document"), aws.IssuerFile{Client: client},
		provision.Given(aws.IssuerFileIn{BucketIn: where, Key: aws.DiscoveryKey, Issuer: issuer}, bucket.ID))
	keySet := provision.Add(g, node("key-set"), aws.IssuerFile{Client: client}, func(n *provision.Needs) aws.IssuerFileIn {
		n.After(bucket.ID)
		return aws.IssuerFileIn{BucketIn: where, Key: aws.KeySetKey, Secret: key.Get(n).ARN}
	})
	return provision.Add(g, node("oidc-config"), ocm.UnmanagedOIDC{Client: b.env.OCM}, func(n *provision.Needs) ocm.UnmanagedOIDCIn {
		n.After(policy.ID, discovery.ID, keySet.ID, installerReady)
		return ocm.UnmanagedOIDCIn{Issuer: issuer, Secret: key.Get(n).ARN, InstallerRole: installerARN}
	}), issuer
}

// RecoverManagedOIDC adds a hint for the run's managed config. A config cannot be tagged, so a tag on the run's provider names it.
func RecoverManagedOIDC(ctx context.Context, env base.Env, resources []provision.Tagged, r *base.Readback) {
	oidc, hasProvider := env.Typed.Roles.OIDC, slices.ContainsFunc(resources, isProvider)
	if oidc.ID != "" || oidc.Type == spec.Unmanaged || !hasProvider && !mayExistUnrecorded(env.Run, managedConfigNode, resources) {
		return
	}
	configs, err := provision.Read(ctx, env.OCM.LiveConfigs)
	if r.Check.Fail("list the OIDC configs", err) {
		return
	}
	if !hasProvider {
		// An inspection has not signed in, and the ARN of a config's provider includes the account.
		if env.Identity, err = provision.Read(ctx, env.AWS.Identity); r.Check.Fail("sign in to AWS", err) {
			return
		}
	}
	var id string
	var candidates []string
	for _, config := range configs {
		switch at := slices.IndexFunc(resources, func(t provision.Tagged) bool { return isProvider(t) && isProviderOf(t.ID, config) }); {
		case !config.Managed:
		case at >= 0 && resources[at].Tags[aws.ConfigTag] == config.ID:
			id = config.ID
		case at >= 0:
			candidates = append(candidates, config.ID)
		case !hasProvider:
			user, err := provision.ReadWith(ctx, managedOIDCKind(env).UsedBy, config.OIDCConfig)
			if !r.Check.Fail("look for the provider of "+config.ID, err) && user == "" {
				candidates = append(candidates, config.ID)
			}
		}
	}
	if id == "" && len(candidates) > 0 && !env.Run.Nodes[managedConfigNode].Live() {
		var answered bool
		if id, answered = adopted(env.Adopt, candidates); !answered {
			question := fmt.Sprintf("managed OIDC configs have no tags, so it is not known whether shiftwiz created %s for %s",
				strings.Join(candidates, " or "), env.Typed.Name)
			r.Check.Ask("roles.oidc", question,
				"add --adopt with the id of the config that it created, or --adopt none; to use an existing config, set roles.oidc.id")
		}
	}
	if at := slices.IndexFunc(configs, func(c ocm.LiveConfig) bool { return c.ID == id }); at >= 0 {
		r.Hints = append(r.Hints, provision.Hint(provision.Node{ID: managedConfigNode, Group: oidcGroup}, state.Done, env.RunID,
			ocm.ManagedOIDC{}, provision.None{}, configs[at].OIDCConfig, id))
	}
}

// RecoverOIDCProviders adds hints for the providers of a stored run.
// A newer copy of the run may have created a provider for a config that has since been deleted.
func RecoverOIDCProviders(env base.Env, resources []provision.Tagged, r *base.Readback) {
	for _, t := range resources {
		if isProvider(t) && env.Run.RunID != "" {
			r.Hints = append(r.Hints, provision.Hint(provision.Node{ID: "oidc-provider/" + path.Base(t.ID), Group: oidcGroup},
				state.Done, env.RunID, aws.Provider{}, aws.ProviderIn{ARN: t.ID}, aws.ARN{ARN: t.ID}, t.ID))
		}
	}
}
