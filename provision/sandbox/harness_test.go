package sandbox_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/smithy-go"
	sdk "github.com/openshift-online/ocm-sdk-go"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	ocmerrors "github.com/openshift-online/ocm-sdk-go/errors"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const (
	// At this speed, no timed operation ends while a test runs.
	frozen sandbox.Speed = 0.001

	rolePrefix = "arn:aws:iam::123456789012:role/"
	cm         = "/api/clusters_mgmt/v1"
	private1   = "subnet-0a000000000000001"
	private2   = "subnet-0a000000000000002"
	public1    = "subnet-0b000000000000001"
	spareGroup = "sg-0c000000000000001"
)

var instant = must(sandbox.ParseSpeed("instant"))

func TestMain(m *testing.M) {
	check(os.Setenv("AWS_EC2_METADATA_DISABLED", "true"))
	// Either would make azidentity ask the metadata service for its region.
	check(errors.Join(os.Unsetenv("AZURE_REGIONAL_AUTHORITY_NAME"), os.Unsetenv("MSAL_FORCE_REGION")))
	if dir := os.Getenv(serveVariable); dir != "" {
		serveUntilKilled(dir)
	}
	os.Exit(m.Run())
}

// must and check are for setup steps.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

// client contains the real SDKs of one process, connected to a sandbox.
type client struct {
	*testing.T
	*sandbox.Sandbox
	dir        string
	connection *sandbox.Connection
	http       *http.Client
	config     aws.Config
	iam        *iam.Client
	kms        *kms.Client
	ec2        *ec2.Client
	s3         *s3.Client
	secrets    *secretsmanager.Client
	ocm        *sdk.Connection
	cm         *cmv1.Client

	partition, jumpAccount string
}

func start(t *testing.T, speed sandbox.Speed) *client {
	return connect(t, sandbox.Options{Dir: t.TempDir(), Speed: speed})
}

// at simulates another process that uses the same store.
func (c *client) at(speed sandbox.Speed) *client {
	return connect(c.T, sandbox.Options{Dir: c.dir, Speed: speed})
}

func connect(t *testing.T, options sandbox.Options) *client {
	return over(t, options, must(sandbox.Connect(options)))
}

func over(t *testing.T, options sandbox.Options, connection *sandbox.Connection) *client {
	c := &client{T: t, Sandbox: must(sandbox.Open(options)), dir: options.Dir, connection: connection,
		http: &http.Client{Transport: connection.Transport()}}
	c.config = aws.Config{
		Region: "us-east-2", BaseEndpoint: new(sandbox.AWSEndpoint), HTTPClient: c.http, RetryMaxAttempts: 1,
		Credentials:                credentials.NewStaticCredentialsProvider(sandbox.AccessKeyID, sandbox.SecretAccessKey, ""),
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenSupported,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenSupported,
	}
	c.partition, c.jumpAccount = "aws", "765374464689"
	c.makeClients(c.signIn(sandbox.OCMToken))
	t.Cleanup(func() { check(connection.Close()) })
	return c
}

func (c *client) makeClients(ocm *sdk.Connection) {
	c.iam, c.ec2, c.secrets = iam.NewFromConfig(c.config), ec2.NewFromConfig(c.config), secretsmanager.NewFromConfig(c.config)
	c.kms, c.s3 = kms.NewFromConfig(c.config), s3.NewFromConfig(c.config, func(o *s3.Options) { o.UsePathStyle = true })
	c.ocm, c.cm = ocm, ocm.ClustersMgmt().V1()
}

func (c *client) localize(text string) string {
	return strings.ReplaceAll(text, "arn:aws:", "arn:"+c.partition+":")
}

func (c *client) stores(text string) bool {
	return strings.Contains(string(must(os.ReadFile(filepath.Join(c.dir, "store.json")))), text)
}

func (c *client) signIn(token string) *sdk.Connection {
	return c.build(sdk.NewConnectionBuilder().URL(sandbox.OCMURL).TokenURL(sandbox.OCMTokenURL).Tokens(token))
}

func (c *client) build(builder *sdk.ConnectionBuilder) *sdk.Connection {
	connection := must(builder.RetryLimit(0).TransportWrapper(func(http.RoundTripper) http.RoundTripper {
		return c.http.Transport
	}).Build())
	c.Cleanup(func() { check(connection.Close()) })
	return connection
}

// send makes an OCM call with a body that the SDK's builders might not allow.
func (c *client) send(request *sdk.Request, path, body string) ([]byte, error) {
	if body != "" {
		request.String(body)
	}
	response := must(request.Path(path).SendContext(c.Context()))
	if response.Status() >= http.StatusBadRequest {
		return nil, must(ocmerrors.UnmarshalErrorStatus(response.Bytes(), response.Status()))
	}
	return response.Bytes(), nil
}

func (c *client) wantCode(err error, code string) {
	c.Helper()
	if failure, ok := errors.AsType[smithy.APIError](err); !ok || failure.ErrorCode() != code {
		c.Errorf("got %v, want the AWS error %s", err, code)
	}
}

func (c *client) wantRefusal(err error, status int, reason string) {
	c.Helper()
	failure, ok := errors.AsType[*ocmerrors.Error](err)
	if !ok || failure.Status() != status || !strings.Contains(failure.Reason(), reason) {
		c.Errorf("got %v, want OCM's %d saying %q", err, status, reason)
	}
}

// want compares as JSON, so that pointers and named strings need no unwrapping.
func (c *client) want(got, want any) {
	c.Helper()
	if g, w := string(must(json.Marshal(got))), string(must(json.Marshal(want))); g != w {
		c.Errorf("got  %s\nwant %s", g, w)
	}
}

func (c *client) count(kind string) int {
	n := 0
	for _, r := range must(c.Inventory()) {
		if r.Type == kind {
			n++
		}
	}
	return n
}
