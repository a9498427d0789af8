//go:build conformance

package conformance

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
)

// moto is an empty AWS account. The tests read it directly with the SDK, without any product code.
type moto struct {
	t       *testing.T
	url     string
	iam     *iam.Client
	s3      *s3.Client
	ec2     *ec2.Client
	secrets *secretsmanager.Client
	kms     *kms.Client
}

func startMoto(t *testing.T, region string) moto {
	t.Helper()
	url := oneAtATime(t, runMoto(t))
	config := aws.Config{Region: region, BaseEndpoint: &url, HTTPClient: &http.Client{Transport: loopback(t)},
		Credentials: credentials.NewStaticCredentialsProvider("moto", "moto", "")}
	return moto{t, url, iam.NewFromConfig(config), s3.NewFromConfig(config, func(o *s3.Options) { o.UsePathStyle = true }),
		ec2.NewFromConfig(config), secretsmanager.NewFromConfig(config), kms.NewFromConfig(config)}
}

var motoListening = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

// runMoto lets the server choose its port, because another process could take a port that is chosen here.
func runMoto(t *testing.T) (url string) {
	t.Helper()
	server := exec.CommandContext(t.Context(), externalProgram(t, "moto_server", "moto", "moto=5.1.22"), "-H", "127.0.0.1", "-p", "0")
	// moto must not inherit the user's AWS settings or a proxy.
	server.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "PYTHONUNBUFFERED=1",
		"AWS_ACCESS_KEY_ID=moto", "AWS_SECRET_ACCESS_KEY=moto", "AWS_EC2_METADATA_DISABLED=true",
		"MOTO_IAM_LOAD_MANAGED_POLICIES=true", "MOTO_EC2_LOAD_DEFAULT_AMIS=false"}
	log, err := server.StderrPipe()
	must(t, err)
	must(t, server.Start())
	// Cancelling the test's context kills the server, so Wait always returns an error.
	t.Cleanup(func() { _ = server.Wait() })
	return awaitListening(t, "moto_server", log, motoListening)
}

type tags map[string]string

// tagsOf reads any service's tags, which differ in type but not in shape.
func tagsOf[Tag any](t *testing.T, list []Tag) tags {
	t.Helper()
	all := tags{}
	for _, tag := range decoded[[]struct{ Key, Value string }](t, encoded(t, list)) {
		all[tag.Key] = tag.Value
	}
	return all
}
