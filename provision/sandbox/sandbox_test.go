package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

// serveVariable turns the test binary into a server that a test can kill.
const serveVariable = "SANDBOX_TEST_SERVE"

func serveUntilKilled(dir string) {
	s := must(sandbox.Open(sandbox.Options{Dir: dir, Speed: instant}))
	check(s.Serve(context.Background(), func(url string) { fmt.Println(url) }))
}

func TestParseSpeed(t *testing.T) {
	for text, want := range map[string]sandbox.Speed{"": 0, "60": 60, "0.5": 0.5} {
		if got, err := sandbox.ParseSpeed(text); got != want || err != nil {
			t.Errorf("ParseSpeed(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"0", "-1", "fast", "NaN", "Inf"} {
		if _, err := sandbox.ParseSpeed(text); err == nil {
			t.Errorf("ParseSpeed(%q) succeeded", text)
		}
	}
}

func TestResetRestoresThePreparedAccount(t *testing.T) {
	c := start(t, instant)
	c.want([]int{c.count("vpc"), c.count("subnet"), c.count("role"), c.count("security-group")}, []int{1, 6, 4, 3})
	prepared := must(c.Inventory())
	c.createRole("extra", ec2Trust)
	check(c.Reset())
	c.want(must(c.Inventory()), prepared)
	c.want(len(must(c.Requests())), 0)

	c.want(must(connect(t, sandbox.Options{Dir: t.TempDir(), Bare: true}).Inventory()), []string{})
}

func TestAnUnreadableStoreIsReportedAndResetReplacesIt(t *testing.T) {
	for content, problem := range map[string]string{`{"version":1,"da`: "damaged", `{"version":99,"data":[]}`: "format 99"} {
		c := start(t, instant)
		check(os.WriteFile(filepath.Join(c.dir, "store.json"), []byte(content), 0o600))
		if _, err := c.at(instant).Inventory(); err == nil || !strings.Contains(err.Error(), problem) {
			t.Errorf("got %v, want it to say %q", err, problem)
		}
		c.wantCode(errOf(c.iam.ListRoles(t.Context(), nil)), "InternalFailure")
		check(c.Reset())
		c.want(c.count("vpc"), 1)
	}
}

func TestReadsAndRefusalsLeaveTheStoreAlone(t *testing.T) {
	c := start(t, instant)
	c.createRole("a", ec2Trust)
	path := filepath.Join(c.dir, "store.json")
	before := must(os.Stat(path))
	must(c.ec2.DescribeVpcs(t.Context(), nil))
	must(c.cm.Clusters().List().Send())
	c.wantCode(errOf(c.iam.UpdateAssumeRolePolicy(t.Context(),
		&iam.UpdateAssumeRolePolicyInput{RoleName: new("a"), PolicyDocument: new("{}")})), "MalformedPolicyDocument")
	c.want(c.trustOf("a"), ec2Trust)
	if after := must(os.Stat(path)); !os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()) {
		t.Error("the store was rewritten")
	}
}

func TestRequestsAreLoggedAfterAPartialLine(t *testing.T) {
	c := start(t, instant)
	check(os.WriteFile(filepath.Join(c.dir, "requests.jsonl"), []byte(`{"time":"20`), 0o600))
	c.createRole("a", ec2Trust)
	c.wantCode(errOf(c.ec2.CreateVpc(t.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16"), DryRun: new(true)})),
		"DryRunOperation")
	c.wantRefusal(errOf(c.send(c.ocm.Post().Parameter("dryRun", true), cm+"/clusters", "{}")), 400, "")
	c.wantRefusal(errOf(c.send(c.ocm.Post(), cm+"/aws_inquiries/oidc_thumbprint", "{}")), 400, "")
	var got []string
	for _, r := range must(c.Requests()) {
		got = append(got, fmt.Sprint(r.Service, " ", r.Action, " ", r.Status, r.Mutating))
	}
	c.want(got, []string{
		"iam CreateRole 200 true", "ec2 CreateVpc 412 false", "sso Token 200 false",
		"ocm CreateCluster 400 false", "ocm GetOIDCThumbprint 400 false",
	})
}

func TestProcessesSharingAStoreLoseNoWrite(t *testing.T) {
	first := start(t, instant)
	var group sync.WaitGroup
	for i, c := range []*client{first, first.at(instant), first.at(instant)} {
		for j := range 10 {
			group.Go(func() { c.createRole(fmt.Sprintf("role-%d-%d", i, j), ec2Trust) })
		}
	}
	group.Wait()
	first.want([]int{first.count("role"), len(must(first.Requests()))}, []int{34, 30})
}

func TestAKilledServerKeepsAcknowledgedWritesAndIsNotFound(t *testing.T) {
	dir := t.TempDir()
	server := exec.CommandContext(t.Context(), os.Args[0])
	server.Env = append(os.Environ(), serveVariable+"="+dir)
	out := must(server.StdoutPipe())
	check(server.Start())
	url := strings.TrimSpace(must(bufio.NewReader(out).ReadString('\n')))
	if env := must(sandbox.Env(dir)); !slices.Contains(env, "AWS_ENDPOINT_URL="+url) || !slices.Contains(env, "OCM_URL="+url) {
		t.Errorf("%v does not point at %s", env, url)
	}

	c := connect(t, sandbox.Options{Dir: dir})
	if err := c.Serve(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "already being served") {
		t.Errorf("a second server got %v", err)
	}
	answered := 0
	for ; ; answered++ {
		if answered == 5 {
			go func() { check(server.Process.Kill()) }()
		}
		input := &iam.CreateRoleInput{RoleName: new(fmt.Sprint("role-", answered)), AssumeRolePolicyDocument: new(ec2Trust)}
		if _, err := c.iam.CreateRole(t.Context(), input); err != nil {
			break
		}
	}
	if server.Wait() == nil {
		t.Fatal("the server was not killed")
	}
	if _, err := sandbox.Env(dir); !errors.Is(err, sandbox.ErrNotServed) {
		t.Errorf("Env gave %v after the kill", err)
	}
	if made := len(must(c.at(instant).iam.ListRoles(t.Context(), nil)).Roles) - 2; made != answered && made != answered+1 {
		t.Errorf("%d roles exist after %d replies", made, answered)
	}
}

func TestServeEndsWithItsContext(t *testing.T) {
	c := start(t, instant)
	ctx, stop := context.WithCancel(t.Context())
	check(c.Serve(ctx, func(string) {
		must(sandbox.Env(c.dir))
		stop()
	}))
	if _, err := sandbox.Env(c.dir); !errors.Is(err, sandbox.ErrNotServed) {
		t.Errorf("Env gave %v after the server ended", err)
	}
}

// closedEarly behaves like a request body of the AWS SDK after the reply has begun.
type closedEarly struct{ io.ReadCloser }

func (closedEarly) WriteTo(io.Writer) (int64, error) { return 0, io.EOF }

func TestAReplyArrivesAlthoughTheSDKHasClosedTheRequestsBody(t *testing.T) {
	// The latency puts net/http's last read of the body before the reply.
	c := connect(t, sandbox.Options{Dir: t.TempDir(), Latency: 200 * time.Millisecond})
	request := must(http.NewRequestWithContext(t.Context(), http.MethodPost, sandbox.AWSEndpoint, strings.NewReader("Action=ListRoles")))
	request.Body = closedEarly{request.Body}
	response, err := c.http.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if body := must(io.ReadAll(response.Body)); len(body) == 0 {
		t.Error("the reply is empty")
	}
	check(response.Body.Close())
}

func TestTransportRefusesOtherHosts(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request got through") }))
	defer other.Close()
	response, err := start(t, instant).http.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, other.URL, nil)))
	if err == nil {
		check(response.Body.Close())
	}
	if err == nil || !strings.Contains(err.Error(), "not part of the sandbox") {
		t.Errorf("got %v", err)
	}
}

func TestTheSandboxAnswersUnderAnyHostNameAfterItsLatency(t *testing.T) {
	const latency = 30 * time.Millisecond
	c := connect(t, sandbox.Options{Dir: t.TempDir(), Latency: latency})
	server := httptest.NewServer(c.Sandbox)
	defer server.Close()
	c.config.BaseEndpoint, c.config.HTTPClient = &server.URL, server.Client()
	began := time.Now()
	c.want(must(sts.NewFromConfig(c.config).GetCallerIdentity(t.Context(), nil)).Account, "123456789012")
	if took := time.Since(began); took < latency {
		t.Errorf("the reply came after %v", took)
	}
}
