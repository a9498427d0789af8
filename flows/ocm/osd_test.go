package ocm_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/state"
)

const ccs = "aws: {ccs: true}" + inPreparedVPC

func (w *world) foreignKey() string {
	return *flowtest.Must(w.iam().CreateAccessKey(w.Context(),
		&iam.CreateAccessKeyInput{UserName: new("osdCcsAdmin")})).AccessKey.AccessKeyId
}

func (w *world) dropKey(id string) {
	flowtest.Must(w.iam().DeleteAccessKey(w.Context(), &iam.DeleteAccessKeyInput{UserName: new("osdCcsAdmin"), AccessKeyId: &id}))
}

func (w *world) keyIDs() (ids []string) {
	for _, key := range w.Resources("access-key") {
		ids = append(ids, key.ID)
	}
	return ids
}

func TestOSDInRedHatsAccountNeverCallsAWS(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := osd("c", "fips: true\nnetwork: {multiAZ: true}\npools: [{name: a}, {name: b, machineType: r5.xlarge}]")
	id := w.Ready(s).Outputs.ClusterID
	w.Mentions(w.ocm(http.MethodGet, "/clusters/"+id, ""), `"multi_az":true`, `"compute":9`)
	w.Plans(osd("c", "pools: [{name: a}, {name: b}]"))
	w.Clean("c")
	for _, r := range flowtest.Must(w.box.Requests()) {
		if !slices.Contains([]string{"ocm", "sso"}, r.Service) {
			t.Fatalf("it called %+v", r)
		}
	}
}

func TestPreflightOfOSD(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Refused(osd("c", "region: sa-east-1"), "OSD is not offered in sa-east-1 without aws.ccs")
	w.Refused(osd("c", "pools: [{name: a, machineType: m6i.xlarge}]"), "OSD does not offer m6i.xlarge without aws.ccs")
	flowtest.Must(0, w.box.SetOSDQuota(1))
	w.Refused(osd("c", "pools: [{name: a, machineType: m5.2xlarge, minReplicas: 4, maxReplicas: 200}]"),
		"quota for 125 workers of m5.2xlarge beyond the 4 that the cluster includes, and the pools can reach 196")
	w.Ready(osd("c", ""))
	w.Refused(osd("d", ""), "no quota left for an OSD cluster of m5.xlarge in 1 zone(s) of Red Hat's AWS account")
	w.Mentions(w.Plan(osd("c", ccs)).Problems().Error(), "aws.ccs: c was created with awsAccount")
	w.Ready(osd("d", ccs))
	w.Refused(osd("e", ccs), "of your own AWS account")
}

func TestTheCCSUserIsCreatedOnceAndKept(t *testing.T) {
	t.Parallel()
	w := openWorld(t, true)
	flowtest.Must(0, w.box.SetOSDQuota(1))
	var secret string
	w.Inject(flowtest.On("POST /clusters", func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
		secret = flowtest.Field(compact(c.Body), "secret_access_key")
		return send(), nil
	}))
	w.Ready(osd("c", "aws: {ccs: true}"))
	if left := w.Home.SecretNames("c"); !slices.Equal(left, []string{"fingerprints"}) || len(secret) < 20 {
		t.Errorf("the secret has %d characters, and a ready run still has %v", len(secret), left)
	}
	w.lacks(w.journal("c"), secret)
	w.Mentions(fmt.Sprint(w.Expect(w.Destroy("c"), state.PhaseDestroyed).Steps),
		"user/osdCcsAdmin Account set-up kept it serves the whole account")
	if len(w.Resources("user")) != 1 || len(w.keyIDs()) > 0 {
		t.Errorf("left: %s", w.Counts())
	}
}

func TestBothKeySlotsTaken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first, second := w.foreignKey(), w.foreignKey()
	w.Before = w.Inventory()
	w.Expect(w.Apply(osd("c", ccs)), state.PhaseWaiting, first, second, "aws iam delete-access-key --user-name osdCcsAdmin",
		"shiftwiz resume c")
	w.Clean("c")
	w.Expect(w.Apply(osd("c", ccs)), state.PhaseWaiting)
	w.dropKey(second)
	w.Expect(w.Resume("c"), state.PhaseReady)
	w.Plans(osd("c", ccs))
	w.Expect(w.Destroy("c"), state.PhaseDestroyed)
	if left := w.keyIDs(); !slices.Equal(left, []string{first}) {
		t.Errorf("the keys are %v, want only %s", left, first)
	}
}

