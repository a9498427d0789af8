// Package rosa turns a ROSA HCP spec into preflight checks and a graph of AWS and OCM
// resources. It imports no UI.
package rosa

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/ingress"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/kube"
	"github.com/shiftwiz/shiftwiz/provision/ocm"
	"github.com/shiftwiz/shiftwiz/state"
)

// Clouds is where the two services are, and how to sign in to them.
type Clouds struct {
	AWS aws.Access
	OCM ocm.Access
	// Kube reaches the clusters themselves.
	Kube kube.Access
}

// Product is ROSA HCP. It implements flows.Product.
type Product struct {
	clouds func() (Clouds, error)
	log    *slog.Logger

	mu     sync.Mutex
	opened *services
}

type services struct {
	Clouds
	ocm *ocm.Client
	log *slog.Logger
}

// New makes the product. It calls clouds on first need, so that reading a journal touches no
// credentials, and again only after the wizard has failed to sign in.
func New(clouds func() (Clouds, error), log *slog.Logger) *Product {
	return &Product{clouds: clouds, log: log}
}

func (p *Product) open() (*services, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.opened != nil {
		return p.opened, nil
	}
	c, err := p.clouds()
	if err == nil {
		p.opened = &services{Clouds: c, ocm: c.OCM.Connect(p.log), log: p.log}
	}
	return p.opened, err
}

// forget lets a login that the user makes from now on count.
func (p *Product) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.opened = nil
}

// session is one request, signed in.
type session struct {
	*services
	flows.Request
	aws      *aws.Client
	identity aws.Identity
	account  ocm.Account
	profiles *ingress.Profiles
}

func (p *Product) session(req flows.Request) (*session, error) {
	services, err := p.open()
	if err != nil {
		return nil, err
	}
	return services.session(req), nil
}

func (s *services) session(req flows.Request) *session {
	const advice = "log in to the cluster with oc, as an administrator, and give that kubeconfig"
	none := func(context.Context, string) (kube.Config, error) {
		return kube.Config{}, kube.Ask("ROSA hands out no kubeconfig", advice)
	}
	return &session{services: s, Request: req, aws: s.AWS.In(req.Typed.Region, s.log), profiles: ingress.Open(req, s.Kube, none, advice, s.log)}
}

func (s *session) signIn(identity func() (aws.Identity, error), account func() (ocm.Account, error)) flows.Findings {
	awsCheck, ocmCheck := flows.Check{Name: "AWS sign-in"}, flows.Check{Name: "OCM sign-in"}
	var awsErr, ocmErr error
	s.identity, awsErr = identity()
	s.account, ocmErr = account()
	if want := s.Typed.AWS.AccountID; !awsCheck.Fail("sign in to AWS", awsErr) && want != "" && want != s.identity.Account {
		awsCheck.Problems.Add("aws.accountID", fmt.Sprintf("you are signed in to account %s, not %s", s.identity.Account, want),
			"sign in to that account, for instance with AWS_PROFILE")
	}
	if !ocmCheck.Fail("sign in to OCM", ocmErr) && s.OCM.JumpAccount == "" {
		ocmCheck.Problems.Add("", s.OCM.URL+" is not a gateway whose Red Hat account is known, so no role could trust it",
			"set OCM_URL to production, staging or integration")
	}
	found := flows.Findings{Checks: []flows.Check{awsCheck, ocmCheck}}
	if len(awsCheck.Problems)+len(ocmCheck.Problems) == 0 {
		found.Caller = s.identity.Caller + " " + s.account.User
		found.Target = state.Target{Region: s.Typed.Region, AWSAccount: s.identity.Account, AWSEndpoint: s.AWS.Endpoint(),
			OCMURL: s.OCM.URL, Organization: s.account.Organization}
		found.Kinds, found.Guard = s.kinds(), s.guard
	}
	return found
}

// kinds are all that a journal of this product may hold. None may ever be taken out.
func (s *session) kinds() []provision.Driver {
	a, o := s.aws, s.ocm
	return append(s.profiles.Kinds(),
		provision.Drive(aws.Role{Client: a}), provision.Drive(aws.Attachment{Client: a}),
		provision.Drive(aws.Policy{Client: a}), provision.Drive(aws.ServiceRole{Client: a}),
		provision.Drive(s.providerKind()), provision.Drive(aws.SigningKey{Client: a}),
		provision.Drive(aws.Bucket{Client: a}), provision.Drive(aws.BucketTags{Client: a}),
		provision.Drive(aws.BucketAccess{Client: a}), provision.Drive(aws.BucketPolicy{Client: a}),
		provision.Drive(aws.IssuerFile{Client: a}),
		provision.Drive(s.vpcKind()), provision.Drive(aws.VPCHostnames{Client: a}),
		provision.Drive(aws.Subnet{Client: a}), provision.Drive(aws.ExistingSubnet{}),
		provision.Drive(aws.Gateway{Client: a}), provision.Drive(aws.GatewayAttachment{Client: a}),
		provision.Drive(aws.Address{Client: a}), provision.Drive(aws.NAT{Client: a}),
		provision.Drive(aws.RouteTable{Client: a}), provision.Drive(aws.Route{Client: a}),
		provision.Drive(aws.Association{Client: a}), provision.Drive(aws.S3Endpoint{Client: a}),
		provision.Drive(ocm.RoleLink{Client: o}), provision.Drive(s.managedOIDCKind()),
		provision.Drive(ocm.UnmanagedOIDC{Client: o}), provision.Drive(ocm.ExistingOIDC{Client: o}),
		provision.Drive(ocm.Cluster{Client: o}), provision.Drive(ocm.Protection{Client: o}), provision.Drive(ocm.Ingress{Client: o}),
		provision.Drive(ocm.DefaultPool{Client: o}), provision.Drive(ocm.NodePool{Client: o}),
	)
}

func (s *session) providerKind() aws.Provider {
	return aws.Provider{Client: s.aws, Thumbprint: s.ocm.Thumbprint}
}

func (s *session) vpcKind() aws.VPC { return aws.VPC{Client: s.aws, ClusterID: s.clusterID} }

func (s *session) managedOIDCKind() ocm.ManagedOIDC {
	return ocm.ManagedOIDC{Client: s.ocm, Adopt: s.Adopt, UsedBy: s.configUser,
		Exclusive: func(ctx context.Context) (func(), error) { return s.Home.Exclusive(ctx, "managed-oidc") }}
}
