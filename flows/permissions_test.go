package flows

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/shiftwiz/shiftwiz/provision"
)

func TestASlowSimulationHidesNoDenialThatIsKnown(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		slow, denied := provision.Permission{Action: "iam:TagRole"}, provision.Permission{Action: "iam:CreateRole", Resource: "role/a"}
		s := NewSimulation(t.Context(), func(ctx context.Context, asked []provision.Permission) ([]*provision.Denial, error) {
			if asked[0].Action == slow.Action {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return []*provision.Denial{{Permission: asked[0]}}, nil
		})
		defer s.stop()
		s.Start([]provision.Permission{denied})
		p := &Preview{}
		s.warn(p, []provision.Permission{slow, denied})
		if len(p.Checks) != 1 || !strings.Contains(p.Checks[0].Warning, "you seem to lack iam:CreateRole on role/a") {
			t.Errorf("the checks are %+v", p.Checks)
		}
	})
}

func TestADeniedActionIsNamedWithAResourceOfItsOwnService(t *testing.T) {
	t.Parallel()
	denial := func(action, resource string) provision.Denial {
		return provision.Denial{Permission: provision.Permission{Action: action, Resource: resource}}
	}
	got := describeActions([]provision.Denial{
		denial("iam:TagRole", "role/a"), denial("ec2:CreateVpc", "vpc/*"), denial("iam:CreateRole", "role/b")})
	if want := "ec2:CreateVpc on vpc/*, and iam:CreateRole, iam:TagRole on role/a and 1 other resource"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
