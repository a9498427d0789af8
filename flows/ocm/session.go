package ocm

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/ocm/feature"
	"github.com/shiftwiz/shiftwiz/flows/ocm/infra"
	"github.com/shiftwiz/shiftwiz/flows/ocm/internal/base"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// services contains the clients that all requests share.
type services struct {
	Clouds
	commercial, gov func() *ocm.Client
	log             *slog.Logger
	// vaults has an *aws.Client for each region that a secret has been read from.
	vaults sync.Map
}

// ocmIn returns the OCM that serves a region.
func (s *services) ocmIn(region string) (ocm.Access, *ocm.Client) {
	if spec.GovCloud(region) && s.GovOCM.URL != "" {
		return s.GovOCM, s.gov()
	}
	return s.OCM, s.commercial()
}

// session is a request that has its clients, but has not signed in yet.
type session struct {
	base.Env
	// product is ocm.Dedicated for a cluster in Red Hat's AWS account, which needs no AWS credentials.
	product ocm.Product
	access  aws.Access
	log     *slog.Logger
}

func (s *services) session(req flows.Request) session {
	const advice = "log in to the cluster with oc, as a member of cluster-admins, and use that kubeconfig"
	noKubeconfig := func(context.Context, string) (kube.Config, error) {
		return kube.Config{}, kube.NeedKubeconfig(req.Typed.Offering().Service+" does not issue a kubeconfig", advice)
	}
	gateway, client := s.ocmIn(req.Typed.Region)
	product, known := base.Product(req.Typed.Inherit(req.Before.Resolved)), feature.KnownSecrets(req)
	access, cluster := s.AWS.WithRedactor(known.Redactor), base.StoredCluster(req.Run, req.Typed.Name)
	return session{product: product, access: access, log: s.log, Env: base.Env{
		Request: req, Gateway: gateway, Known: known, Cluster: cluster,
		AWS:         access.In(req.Typed.Region, s.log),
		OCM:         client.For(product).WithRedactor(known.Redactor),
		Profiles:    ingress.Open(req, s.Kube.WithRedactor(known.Redactor), noKubeconfig, advice, s.log),
		Established: cluster.Node.Live() && cluster.Node.Handle != nil || req.Run.Ended(state.PhaseReady),
	}}
}

func (s session) awsIn(region string) *aws.Client { return s.access.In(region, s.log) }

// startIdentity starts to ask AWS who the caller is.
func (s session) startIdentity(ctx context.Context) func() (aws.Identity, error) {
	if s.product == ocm.Dedicated {
		return func() (aws.Identity, error) { return aws.Identity{}, nil }
	}
	return provision.Later(ctx, s.AWS.Identity)
}

// signIn has succeeded if the result has a Caller.
func (s session) signIn(ctx context.Context) (base.Env, flows.PreflightResult) {
	return s.finishSignIn(s.startIdentity(ctx), provision.Later(ctx, s.OCM.Account))
}

func (s session) finishSignIn(identity func() (aws.Identity, error), account func() (ocm.Account, error)) (
	base.Env, flows.PreflightResult,
) {
	awsCheck, ocmCheck := flows.Check{Name: "AWS sign-in"}, flows.Check{Name: "OCM sign-in"}
	var awsErr, ocmErr error
	s.Identity, awsErr = identity()
	s.Account, ocmErr = account()
	if want := s.Typed.AWS.AccountID; !awsCheck.Fail("sign in to AWS", awsErr) && want != "" && want != s.Identity.Account {
		awsCheck.Problems.Add("aws.accountID", fmt.Sprintf("you are signed in to account %s, not %s", s.Identity.Account, want),
			"sign in to account "+want+", for example by setting AWS_PROFILE")
	}
	if partition := s.Identity.Partition; partition != "" && spec.GovCloud(s.Typed.Region) != (partition == "aws-us-gov") {
		awsCheck.Problems.Add("region", fmt.Sprintf("you are signed in to partition %s, which does not have %s", partition, s.Typed.Region),
			"choose a region in that partition, or sign in to the other partition, for example by setting AWS_PROFILE")
	}
	if !ocmCheck.Fail("sign in to OCM", ocmErr) && s.Gateway.JumpAccount == "" && s.Typed.Offering().STS {
		ocmCheck.Problems.Add("", "shiftwiz does not know which Red Hat AWS account the roles must trust for "+s.Gateway.URL,
			"set OCM_URL to production, staging or integration")
	}
	found := flows.PreflightResult{Checks: []flows.Check{awsCheck, ocmCheck}, Known: s.Known}
	endpoint := s.access.Endpoint()
	if s.product == ocm.Dedicated {
		found.Checks, endpoint = found.Checks[1:], ""
	}
	if len(awsCheck.Problems)+len(ocmCheck.Problems) == 0 {
		found.Caller = strings.TrimSpace(s.Identity.Caller + " " + s.Account.User)
		found.Target = state.Target{Region: s.Typed.Region, AWSAccount: s.Identity.Account, AWSEndpoint: endpoint,
			OCMURL: s.Gateway.URL, Organization: s.Account.Organization}
		kinds := slices.Concat(s.Profiles.Kinds(), infra.AWSKinds(s.Env), infra.OCMKinds(s.Env))
		found.Kinds = provision.Registry{provision.MainScope: kinds}
		found.Guard = infra.Guard(s.Env)
	}
	return s.Env, found
}
