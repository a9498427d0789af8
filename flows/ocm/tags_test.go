package ocm_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	secrettypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// tagged lists a run's resources that receive the user's tags.
func (w *world) tagged(run string) []flowtest.Resource {
	return slices.DeleteFunc(w.Resources(""),
		func(r flowtest.Resource) bool { return r.Tags["shiftwiz-name"] != run || r.Type == "object" })
}

// hasTags checks the tags of a run's resources, except the tags that shiftwiz and the service use.
func (w *world) hasTags(run, want string) {
	w.Helper()
	for _, r := range w.tagged(run) {
		managed := r.Tags["red-hat-managed"]
		maps.DeleteFunc(r.Tags, func(key, _ string) bool { return strings.ContainsAny(key, "-_") })
		if got := fmt.Sprint(r.Tags); got != want || managed != "true" {
			w.Errorf("%s %s has %s, want %s; red-hat-managed is %q", r.Type, r.Name, got, want, managed)
		}
	}
}

// tagAll sets a tag on the resources of the run r, as someone else would.
func (w *world) tagAll(key, value string) {
	ctx, tags := w.Context(), []iamtypes.Tag{{Key: &key, Value: &value}}
	for _, r := range w.tagged("r") {
		switch r.Type {
		case "role":
			flowtest.Must(w.iam().TagRole(ctx, &iam.TagRoleInput{RoleName: &r.Name, Tags: tags}))
		case "policy":
			flowtest.Must(w.iam().TagPolicy(ctx, &iam.TagPolicyInput{PolicyArn: &r.ID, Tags: tags}))
		case "oidc-provider":
			flowtest.Must(w.iam().TagOpenIDConnectProvider(ctx,
				&iam.TagOpenIDConnectProviderInput{OpenIDConnectProviderArn: &r.ID, Tags: tags}))
		case "secret":
			flowtest.Must(secretsmanager.NewFromConfig(w.awsConfig()).TagResource(ctx,
				&secretsmanager.TagResourceInput{SecretId: &r.ID, Tags: []secrettypes.Tag{{Key: &key, Value: &value}}}))
		case "bucket":
			r.Tags[key] = value
			var all s3types.Tagging
			for key, value := range r.Tags {
				all.TagSet = append(all.TagSet, s3types.Tag{Key: &key, Value: &value})
			}
			flowtest.Must(s3.NewFromConfig(w.awsConfig(), func(o *s3.Options) { o.UsePathStyle = true }).PutBucketTagging(ctx,
				&s3.PutBucketTaggingInput{Bucket: &r.Name, Tagging: &all}))
		default:
			w.Fatalf("a %s has tags", r.Type)
		}
	}
}

// retags checks that the plan has just these fields for each of the run's tagged resources, and applies it.
func (w *world) retags(s spec.Spec, fields string) {
	w.Helper()
	p, writes := w.Plan(s), len(w.Writes())
	for _, change := range p.Changes {
		if got := fmt.Sprint(change.Fields); got != fields {
			w.Errorf("%s %s has %s, want %s", change.Action, change.Resource, got, fields)
		}
	}
	if want := len(w.tagged(s.Name)); len(p.Changes) != want {
		w.Errorf("%d changes, want %d: %v", len(p.Changes), want, p.Problems())
	}
	w.Ready(s)
	for _, write := range w.Writes()[writes:] {
		if !strings.Contains(strings.ToLower(write), "tag") {
			w.Errorf("a change of tags led to %s", write)
		}
	}
}

