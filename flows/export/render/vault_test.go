package render_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/export/render"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func TestAModuleReadsAVaultIfItHasTheProvider(t *testing.T) {
	const (
		link      = "https://team.vault.azure.net/secrets/login"
		arn       = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:login-AbCdEf"
		version   = "0123456789abcdef0123456789abcdef"
		asAnInput = `variable "`
	)
	for _, tc := range []struct {
		product         spec.Product
		reference, want string
	}{
		{spec.ROSAHCP, "{awsSecret: prod/login}", "trimspace(data.aws_secretsmanager_secret_version.a_u_password.secret_string)"},
		{spec.ROSAHCP, "{awsSecret: '" + arn + "'}", `secret_id = "` + arn + `" region = "eu-west-1"`},
		{spec.ROSAClassic, "{awsSecret: a, key: '${b}'}", `.secret_string)["$${b}"])`},
		{spec.ROSAHCP, "{keyVault: '" + link + "'}", asAnInput + `a_u_password"`},
		{spec.OSD, "{awsSecret: prod/login}", "The spec reads it from awsSecret:prod/login"},
		{spec.ARO, "{keyVault: '" + link + "/" + version + "'}", `name = "login" version = "` + version + `"`},
		{spec.ARO, "{keyVault: '" + link + "'}", "pull_secret = trimspace(data.azurerm_key_vault_secret.pull_secret.value)"},
		{spec.ARO, "{keyVault: 'https://team.vault.usgovcloudapi.net/secrets/login'}", asAnInput + `pull_secret"`},
		{spec.ARO, "{awsSecret: prod/login}", asAnInput + `pull_secret"`},
	} {
		rest := "region: us-east-2\nidentityProviders: [{name: a, htpasswd: {users: [{name: u, password: " + tc.reference + "}]}}]"
		if tc.product.Offering().OnAzure() {
			rest = "region: eastus\nazure: {pullSecret: " + tc.reference + "}"
		}
		typed := load("apiVersion: shiftwiz/v1\nkind: Cluster\nname: c\nproduct: " + string(tc.product) + "\n" + rest)
		module := offlineModule(typed)
		if parsed(t, module); !strings.Contains(flat(module.Text()), tc.want) {
			t.Errorf("%s with %s lacks %s:\n%s", tc.product, tc.reference, tc.want, module.Text())
		}
		file := flowtest.Must(render.Bundle(flowtest.Must(export.Offline(typed)), export.Spec)).Text()
		if got := load(file).References(); !slices.Equal(got, typed.References()) || strings.Contains(file, "local files") {
			t.Errorf("%s is exported as:\n%s", tc.reference, file)
		}
	}
}
