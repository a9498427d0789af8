package sandbox_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/golang-jwt/jwt/v4"
	amv1 "github.com/openshift-online/ocm-sdk-go/accountsmgmt/v1"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

func TestTheAPIRequiresAnUnexpiredAccessToken(t *testing.T) {
	c := start(t, instant)
	if _, _, err := c.signIn("stale").Tokens(); err == nil || !strings.Contains(err.Error(), "invalid_grant") {
		t.Errorf("another offline token got %v", err)
	}
	access, _, err := c.ocm.Tokens()
	check(err)
	var claims jwt.RegisteredClaims
	_, _, err = jwt.NewParser().ParseUnverified(access, &claims)
	check(err)
	c.want(claims.ExpiresAt.Sub(claims.IssuedAt.Time), 15*time.Minute)
	claims.ExpiresAt = jwt.NewNumericDate(time.Now().Add(-time.Second))
	expired := must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte("sandbox")))

	for token, status := range map[string]int{access: 200, expired: 401, sandbox.OCMToken: 401, "": 401} {
		request, reply := httptest.NewRequestWithContext(t.Context(), http.MethodGet, cm+"/clusters", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		c.ServeHTTP(reply, request)
		c.want(reply.Code, status)
	}
}

func (c *client) organization() *amv1.OrganizationClient {
	am := c.ocm.AccountsMgmt().V1()
	return am.Organizations().Organization(must(am.CurrentAccount().Get().Send()).Body().Organization().ID())
}

func TestTheOrganizationHasBillingAndOneRolePerAccount(t *testing.T) {
	c := start(t, instant)
	org := c.organization()
	costs := must(org.QuotaCost().List().Parameter("fetchCloudAccounts", true).Search("quota_id='cluster|byoc|moa|marketplace'").Send())
	c.want(costs.Items().Get(0).CloudAccounts()[0].CloudAccountID(), "123456789012")

	link := org.Labels().Label("sts_ocm_role")
	linked := must(link.Get().Send()).Body().Value()
	label := func(value string) *amv1.Label { return must(amv1.NewLabel().Key("sts_ocm_role").Value(value).Build()) }
	c.wantRefusal(errOf(org.Labels().Add().Body(label(linked+","+rolePrefix+"second")).Send()), 400, "Only one role")
	both := linked + ",arn:aws:iam::999999999999:role/theirs"
	c.want(must(link.Update().Body(label(both)).Send()).Body().Value(), both)
	must(link.Delete().Send())
	c.wantRefusal(errOf(link.Get().Send()), 404, "not found")
	must(org.Labels().Add().Body(label(linked)).Send())
}

func TestCatalogsAreSearchedAndPaged(t *testing.T) {
	c := start(t, instant)
	var usable []string
	for page := 1; page <= 3; page++ {
		reply := must(c.cm.Versions().List().Page(page).Size(2).Order("raw_id desc").Search(
			"enabled = 'true' AND rosa_enabled = 'true' and hosted_control_plane_enabled = 'true' AND channel_group = 'stable' AND " +
				"raw_id LIKE '4.2%'").Send())
		c.want(reply.Total(), 3)
		for _, v := range reply.Items().Slice() {
			usable = append(usable, v.RawID())
		}
	}
	c.want(usable, []string{"4.20.9", "4.20.2", "4.20.10"})
	c.wantRefusal(errOf(c.cm.Versions().List().Search("colour = 'red'").Send()), 400, "colour")

	regions := c.cm.CloudProviders().CloudProvider("aws").Regions()
	c.want(must(regions.List().Parameter("search", "supports_hypershift = 'false'").Send()).Items().Get(0).ID(), "us-west-1")
	c.want(must(c.cm.MachineTypes().List().Search("cloud_provider.id = 'aws' AND id = 'm5.2xlarge'").Send()).Items().Get(0).CPU().Value(),
		8)
	c.want(must(c.cm.Flavours().Flavour("osd-4").Get().Send()).Body().Network().PodCIDR(), "10.128.0.0/14")
	c.want(must(c.cm.AWSInquiries().STSPolicies().List().Search("policy_type = 'OCMRole'").Send()).Total(), 5)
}

func TestAPageHasAtMost100Items(t *testing.T) {
	c := start(t, instant)
	for range 101 {
		c.createManagedConfig()
	}
	for _, size := range []int{500, -1} {
		reply := must(c.cm.OidcConfigs().List().Size(size).Send())
		c.want([]int{reply.Size(), reply.Items().Len(), reply.Total()}, []int{100, 100, 101})
	}
}

func TestAnUnmanagedConfigNeedsAWorkingIssuer(t *testing.T) {
	c, ctx := start(t, instant), t.Context()
	const bucket, issuer = "oidc-test", "https://oidc-test.s3.us-east-2.amazonaws.com"
	key := must(rsa.GenerateKey(rand.Reader, 1024))
	secret := func(name string, tags ...types.Tag) string {
		text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
		return *must(c.secrets.CreateSecret(ctx,
			&secretsmanager.CreateSecretInput{Name: &name, SecretString: new(string(text)), Tags: tags})).ARN
	}
	put := func(name, body string) {
		must(c.s3.PutObject(ctx, &s3.PutObjectInput{Bucket: new(bucket), Key: &name, Body: strings.NewReader(body)}))
	}
	putKey := func(key *rsa.PublicKey) {
		id, encode := sha256.Sum256(must(x509.MarshalPKIXPublicKey(key))), base64.RawURLEncoding.EncodeToString
		put("keys.json", fmt.Sprintf(`{"keys": [{"kty": "RSA", "alg": "RS256", "use": "sig", "e": "AQAB", "kid": %q, "n": %q}]}`,
			encode(id[:]), encode(key.N.Bytes())))
	}
	arn := secret("untagged")
	register := func() error {
		config := cmv1.NewOidcConfig().Managed(false).IssuerUrl(issuer).SecretArn(arn).InstallerRoleArn(rolePrefix + "installer")
		return errOf(c.cm.OidcConfigs().Add().Body(must(config.Build())).Send())
	}

	c.wantRefusal(register(), 400, "Failed to assume role")
	c.createAccountRoles()
	c.wantRefusal(register(), 400, "red-hat-managed")
	arn = secret("tagged", types.Tag{Key: new("red-hat-managed"), Value: new("true")})
	check(c.createBucket(bucket))
	put(".well-known/openid-configuration", `{"issuer": "`+issuer+`", "jwks_uri": "`+issuer+`/keys.json",
		"response_types_supported": ["id_token"],
		"subject_types_supported": ["public"], "id_token_signing_alg_values_supported": ["RS256"]}`)
	putKey(&must(rsa.GenerateKey(rand.Reader, 1024)).PublicKey)
	c.wantRefusal(register(), 400, "isn't public")
	c.allowPublicPolicy(bucket)
	check(c.putPublicPolicy(bucket))
	c.wantRefusal(register(), 400, "matches the private key")
	putKey(&key.PublicKey)
	check(register())
	c.wantRefusal(register(), 400, "duplicated Issuer URL")
}