func TestARoleConfigsTagsChangeInPlaceAndForeignTagsAreKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(tags string) spec.Spec {
		return classicRoles("r", "roles: {oidc: {type: Unmanaged}}\ntags: {"+tags+"}")
	}
	w.Ready(with("Case: x, old: x, team: a"))
	for _, kind := range []string{"role", "policy", "oidc-provider", "bucket", "secret"} {
		w.Mentions(fmt.Sprint(w.tagged("r")), " "+kind+" ")
	}
	w.tagAll("theirs", "y")
	w.Plans(with("team: a, old: x, Case: x"))

	s := with("case: x, flag: '', team: b")
	w.retags(s, `[{tags.Case x } {tags.case  x} {tags.flag  ""} {tags.old x } {tags.team a b}]`)
	w.hasTags("r", "map[case:x flag: team:b theirs:y]")

	// Managed tags are restored, and anyone can set a tag that was removed from the spec.
	w.tagAll("team", "changed")
	w.tagAll("red-hat-managed", "false")
	w.tagAll("old", "theirs")
	w.retags(s, "[{tags.red-hat-managed false true} {tags.team changed b}]")
	w.retags(with(""), `[{tags.case x } {tags.flag "" } {tags.team b }]`)
	w.hasTags("r", "map[old:theirs theirs:y]")
	w.Clean("r")
}

func TestForeignResourcesKeepTheirTags(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(classicRoles("maker", "tags: {team: a}"))
	for _, tags := range []string{"{team: b, more: x}", "{}"} {
		w.Ready(classicRoles("user", "roles: {accountPrefix: maker}\ntags: "+tags))
		w.hasTags("maker", "map[team:a]")
	}
	w.hasTags("user", "map[]")
	w.Clean("user", "maker")
}

func TestATagThatALostCreateSetIsStillCleared(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(flowtest.On("CreateOpenIDConnectProvider", w.Die(true)))
	w.Expect(w.Apply(roleConfig("r", "tags: {old: x}")), state.PhaseInterrupted)
	w.Inject(flowtest.On("Untag", w.Die(false)))
	w.Expect(w.Apply(roleConfig("r", "tags: {next: x}")), state.PhaseInterrupted)
	w.Inject(nil)
	w.Ready(roleConfig("r", "tags: {last: x}"))
	w.hasTags("r", "map[last:x]")
}

func TestAClustersOwnRolesAndNetworkFollowItsTags(t *testing.T) {
	eachInOwnAccount(t, func(w *world, p string) {
		have := func(want string) {
			w.Helper()
			for _, r := range w.tagged("c") {
				got := fmt.Sprint([]string{r.Tags["old"], r.Tags["new"], r.Tags["team"]})
				if r.Service != "ocm" && got != want && !strings.Contains(r.Name, "OCM-Role") {
					w.Errorf("%s %s has %s, want %s", r.Type, r.Name, got, want)
				}
			}
		}
		w.Ready(cluster("c", p+"tags: {old: x, team: a}"))
		s := cluster("c", p+"tags: {new: x, team: b}")
		plan := w.Plan(s)
		w.Mentions(fmt.Sprint(plan.Changes), "update vpc/c Network [{tags.new  x} {tags.old x } {tags.team a b}]")
		w.Mentions(warnings(plan), "keeps the tags that it was created with", "new, old, team")
		w.Inject(flowtest.On("DeleteTags", w.Die(false)))
		w.Expect(w.Apply(s), state.PhaseInterrupted)
		w.Inject(nil)
		w.Ready(s)
		have("[ x b]")

		if strings.Contains(p, "hcp") {
			w.Lose("c")
			s = cluster("c", p+"tags: {team: b}")
			w.Recover(s)
			w.Prune = new(true)
			w.Ready(s)
			have("[  b]")
		}
		w.Clean("c")
	})
}

func TestTagsThatOnlyTheClusterHasAreRefusedOnceByKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	with := func(tags string) spec.Spec { return osd("c", "aws: {ccs: true}\ntags: {"+tags+"}"+inPreparedVPC) }
	w.Ready(with("old: x, same: x, team: a"))
	w.Refused(with("new: x, same: x, team: b"),
		`tags.new: cannot change from none to "x"`, `tags.old: cannot change from "x" to none`, `tags.team: cannot change from "a" to "b"`)
}
