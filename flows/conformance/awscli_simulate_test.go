//go:build conformance

package conformance

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAWSCLISimulatesTheSandboxsCaller(t *testing.T) {
	t.Parallel()
	program := externalProgram(t, "aws", "aws", "awscli=2.36.47")
	_, _, env := serveSandbox(t)
	const prefix = "arn:aws:iam::123456789012:"
	// One result to a page makes the CLI follow the markers.
	cli := exec.CommandContext(t.Context(), program, "iam", "simulate-principal-policy", "--page-size", "1",
		"--policy-source-arn", prefix+"user/sandbox", "--action-names", "iam:CreateRole", "iam:DeleteRole",
		"--resource-arns", prefix+"role/a", prefix+"role/b",
		"--context-entries", "ContextKeyName=aws:TagKeys,ContextKeyValues=x,y,ContextKeyType=stringList",
		"--policy-input-list", `{"Statement":{"Effect":"Deny","Action":"iam:Create*","Resource":"`+prefix+`role/b",`+
			`"Condition":{"ForAnyValue:StringEquals":{"aws:TagKeys":"y"}}}}`,
		"--output", "text", "--query", "EvaluationResults[].[EvalActionName, EvalDecision, ResourceSpecificResults[].EvalResourceDecision]")
	env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir())
	cli.Env, cli.Stderr = env, t.Output()
	output, err := cli.Output()
	must(t, err)
	same(t, "the results", strings.Join(strings.Fields(string(output)), " "),
		"iam:CreateRole explicitDeny allowed explicitDeny iam:DeleteRole allowed allowed allowed")
}
