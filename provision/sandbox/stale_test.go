package sandbox_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

const longestLag = 10 * time.Minute

// simulated runs a test on a fake clock that advances whenever every goroutine is blocked.
func simulated(t *testing.T, speed sandbox.Speed, test func(*client)) {
	synctest.Test(t, func(t *testing.T) {
		// The sandbox's certificates are not yet valid at the fake clock's start time.
		time.Sleep(time.Until(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)))
		options := sandbox.Options{Dir: t.TempDir(), Speed: speed}
		test(over(t, options, must(sandbox.Open(options)).InMemory()))
	})
}

func (c *client) lag(f sandbox.Fault, by time.Duration) {
	f.Kinds, f.Seconds = []string{"stale"}, by.Seconds()
	check(c.AddFault(f))
}

// keepHistory adds a rule that no read matches.
func (c *client) keepHistory() { c.lag(sandbox.Fault{Action: "DeleteCluster"}, time.Second) }

// creations each create a resource in one service, and return a function that reads it.
var creations = map[string]func(*client) (found func() bool){
	"iam": func(c *client) func() bool {
		must(c.iam.CreateUser(c.Context(), &iam.CreateUserInput{UserName: new("new")}))
		return func() bool { return errOf(c.iam.GetUser(c.Context(), &iam.GetUserInput{UserName: new("new")})) == nil }
	},
	"ec2": func(c *client) func() bool {
		id := *must(c.ec2.CreateVpc(c.Context(), &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc.VpcId
		return func() bool {
			return errOf(c.ec2.DescribeVpcs(c.Context(), &ec2.DescribeVpcsInput{VpcIds: []string{id}})) == nil
		}
	},
	"s3": func(c *client) func() bool {
		check(c.createBucket("new"))
		return func() bool {
			return errOf(c.s3.HeadBucket(c.Context(), &s3.HeadBucketInput{Bucket: new("new")})) == nil
		}
	},
	"secretsmanager": func(c *client) func() bool {
		must(c.secrets.CreateSecret(c.Context(), &secretsmanager.CreateSecretInput{Name: new("new"), SecretString: new("text")}))
		return func() bool {
			return errOf(c.secrets.DescribeSecret(c.Context(), &secretsmanager.DescribeSecretInput{SecretId: new("new")})) == nil
		}
	},
	"kms": func(c *client) func() bool {
		arn := c.createKey()
		return func() bool { return errOf(c.kms.DescribeKey(c.Context(), &kms.DescribeKeyInput{KeyId: &arn})) == nil }
	},
	"ocm": func(c *client) func() bool {
		path := cm + "/oidc_configs/" + c.createManagedConfig().ID()
		return func() bool { return errOf(c.send(c.ocm.Get(), path, "")) == nil }
	},
	"arm": func(c *client) func() bool {
		c.azure().arm("PUT", subscription+"/resourceGroups/new", `{"location": "eastus"}`)
		return func() bool {
			return c.azure().arm("GET", subscription+"/resourceGroups/new", "").status == http.StatusOK
		}
	},
	"graph": func(c *client) func() bool {
		id := c.azure().graph("POST", "/applications", `{"displayName": "new"}`).at("id")
		return func() bool { return c.azure().graph("GET", "/applications/"+id, "").status == http.StatusOK }
	},
	"kube": func(c *client) func() bool {
		c.createCluster(c.prepare(), "{}")
		time.Sleep(time.Second)
		a := c.inside()
		check(a.apply("test", false, ""))
		return func() bool {
			// The cluster is newer than the lag, and must still accept its own token.
			must(a.controllers.Get(c.Context(), "default", metav1.GetOptions{}))
			return errOf(a.controllers.Get(c.Context(), "extra", metav1.GetOptions{})) == nil
		}
	},
}

func TestEveryServiceCanLagByTenMinutes(t *testing.T) {
	for service, create := range creations {
		t.Run(service, func(t *testing.T) {
			simulated(t, instant, func(c *client) {
				c.keepHistory()
				found := create(c)
				seen := []bool{found()}
				// A write prunes the history. So far, only the short rule has required any history.
				time.Sleep(longestLag / 2)
				c.createKey()
				c.lag(sandbox.Fault{Service: service}, longestLag)
				time.Sleep(longestLag/2 - time.Second)
				seen = append(seen, found())
				time.Sleep(time.Second)
				c.want(append(seen, found()), []bool{true, false, true})
			})
		})
	}
}

func TestANewObjectCanBeMissingAfterAGoodRead(t *testing.T) {
	simulated(t, instant, func(c *client) {
		c.lag(sandbox.Fault{Action: "GetResourceGroup", Rate: 0.5, Seed: 1}, longestLag)
		found, seen, lost := creations["arm"](c), false, false
		for range 10 {
			now := found()
			seen, lost = seen || now, lost || seen && !now
		}
		c.want(lost, true)
	})
}

func TestAStaleReadShowsAnInstallAndAnUninstallInAnEarlierState(t *testing.T) {
	simulated(t, 1, func(c *client) {
		config := c.prepare()
		time.Sleep(time.Minute)
		c.lag(sandbox.Fault{Action: "GetClusterStatus"}, longestLag)
		id := c.createCluster(config, "{}")
		stateAfter := func(wait time.Duration) string {
			time.Sleep(wait)
			reply, err := c.send(c.ocm.Get(), cm+"/clusters/"+id+"/status", "")
			if err != nil {
				c.wantRefusal(err, http.StatusNotFound, "not found")
			}
			return answer{body: reply}.at("state")
		}
		c.want([]string{stateAfter(0), stateAfter(19 * time.Minute), stateAfter(time.Minute)}, []string{"", "installing", "ready"})
		must(c.send(c.ocm.Delete(), cm+"/clusters/"+id, ""))
		c.want([]string{stateAfter(9 * time.Minute), stateAfter(10 * time.Minute), stateAfter(time.Minute)},
			[]string{"ready", "uninstalling", ""})
	})
}

func TestAStaleReadShowsAnAzureOperationInAnEarlierState(t *testing.T) {
	simulated(t, 1, func(c *client) {
		z := c.azure()
		c.lag(sandbox.Fault{Service: "arm"}, longestLag)
		begun := z.arm("PUT", inNetwork+"/routeTables/new", `{"location": "eastus"}`)
		endingAfter := func(wait time.Duration) string {
			time.Sleep(wait)
			return z.ending(begun)
		}
		c.want([]string{endingAfter(0), endingAfter(longestLag + time.Second), endingAfter(4 * time.Second)},
			[]string{"NotFound", "InProgress", "Succeeded"})
	})
}

func TestAStaleReadChecksAnAccessKeyAgainstTheCurrentState(t *testing.T) {
	simulated(t, instant, func(c *client) {
		c.lag(sandbox.Fault{}, longestLag)
		key := must(c.iam.CreateAccessKey(c.Context(), &iam.CreateAccessKeyInput{UserName: new("osdCcsAdmin")})).AccessKey
		holder := sts.NewFromConfig(c.config, func(o *sts.Options) {
			o.Credentials = credentials.NewStaticCredentialsProvider(*key.AccessKeyId, *key.SecretAccessKey, "")
		})
		c.want(must(holder.GetCallerIdentity(c.Context(), nil)).Arn, "arn:aws:iam::123456789012:user/osdCcsAdmin")
		time.Sleep(longestLag)
		must(c.iam.DeleteAccessKey(c.Context(), &iam.DeleteAccessKeyInput{UserName: key.UserName, AccessKeyId: key.AccessKeyId}))
		c.wantCode(errOf(holder.GetCallerIdentity(c.Context(), nil)), "InvalidClientTokenId")
	})
}

func TestTheHistoryGrowsOnlyWithRecentChanges(t *testing.T) {
	simulated(t, 1, func(c *client) {
		c.lag(sandbox.Fault{}, longestLag)
		for range 30 {
			c.createKey()
			time.Sleep(time.Minute)
			must(c.iam.ListRoles(c.Context(), nil))
		}
		c.want(len(must(os.ReadDir(filepath.Join(c.dir, "faults", "history")))), 11)
	})
}
