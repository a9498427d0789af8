package ocm

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// session is one request, signed in.
type session struct {
	*services
	flows.Request
	product  ocm.Product
	gateway  ocm.Access
	ocm      *ocm.Client
	aws      *aws.Client
	identity aws.Identity
	account  ocm.Account
	profiles *ingress.Profiles
	known    *flows.Secrets
}

func (p *Product) session(req flows.Request) (*session, error) {
	services, err := p.open()
	if err != nil {
		return nil, err
	}
	return services.session(req), nil
}

func (s *services) session(req flows.Request) *session {
	const advice = "log in to the cluster with oc, as a member of cluster-admins, and give that kubeconfig"
	none := func(context.Context, string) (kube.Config, error) {
		return kube.Config{}, kube.Ask(req.Typed.Offering().Service+" hands out no kubeconfig", advice)
	}
	gateway, client := s.ocmIn(req.Typed.Region)
	product := offering(req.Typed.Inherit(req.Before.Resolved))
	known, own := openSecrets(req), *s
	own.AWS = s.AWS.WithRedactor(known.Redactor)
	return &session{services: &own, Request: req, product: product, gateway: gateway, known: known, ocm: client.For(product).WithRedactor(known.Redactor),
		aws: own.AWS.In(req.Typed.Region, s.log), profiles: ingress.Open(req, s.Kube.WithRedactor(known.Redactor), none, advice, s.log)}
}

// caller starts to ask AWS who is calling. A cluster in Red Hat's account needs no AWS credentials.
func (s *session) caller(ctx context.Context) func() (aws.Identity, error) {
	if s.product == ocm.Dedicated {
		return func() (aws.Identity, error) { return aws.Identity{}, nil }
	}
	return provision.Later(ctx, s.aws.Identity)
}

func (s *session) signIn(identity func() (aws.Identity, error), account func() (ocm.Account, error)) flows.PreflightResult {
	awsCheck, ocmCheck := flows.Check{Name: "AWS sign-in"}, flows.Check{Name: "OCM sign-in"}
	var awsErr, ocmErr error
	s.identity, awsErr = identity()
	s.account, ocmErr = account()
	if want := s.Typed.AWS.AccountID; !awsCheck.Fail("sign in to AWS", awsErr) && want != "" && want != s.identity.Account {
		awsCheck.Problems.Add("aws.accountID", fmt.Sprintf("you are signed in to account %s, not %s", s.identity.Account, want),
			"sign in to that account, for instance with AWS_PROFILE")
	}
	if partition := s.identity.Partition; partition != "" && spec.GovCloud(s.Typed.Region) != (partition == "aws-us-gov") {
		awsCheck.Problems.Add("region", fmt.Sprintf("you are signed in to partition %s, which does not have %s", partition, s.Typed.Region),
			"choose a region of that partition, or sign in to the region's, for instance with AWS_PROFILE")
	}
	if !ocmCheck.Fail("sign in to OCM", ocmErr) && s.gateway.JumpAccount == "" && s.Typed.Offering().STS {
		ocmCheck.Problems.Add("", s.gateway.URL+" is not a gateway whose Red Hat account is known, so no role could trust it",
			"set OCM_URL to production, staging or integration")
	}
	found := flows.PreflightResult{Checks: []flows.Check{awsCheck, ocmCheck}, Known: s.known}
	endpoint := s.AWS.Endpoint()
	if s.product == ocm.Dedicated {
		found.Checks, endpoint = found.Checks[1:], ""
	}
	if len(awsCheck.Problems)+len(ocmCheck.Problems) == 0 {
		found.Caller = strings.TrimSpace(s.identity.Caller + " " + s.account.User)
		found.Target = state.Target{Region: s.Typed.Region, AWSAccount: s.identity.Account, AWSEndpoint: endpoint,
			OCMURL: s.gateway.URL, Organization: s.account.Organization}
		found.Kinds, found.Guard = s.kinds(), s.guard
	}
	return found
}

func (s *session) kinds() provision.Registry {
	return provision.Registry{provision.MainScope: slices.Concat(s.profiles.Kinds(),
		aws.Kinds(s.aws, s.providerKind(), s.vpcKind(), s.accessKeyKind()), ocm.Kinds(s.ocm, s.managedOIDCKind()))}
}

func (s *session) providerKind() aws.Provider {
	return aws.Provider{Client: s.aws, Thumbprint: s.ocm.Thumbprint}
}

func (s *session) vpcKind() aws.VPC { return aws.VPC{Client: s.aws, ClusterID: s.clusterID} }

func (s *session) managedOIDCKind() ocm.ManagedOIDC {
	return ocm.ManagedOIDC{Client: s.ocm, UsedBy: s.configUser,
		Exclusive: func(ctx context.Context) (func(), error) { return s.Home.Exclusive(ctx, "managed-oidc") }}
}
