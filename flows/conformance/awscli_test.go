//go:build conformance

package conformance

import (
	"context"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

// serveSandbox serves a sandbox until the test ends. It also returns its address, and the variables that `sandbox env` would print.
func serveSandbox(t *testing.T) (box *sandbox.Sandbox, url string, env []string) {
	dir := t.TempDir()
	box = openSandbox(t, sandbox.Options{Dir: dir, Speed: sandbox.Speed(math.Inf(1))})
	ready, stopped := make(chan string, 1), make(chan error, 1)
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		stopped <- box.Serve(ctx, func(url string) { ready <- url })
		close(ready)
	}()
	t.Cleanup(func() {
		stop()
		must(t, <-stopped)
	})
	url = <-ready
	env, err := sandbox.Env(dir)
	must(t, err)
	return box, url, env
}

func TestAWSCLIReadsResourcesCreatedInTheSandbox(t *testing.T) {
	t.Parallel()
	program := externalProgram(t, "aws", "aws", "awscli=2.36.47")
	_, url, env := serveSandbox(t)
	aws := func(command, query string) []string {
		t.Helper()
		cli := exec.CommandContext(t.Context(), program, append(strings.Fields(command), "--output", "text", "--query", query)...)
		cli.Env, cli.Stderr = append(slices.Clone(env), "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir()), t.Output()
		output, err := cli.Output()
		must(t, err)
		return slices.Sorted(strings.FieldsSeq(string(output)))
	}
	const (
		roles, ours = "Roles[?starts_with(RoleName, 'demo-')].Arn", " --filters Name=tag:shiftwiz-name,Values=demo"
		worker      = "iam list-attached-role-policies --role-name demo-HCP-ROSA-Worker-Role"
	)
	shiftwiz := newROSA(t, url, url)
	var created []string
	for _, arn := range shiftwiz.apply(example(t, "rosa-hcp")).Outputs.Roles {
		created = append(created, arn)
	}
	slices.Sort(created)
	same(t, "the number of roles", len(created), 11)
	same(t, "the roles", aws("iam list-roles", roles), created)
	same(t, "the worker's policy", aws(worker, "AttachedPolicies[].PolicyName"), []string{"ROSAWorkerInstancePolicy"})
	vpc := shiftwiz.journal("demo").Nodes["vpc/demo"].CloudID
	same(t, "the VPC", aws("ec2 describe-vpcs"+ours, "Vpcs[].[CidrBlock, VpcId]"), []string{"10.0.0.0/16", vpc})
	same(t, "the subnets", aws("ec2 describe-subnets"+ours, "Subnets[].VpcId"), []string{vpc, vpc})

	shiftwiz.destroy("demo")
	same(t, "what is left", append(aws("iam list-roles", roles), aws("ec2 describe-vpcs"+ours, "Vpcs[].VpcId")...), nil)
}
