//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// All the modules share one plan and one apply, because each command starts the aws provider several times.
func TestTofuImportsAndCreatesResourcesOnMoto(t *testing.T) {
	t.Parallel()
	batch := &tofuBatch{openTofu: newOpenTofu(t)}
	existing := addExistingRuns(t, batch)
	checkSubnets := addClusterInSubnets(t, batch, existing.aws)
	fresh := []freshModule{
		addFreshModule(t, batch, "hcp", managedResult, fmt.Sprintf(clusterOnMoto, true)+`version: "`+recordedVersion+`"`),
		addFreshModule(t, batch, "unmanaged", unmanagedResult,
			fmt.Sprintf(roleConfig, "rosa-hcp", motoRegion, recordedVersion, "Unmanaged")),
		addFreshModule(t, batch, "classic", classicResult, classicRoles(motoRegion, recordedVersion)),
	}
	addControl(t, batch, existing.aws)
	accountBefore, networkBefore := existing.aws.account(), existing.aws.network()

	planned := batch.plan()
	existing.checkPlan(t, planned)
	same(t, "the control's resources that are not imported", notImported(planned["control"]),
		[]string{"create module.control.aws_ebs_volume.forgotten", "delete and create module.control.aws_ebs_volume.moved"})
	same(t, "the control's updates", updates(t, planned["control"]),
		[]string{"aws_ebs_volume.final_snapshot", "aws_ebs_volume.tags", "aws_ebs_volume.tags_all"})

	batch.succeed("apply", "plan")
	same(t, "the account after the import", existing.aws.account(), accountBefore)
	same(t, "the network after the import", existing.aws.network(), networkBefore)
	same(t, "the runs with an OIDC config", slices.Sorted(maps.Keys(existing.configs)), []string{"old", "wide"})
	for name, config := range existing.configs {
		// rhcs fails on any difference, since it cannot update a config.
		same(t, "the OIDC config of "+name, sentConfig(batch, name, config), config)
	}
	checkSubnets()
	for _, f := range fresh {
		f.checkResult(t, batch)
	}
}

const (
	motoRegion      = "us-east-2"
	configArguments = "module.rhcs_rosa_oidc_config_this.arguments"
)

// sentConfig returns the config that a module passes to rhcs. The fields that OCM would add are copied from other.
func sentConfig(batch *tofuBatch, name string, other oidcConfig) oidcConfig {
	config := exposed[oidcConfig](batch, name)
	if config.Kind, config.ID, config.Reusable = other.Kind, other.ID, other.Reusable; config.Managed {
		config.Issuer = other.Issuer
	}
	return config
}

// existingRuns share one account.
type existingRuns struct {
	aws   moto
	names []string
	// configs are the OIDC configs that the modules import, by run.
	configs map[string]oidcConfig
}

func addExistingRuns(t *testing.T, batch *tofuBatch) existingRuns {
	ocm, aws := newFakeOCM(t), startMoto(t, motoRegion)
	aws.addAccountWideRoles()
	boundary, err := aws.iam.CreatePolicy(t.Context(),
		&iam.CreatePolicyInput{PolicyName: new("boundary"), PolicyDocument: new(earlierDocument)})
	must(t, err)
	shiftwiz, runs := newROSA(t, aws.proxied(), serve(t, ocm)), existingRuns{aws: aws, configs: map[string]oidcConfig{}}
	add := func(kind spec.Kind, name string, product spec.Product, rest string) provision.Outputs {
		if yaml := specOf(string(kind), name, string(product), motoRegion) + rest; kind == spec.KindCluster {
			shiftwiz.applyFailing(yaml, clusterRefusal)
		} else {
			shiftwiz.run(shiftwiz.plan(yaml), state.PhaseReady)
		}
		run := shiftwiz.journal(name)
		subject, err := export.Existing(run)
		must(t, err)
		// The export command would reject a run that has no cluster, but all the run's AWS resources exist.
		bundle, err := hcl.Render(subject)
		must(t, err)
		outputs := shiftwiz.runner.Products[spec.CloudAWS].Outputs(run)
		m, config := readModule(t, bundle.Files), ocm.configs[outputs.OIDCID]
		if batch.onMoto(name, m, aws, newAnswers(t, config)); m.has("rhcs_rosa_oidc_config.this") {
			batch.expose(name, configArguments)
			runs.configs[name] = config
		}
		runs.names = append(runs.names, name)
		return outputs
	}
	wide := add(spec.KindCluster, "wide", spec.ROSAHCP, "tags: {team: payments}\nnetwork: {multiAZ: true}\n"+
		fmt.Sprintf("roles: {path: /teams/, externalID: agreed, permissionsBoundary: %q, oidc: {type: Unmanaged}}\n", *boundary.Policy.Arn))
	add(spec.KindCluster, "old", spec.ROSAClassic, "roles: {path: /teams/}\n")
	add(spec.KindRoleConfig, "sharer", spec.ROSAClassic,
		fmt.Sprintf("version: 4.19\nroles: {accountPrefix: old, oidc: {id: %q}}\n", wide.OIDCID))
	add(spec.KindCluster, "dedicated", spec.OSD, "aws: {ccs: true}\n")
	return runs
}

