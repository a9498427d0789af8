package rosa

import (
	"context"
	"fmt"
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
		return kube.Config{}, kube.Ask(service(req.Typed)+" hands out no kubeconfig", advice)
	}
	gateway, client := s.ocmIn(req.Typed.Region)
	product := offering(req.Typed.Inherit(req.Before.Resolved))
	known, own := openSecrets(req), *s
	own.AWS = s.AWS.Hiding(known.Redactor)
	return &session{services: &own, Request: req, product: product, gateway: gateway, known: known, ocm: client.For(product).Hiding(known.Redactor),
		aws: own.AWS.In(req.Typed.Region, s.log), profiles: ingress.Open(req, s.Kube.Hiding(known.Redactor), none, advice, s.log)}
}

// caller starts to ask AWS who is calling. A cluster in Red Hat's account needs no AWS credentials.
func (s *session) caller(ctx context.Context) func() (aws.Identity, error) {
	if s.product == ocm.Dedicated {
		return func() (aws.Identity, error) { return aws.Identity{}, nil }
	}
	return provision.Later(ctx, s.aws.Identity)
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
	if partition := s.identity.Partition; partition != "" && spec.GovCloud(s.Typed.Region) != (partition == "aws-us-gov") {
		awsCheck.Problems.Add("region", fmt.Sprintf("you are signed in to partition %s, which does not have %s", partition, s.Typed.Region),
			"choose a region of that partition, or sign in to the region's, for instance with AWS_PROFILE")
	}
	if !ocmCheck.Fail("sign in to OCM", ocmErr) && s.gateway.JumpAccount == "" && s.Typed.Product != spec.OSD {
		ocmCheck.Problems.Add("", s.gateway.URL+" is not a gateway whose Red Hat account is known, so no role could trust it",
			"set OCM_URL to production, staging or integration")
	}
	found := flows.Findings{Checks: []flows.Check{awsCheck, ocmCheck}, Known: s.known}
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
		provision.Drive(ocm.DefaultMachinePool{Client: o}), provision.Drive(ocm.MachinePool{Client: o}), provision.Drive(ocm.Proxy{Client: o}),
		provision.Drive(ocm.IdentityProvider{Client: o}), provision.Drive(ocm.Member{Client: o}), provision.Drive(ocm.Upgrade{Client: o}),
		provision.Drive(ocm.Channel{Client: o}), provision.Drive(ocm.Settings{Client: o}),
		provision.Drive(aws.Permissions{Client: a}), provision.Drive(aws.KeyAccess{Client: a}),
		provision.Drive(aws.User{Client: a}), provision.Drive(aws.UserPolicy{Client: a}), provision.Drive(s.accessKeyKind()),
	)
}

func (s *session) providerKind() aws.Provider {
	return aws.Provider{Client: s.aws, Thumbprint: s.ocm.Thumbprint}
}

func (s *session) vpcKind() aws.VPC { return aws.VPC{Client: s.aws, ClusterID: s.clusterID} }

func (s *session) managedOIDCKind() ocm.ManagedOIDC {
	return ocm.ManagedOIDC{Client: s.ocm, UsedBy: s.configUser,
		Exclusive: func(ctx context.Context) (func(), error) { return s.Home.Exclusive(ctx, "managed-oidc") }}
}
