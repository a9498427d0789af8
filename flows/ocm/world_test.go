package ocm_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	awssdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	ocmflow "github.com/shiftwiz/shiftwiz/flows/ocm"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

type world struct {
	*flowtest.World
	box     *sandbox.Sandbox
	options sandbox.Options
}

func newWorld(t *testing.T) *world { return openWorld(t, false) }

func openWorld(t *testing.T, bare bool) *world {
	t.Helper()
	options := sandbox.Options{Dir: t.TempDir(), Speed: flowtest.Must(sandbox.ParseSpeed("instant")), Bare: bare}
	box := flowtest.Must(sandbox.Open(options))
	w := &world{flowtest.New(t, flowtest.Over(box, write)), box, options}
	w.Runner = w.newHome()
	return w
}

func (w *world) clouds() ocmflow.Clouds {
	return ocmflow.Clouds{AWS: aws.Static(sandbox.AWSEndpoint, sandbox.AccessKeyID, sandbox.SecretAccessKey, w),
		OCM: ocm.Access{URL: sandbox.OCMURL, TokenURL: sandbox.OCMTokenURL, Tokens: []string{sandbox.OCMToken},
			Environment: "local", JumpAccount: ocm.LocalJumpAccount, Transport: w},
		GovOCM: ocm.Access{URL: sandbox.OCMGovURL, TokenURL: sandbox.OCMGovTokenURL, Tokens: []string{sandbox.OCMToken},
			ClientID:    ocm.GovClientID,
			Environment: "production", JumpAccount: sandbox.GovJumpAccount, Transport: w}}
}

// newHome returns a runner with an empty state directory that is signed in to the same account.
func (w *world) newHome() *flows.Runner { return w.NewHome(product(w.clouds()), nil) }

func product(clouds ocmflow.Clouds) *ocmflow.Product {
	return ocmflow.New(func() (ocmflow.Clouds, error) { return clouds, nil }, slog.New(slog.DiscardHandler))
}

// reachClusters lets the product reach the clusters' own APIs.
func (w *world) reachClusters() *sandbox.Connection {
	network := flowtest.Must(sandbox.Connect(w.options))
	w.Cleanup(func() { _ = network.Close() })
	clouds := w.clouds()
	clouds.Kube = kube.Access{Dial: network.Dial, Roots: network.Roots()}
	w.Products[spec.CloudAWS] = product(clouds)
	return network
}

func ocmError(status int, reason string) flowtest.Fault {
	return flowtest.Answer(status, "application/json",
		fmt.Sprintf(`{"kind":"Error","code":"CLUSTERS-MGMT-%d","reason":%q,"operation_id":"op-1"}`, status, reason))
}

func iamError(code string) flowtest.Fault {
	return flowtest.Answer(http.StatusForbidden, "text/xml",
		"<ErrorResponse><Error><Code>"+code+"</Code><Message>no</Message></Error><RequestId>r-1</RequestId></ErrorResponse>")
}

func parse(kind spec.Kind, name, rest string) spec.Spec {
	if !strings.Contains(rest, "region:") {
		rest += "\nregion: us-east-2"
	}
	if !strings.Contains(rest, "product:") {
		rest += "\nproduct: rosa-hcp"
	}
	return flowtest.Must(spec.Load(name,
		strings.NewReader(fmt.Sprintf("apiVersion: shiftwiz/v1\nkind: %s\nname: %s\n%s", kind, name, rest)), "")).Spec
}

func classic(name, rest string) spec.Spec { return cluster(name, rest+"\nproduct: rosa-classic") }

func osd(name, rest string) spec.Spec { return cluster(name, rest+"\nproduct: osd") }

// file saves a text, and returns its path.
func (w *world) file(text string) string {
	path := filepath.Join(w.TempDir(), "file")
	flowtest.Must(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// sent records the bodies of the requests whose names start with prefix.
func (w *world) sent(prefix string) func() string {
	var mu sync.Mutex
	var bodies []string
	w.Inject(flowtest.On(prefix, func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		mu.Lock()
		defer mu.Unlock()
		bodies = append(bodies, c.Name+" "+compact(c.Body))
		return send(), nil
	}))
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(bodies, "\n")
	}
}

func compact(body string) string { return strings.Join(strings.Fields(body), "") }

// lacks checks that the text has none of the phrases.
func (w *world) lacks(text string, phrases ...string) {
	w.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			w.Errorf("%q is in:\n%s", phrase, text)
		}
	}
}

func (w *world) journal(name string) string {
	return string(flowtest.Must(os.ReadFile(filepath.Join(w.Home.Dir(), "runs", name, "journal.jsonl"))))
}

func warnings(p *flows.Preview) (all string) {
	for _, check := range p.Checks {
		all += check.Warning
	}
	return all
}

func cluster(name, rest string) spec.Spec { return parse(spec.KindCluster, name, rest) }

func roleConfig(name, rest string) spec.Spec { return parse(spec.KindRoleConfig, name, rest) }

const inPreparedVPC = "\nnetwork: {subnets: [subnet-0a000000000000001, subnet-0b000000000000001]}\n"

func (w *world) awsConfig() awssdk.Config {
	return awssdk.Config{Region: "us-east-2", BaseEndpoint: new(sandbox.AWSEndpoint), HTTPClient: &http.Client{Transport: w},
		Credentials: credentials.NewStaticCredentialsProvider(sandbox.AccessKeyID, sandbox.SecretAccessKey, "")}
}

func (w *world) iam() *iam.Client { return iam.NewFromConfig(w.awsConfig()) }

func (w *world) ec2() *ec2.Client { return ec2.NewFromConfig(w.awsConfig()) }

// ocm calls the service as someone other than shiftwiz would.
func (w *world) ocm(method, path, body string) string {
	w.Helper()
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {"cloud-services"}, "refresh_token": {sandbox.OCMToken}}
	return w.Outsider(sandbox.OCMTokenURL, form, method, sandbox.OCMURL+"/api/clusters_mgmt/v1"+path, body)
}

const trustsEC2 = `{"Version":"2012-10-17",` +
	`"Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"}}]}`
