package ocm_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

func TestRootAndFederatedUsersAreNotSimulated(t *testing.T) {
	t.Parallel()
	for caller, want := range map[string]string{
		"iam::123456789012:root": "",
		"sts::123456789012:federated-user/ann": "could not check your permissions: IAM can simulate only a user or a role, " +
			"and you are arn:aws:sts::123456789012:federated-user/ann",
	} {
		w := newWorld(t)
		w.Inject(func(c flowtest.Call, send func() *http.Response) (*http.Response, error) {
			if strings.HasPrefix(c.Name, "Simulate") {
				t.Errorf("%s was simulated", caller)
			}
			return flowtest.On("GetCallerIdentity", flowtest.Rewrite("iam::123456789012:user/sandbox", caller))(c, send)
		})
		p := w.Plan(cluster("c", ""))
		if last := p.Checks[len(p.Checks)-1]; p.Rejection() != nil || last.Warning != want {
			t.Errorf("the checks of %s are %+v", caller, p.Checks)
		}
	}
}
