//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

// withPasswordFrom is a cluster in Red Hat's account, which needs nothing from AWS except its secret.
func withPasswordFrom(reference string) string {
	return specOf("Cluster", "c", "osd", "us-east-2") +
		"identityProviders: [{name: local, htpasswd: {users: [{name: admin, password: " + reference + "}]}}]\n"
}

func TestAnAWSSecretIsReadFromMoto(t *testing.T) {
	t.Parallel()
	account, box := startMoto(t, "eu-west-1"), instantSandbox(t)
	shiftwiz, id := newROSA(t, account.url, serve(t, box)), new("prod/login")
	logsIn := func(password string) {
		t.Helper()
		ok, err := box.CanLogIn("c", "admin", password)
		must(t, err)
		same(t, "logging in with "+password, ok, true)
	}
	created, err := account.secrets.CreateSecret(t.Context(),
		&secretsmanager.CreateSecretInput{Name: id, SecretString: new(`{"password": "The-first-secret-1"}`)})
	must(t, err)
	binary, err := account.secrets.CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: new("raw"), SecretBinary: []byte{1}})
	must(t, err)
	shiftwiz.rejects(withPasswordFrom("{awsSecret: prod/login}"), "no secret of that name in us-east-2")
	shiftwiz.rejects(withPasswordFrom(fmt.Sprintf("{awsSecret: %q}", *binary.ARN)), "is binary")
	shiftwiz.rejects(withPasswordFrom(fmt.Sprintf("{awsSecret: %q}", *created.ARN)), "is a JSON object")

	yaml := withPasswordFrom(fmt.Sprintf("{awsSecret: %q, key: password}", *created.ARN))
	shiftwiz.apply(yaml)
	logsIn("The-first-secret-1")
	_, err = account.secrets.PutSecretValue(t.Context(),
		&secretsmanager.PutSecretValueInput{SecretId: id, SecretString: new(`{"password": "The-second-secret-2"}`)})
	must(t, err)
	shiftwiz.apply(yaml)
	logsIn("The-second-secret-2")

	_, err = account.secrets.DeleteSecret(t.Context(), &secretsmanager.DeleteSecretInput{SecretId: id})
	must(t, err)
	shiftwiz.destroy("c")
	shiftwiz.rejects(yaml, "is scheduled for deletion")
}

func TestAWSCLIStoresAndRotatesASecretInTheSandbox(t *testing.T) {
	t.Parallel()
	program := externalProgram(t, "aws", "aws", "awscli=2.36.47")
	_, url, env := serveSandbox(t)
	aws := func(command string) string {
		t.Helper()
		cli := exec.CommandContext(t.Context(), program, strings.Fields("secretsmanager "+command+" --output text")...)
		cli.Env, cli.Stderr = append(slices.Clone(env), "PATH="+os.Getenv("PATH"), "HOME="+t.TempDir()), t.Output()
		output, err := cli.Output()
		must(t, err)
		return strings.TrimSpace(string(output))
	}
	shiftwiz, yaml := newROSA(t, url, url), withPasswordFrom("{awsSecret: prod/login}")
	arn := aws("create-secret --name prod/login --secret-string The-first-secret-1 --query ARN")
	shiftwiz.apply(yaml)
	aws("put-secret-value --secret-id prod/login --secret-string The-second-secret-2")
	same(t, "the number of changes", len(shiftwiz.plan(yaml).Changes), 1)
	partial := arn[:strings.LastIndex(arn, "-")]
	same(t, "the previous value", aws("get-secret-value --version-stage AWSPREVIOUS --query SecretString --secret-id "+partial),
		"The-first-secret-1")
}

// exportVaults has each kind of data source that reads a secret.
func exportVaults(t *testing.T, set *exportSet) {
	const link = "https://team.vault.azure.net/secrets/pull"
	s := startROSA(t, false)
	arn, err := s.box.PutSecret(sandbox.StoredSecret{ID: "far", Region: "eu-west-1"}, "The-first-secret-1")
	must(t, err)
	_, err = s.box.PutSecret(sandbox.StoredSecret{ID: "near", Region: "us-east-2"}, `{"password": "The-first-secret-1"}`)
	must(t, err)
	set.apply("hcp-vault", s.product, specOf("Cluster", "vault", "rosa-hcp", "us-east-2")+`identityProviders:
  - {name: local, htpasswd: {users: [{name: admin, password: {awsSecret: near, key: password}}]}}
  - {name: hub, github: {clientID: a, organizations: [example], clientSecret: {awsSecret: "`+arn+`"}}}
`)
	box := startAzure(t, "instant", false)
	pinned, err := box.PutSecret(sandbox.StoredSecret{ID: link}, `{"pull": {"auths": {"registry.example.org": {"auth": "YTpi"}}}}`)
	must(t, err)
	set.apply("aro-vault", box.newARO(box.Transport()),
		specOf("Cluster", "vault", "aro", "eastus")+"azure: {pullSecret: {keyVault: '"+pinned+"', key: pull}}\n")
}