// stateOnly are arguments that exist only in Terraform's state, so an import cannot read them and an update sends no request.
var stateOnly = []string{"aws_secretsmanager_secret.force_overwrite_replica_secret", "aws_secretsmanager_secret.recovery_window_in_days"}

func (r existingRuns) checkPlan(t *testing.T, planned map[string][]plannedChange) {
	var changed []string
	tagged := r.aws.account().tagSets()
	for _, resource := range r.aws.network() {
		tagged = append(tagged, resource.Tags)
	}
	for _, name := range r.names {
		created := slices.DeleteFunc(slices.Clone(tagged), func(set tags) bool { return set["shiftwiz-name"] != name })
		taggable := slices.DeleteFunc(slices.Clone(planned[name]), func(c plannedChange) bool { return c.Change.Before["tags_all"] == nil })
		same(t, "how many of the tagged resources of "+name+" are imported", len(taggable), max(len(created), 1))
		same(t, "the resources that are not imported in "+name, notImported(planned[name]), nil)
		changed = append(changed, updates(t, planned[name])...)
		t.Logf("%s imports %d resources", name, len(planned[name]))
	}
	same(t, "what changes in place", inOrder(changed...), stateOnly)
}

// freshModule is a module that is applied to its own empty account. The result must match the rosa CLI's.
type freshModule struct {
	name    string
	aws     moto
	want    account
	cluster bool
	before  network
}

func addFreshModule(t *testing.T, batch *tofuBatch, name, result, yaml string) freshModule {
	subject := offlineSubject(t, yaml)
	bundle, err := hcl.Render(subject)
	must(t, err)
	aws := startMoto(t, motoRegion)
	recorded := parseAccount(t, []byte(strings.ReplaceAll(string(externalData(t, result)), recordedRegion, motoRegion)))
	answers := newAnswers(t, recorded.Configs[0])
	for _, b := range recorded.Buckets {
		answers.issuer = b
	}
	batch.onMoto(name, readModule(t, bundle.Files), aws, answers)
	batch.expose(name, configArguments)
	return freshModule{name, aws, recorded, subject.Spec.Kind == spec.KindCluster, aws.network()}
}

func (f freshModule) checkResult(t *testing.T, batch *tofuBatch) {
	got := f.aws.account()
	got.Configs = []oidcConfig{sentConfig(batch, f.name, f.want.Configs[0])}
	for _, p := range got.Providers {
		// The aws provider stores the client ids as a set.
		slices.Sort(p.ClientIDs)
	}
	if f.cluster {
		for _, set := range f.want.tagSets() {
			set["team"] = "payments"
		}
		want := wantedVPC(threeZones)
		maps.Copy(want, f.before)
		same(t, "the network of "+f.name, f.aws.network(), want)
	}
	same(t, f.name+" against rosa", withoutRandomIDs(t, got), withoutRandomIDs(t, f.want))
	t.Logf("%s: %d values compared", f.name, len(leaves(t, encoded(t, f.want))))
}

// controlModule has each fault that the plan checks must detect. It uses volumes, because the account comparisons ignore them.
const controlModule = `
provider "aws" {
  region = "us-east-2"
}
resource "aws_ebs_volume" "forgotten" {
  availability_zone = "us-east-2a"
  size              = 1
}
resource "aws_ebs_volume" "moved" {
  availability_zone = "us-east-2b"
  size              = 1
}
resource "aws_ebs_volume" "retagged" {
  availability_zone = "us-east-2a"
  size              = 1
  tags              = { team = "payments" }
}
`

func addControl(t *testing.T, batch *tofuBatch, aws moto) {
	text := controlModule
	for _, name := range []string{"moved", "retagged"} {
		volume, err := aws.ec2.CreateVolume(t.Context(), &ec2.CreateVolumeInput{AvailabilityZone: new("us-east-2a"), Size: new(int32(1))})
		must(t, err)
		text += fmt.Sprintf("import {\nto = aws_ebs_volume.%s\nid = %q\n}\n", name, *volume.VolumeId)
	}
	batch.onMoto("control", readModule(t, []export.File{{Name: "main.tf", Content: text}}), aws, rhcsAnswers{})
}