func TestAKeyWhoseReplyWasLost(t *testing.T) {
	t.Parallel()
	lost := func(t *testing.T, applied bool) *world {
		t.Parallel()
		w := newWorld(t)
		w.Inject(w.Once("CreateAccessKey", w.Die(applied)))
		w.Expect(w.Apply(osd("c", ccs)), state.PhaseInterrupted)
		return w
	}
	t.Run("is replaced once the user has named it, and an older key stays", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		older := w.foreignKey()
		w.Before = w.Inventory()
		w.Inject(w.Once("CreateAccessKey", w.Die(true)))
		w.Expect(w.Apply(osd("c", ccs)), state.PhaseInterrupted)
		w.Mentions(w.journal("c"), `"before":["`+older+`"]`)
		useless := flowtest.Without(w.keyIDs(), []string{older})
		w.lacks(w.Expect(w.Apply(osd("c", ccs)), state.PhaseWaiting, useless[0], "--adopt").Next.Reason, older)
		w.Adopt = useless[0]
		w.Ready(osd("c", ccs))
		w.lacks(fmt.Sprint(w.keyIDs()), useless[0])
		w.Clean("c")
	})
	t.Run("is not mistaken for the key of someone's cluster", func(t *testing.T) {
		w := lost(t, false)
		w.Elsewhere(w.newHome(), func() { w.Ready(osd("other", ccs)) })
		w.Before = w.Inventory()
		w.Expect(w.Resume("c"), state.PhaseReady)
		w.Clean("c")
	})
	t.Run("is asked about by a destroy too", func(t *testing.T) {
		w := lost(t, false)
		theirs := w.foreignKey()
		w.Expect(w.Destroy("c"), state.PhaseWaiting, theirs, "--adopt none")
		w.Adopt = "none"
		w.Expect(w.Resume("c"), state.PhaseDestroyed)
		w.Mentions(fmt.Sprint(w.keyIDs()), theirs)
	})
	t.Run("is asked about if there are two", func(t *testing.T) {
		w := lost(t, true)
		ours := w.keyIDs()[0]
		theirs := w.foreignKey()
		w.Expect(w.Resume("c"), state.PhaseWaiting, ours, theirs, "--adopt none")
		w.Adopt = ours
		w.Expect(w.Resume("c"), state.PhaseReady)
		w.Adopt = ""
		w.Expect(w.Destroy("c"), state.PhaseDestroyed)
		if left := w.keyIDs(); !slices.Equal(left, []string{theirs}) {
			t.Errorf("the keys are %v, want only %s", left, theirs)
		}
	})
}

func TestAKeySurvivesAnInterruptionBeforeTheClusterIsCreated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(w.Once("POST /clusters", w.Die(false)))
	w.Expect(w.Apply(osd("c", ccs)), state.PhaseInterrupted)
	made := w.keyIDs()
	w.Products[spec.CloudAWS] = product(w.clouds())
	w.Expect(w.Resume("c"), state.PhaseReady)
	if now := w.keyIDs(); len(now) != 1 || !slices.Equal(now, made) {
		t.Errorf("the keys were %v, and are %v", made, now)
	}
}

func TestAKeyThatItsOwnerRotatedIsNotRecreated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(osd("c", ccs))
	w.dropKey(w.keyIDs()[0])
	w.Plans(osd("c", ccs))
}

func TestANewKeyMayTakeTimeToReachOCM(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Inject(w.Once("POST /clusters", ocmError(http.StatusBadRequest, "The provided AWS credentials are not valid: InvalidClientTokenId")))
	w.Ready(osd("c", ccs))
}

func TestAServiceAccountSignsInAndTokensRenew(t *testing.T) {
	t.Parallel()
	for grant, serviceAccount := range map[string]bool{"refresh_token": false, "client_credentials": true} {
		w := newWorld(t)
		// The SDK renews a token that has less than a minute left, which these always have.
		flowtest.Must(0, w.box.SetTokenLife(59*time.Second))
		clouds := w.clouds()
		if serviceAccount {
			clouds.OCM.Tokens, clouds.OCM.ClientID, clouds.OCM.ClientSecret = nil, sandbox.OCMClientID, sandbox.OCMClientSecret
		}
		w.Runner = w.NewHome(product(clouds), nil)
		p := w.Plan(osd("c", ""))
		renewals := w.sent("POST /auth")
		w.Expect(w.Operate(p), state.PhaseReady)
		w.Mentions(renewals(), "grant_type="+grant)
		w.lacks(renewals(), sandbox.OCMClientSecret)
	}
}
