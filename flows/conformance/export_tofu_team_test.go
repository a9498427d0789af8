//go:build conformance

package conformance

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// teamModule exports the module that the run demo leaves to another team.
func (p product) teamModule() export.Bundle {
	p.t.Helper()
	subject, err := export.Existing(p.journal("demo"))
	must(p.t, err)
	bundle, err := render.Bundle(subject, export.HCL)
	must(p.t, err)
	return bundle
}

var tofuSummary = regexp.MustCompile(`(?m)^(Plan: .*|No changes)\.`)

// The module is applied as it was exported. The team's own override file only points the provider at moto.
func TestTofuAppliesEveryRoundOfATeamsModule(t *testing.T) {
	t.Parallel()
	ocm, aws, tofu := newFakeOCM(t), startMoto(t, motoRegion), newOpenTofu(t)
	shiftwiz := newROSA(t, aws.proxied(), serve(t, ocm))
	tofu.write("moto_override.tf", fmt.Sprintf("provider \"aws\" {\nskip_metadata_api_check = true\nmax_retries = 1\n"+
		"endpoints {\nsts = %q\niam = %[1]q\nec2 = %q\n}\n}\n", aws.url, aws.withZonalNATs()))
	exportAgain := func() {
		_, err := shiftwiz.teamModule().Save(tofu.dir, false)
		must(t, err)
	}
	summary := func(command string, args ...string) string {
		printed := tofu.succeed(command, args...)
		return string(tofuSummary.Find(printed))
	}
	// moto would give the service-linked role another name than IAM does. The module still has the account-wide OCM role.
	_, err := aws.iam.CreateRole(t.Context(),
		&iam.CreateRoleInput{RoleName: new("AWSServiceRoleForElasticLoadBalancing"), AssumeRolePolicyDocument: new("{}")})
	must(t, err)
	before := maps.Clone(aws.network())

	shiftwiz.applyWaiting(specOf("Cluster", "demo", "rosa-hcp", motoRegion) + "manual: [iam, network]\ntags: {note: a=b}\n")
	exportAgain()
	tofu.succeed("init")
	t.Log(summary("apply", "-auto-approve"))
	// The fake OCM refuses every cluster, and shiftwiz only asks for one once it has accepted all the team's resources.
	shiftwiz.runFailing(shiftwiz.planResume("demo"), clusterRefusal)
	same(t, "the requests after the apply", provision.TeamRequests(shiftwiz.journal("demo")), nil)

	exportAgain()
	same(t, "the next round in the same state", summary("plan"), "No changes.")
	imports := strings.Count(shiftwiz.teamModule().Text(), "\nimport {")
	same(t, "the next round in an empty state, which also needs the guard", summary("plan", "-state=empty.tfstate"),
		fmt.Sprintf("Plan: %d to import, 1 to add, 0 to change, 0 to destroy.", imports))

	shiftwiz.run(shiftwiz.planDestroy("demo"), state.PhaseWaiting)
	exportAgain()
	deletions := strings.Count(shiftwiz.teamModule().Text(), "\nimport {")
	same(t, "the deletions in the same state", summary("plan"),
		fmt.Sprintf("Plan: 0 to add, 0 to change, %d to destroy, %d to forget.", deletions, imports-deletions))
	if _, err := tofu.run("plan", "-destroy"); err == nil || !strings.Contains(err.Error(), "prevent_destroy") {
		t.Errorf("a destroy, which would delete the account-wide roles, gave %v", err)
	}
	tofu.succeed("apply", "-auto-approve", "-state=empty.tfstate", "-var", "import_first=true")
	tofu.succeed("apply", "-auto-approve", "-state=empty.tfstate")
	shiftwiz.run(shiftwiz.planResume("demo"), state.PhaseDestroyed)
	same(t, "the network after the destroy", aws.network(), before)
	same(t, "the roles after the destroy, which are account-wide", len(aws.account().Roles), 2)
}

func TestTofuValidatesEveryKindOfTeamModule(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		start func(*testing.T) product
		yaml  string
	}{
		"classic": {func(t *testing.T) product { return startROSA(t, true).product },
			specOf("Cluster", "demo", "rosa-classic", "us-east-2") +
				"api: {visibility: Private}\ningress: [{name: default, visibility: Private}]\n"},
		"aro": {func(t *testing.T) product {
			box := startAzure(t, "instant", false)
			return box.newARO(box.Transport())
		}, specOf("Cluster", "demo", "aro", "eastus") + "tags: {note: '${a} %{b}'}\nazure: {preconfiguredNSG: true, routeTable: egress}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tofu, manual := newOpenTofu(t), c.yaml+"manual: [iam, network]\n"
			check := func(shiftwiz product) {
				t.Helper()
				tofu.dir = t.TempDir()
				_, err := shiftwiz.teamModule().Save(tofu.dir, false)
				must(t, err)
				tofu.succeed("fmt", "-check")
				tofu.succeed("init")
				if printed := string(tofu.succeed("validate")); strings.Contains(printed, "Warning") {
					t.Error(printed)
				}
			}
			requested := c.start(t)
			requested.applyWaiting(manual)
			check(requested)

			existing := c.start(t)
			existing.apply(c.yaml)
			existing.apply(manual)
			check(existing)
			existing.run(existing.planDestroy("demo"), state.PhaseWaiting)
			check(existing)
		})
	}
}
