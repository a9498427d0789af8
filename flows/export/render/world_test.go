package render_test

import (
	"bytes"
	"errors"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/shiftwiz/shiftwiz/flows/aro"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/internal/teamtest"
	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true"), flag.Set("rapid.checks", "300")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type world struct{ *flowtest.World }

// newWorld has all four products over one sandbox.
func newWorld(t *testing.T) world {
	options := sandbox.Options{Dir: t.TempDir(), Speed: flowtest.Must(sandbox.ParseSpeed("instant"))}
	c, log := flowtest.Must(sandbox.Connect(options)), slog.New(slog.DiscardHandler)
	t.Cleanup(func() { _ = c.Close() })
	w := flowtest.New(t, flowtest.Over(flowtest.Must(sandbox.Open(options)), func(flowtest.Call) string { return "" }))
	clusters := kube.Access{Dial: c.Dial, Roots: c.Roots()}
	onAWS := ocmflow.New(func() (ocmflow.Clouds, error) {
		return ocmflow.Clouds{AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, w), Kube: clusters,
			OCM: ocm.Access{URL: sandbox.OCMURL, TokenURL: sandbox.OCMTokenURL, Tokens: []string{sandbox.OCMToken},
				Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: w}}, nil
	}, log)
	onAzure := aro.New(func(cloud spec.AzureCloud) (aro.Clouds, error) {
		var at azure.Endpoints
		at.Login, at.ARM, at.Graph = sandbox.AzureEndpoints(string(cloud))
		login := azure.Login{Tenant: sandbox.AzureTenantID, ClientID: sandbox.AzureClientID,
			Secret: state.NewSecret(sandbox.AzureClientSecret)}
		return aro.Clouds{Azure: azure.Static(string(cloud), at, login, w), Kube: clusters}, nil
	}, log)
	w.Runner = w.NewHome(onAWS, onAzure)
	w.Team = teamtest.New(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, w).Act
	return world{w}
}

func (w world) existing(name string) export.Subject {
	return flowtest.Must(export.Existing(flowtest.Must(w.Home.Read(name))))
}

func load(text string) spec.Spec {
	return flowtest.Must(spec.Load("spec.yaml", bytes.NewReader([]byte(text)), "")).Spec
}

const examples = "../../../assets/examples"

func example(name string) spec.Spec {
	return load(string(flowtest.Must(os.ReadFile(filepath.Join(examples, name+".yaml")))))
}

// fataler is a test, or one case of a property.
type fataler interface{ Fatalf(string, ...any) }

// parsed is a module as it is printed.
func parsed(t fataler, b export.Bundle) *hclsyntax.Body {
	file, problems := hclsyntax.ParseConfig([]byte(b.Text()), "main.tf", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatalf("%v in\n%s", problems, b.Text())
	}
	return file.Body.(*hclsyntax.Body)
}
