package questionstest

import (
	"context"
	"slices"

	"github.com/shiftwiz/shiftwiz/flows/questions"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// Offers is a Catalog that also has ROSA classic and OSD.
type Offers struct {
	*Catalog
	// RoleSets are those of either ROSA.
	RoleSets    []questions.AccountRoles
	RoleSetsErr error
}

// For implements questions.Catalogs.
func (o *Offers) For(offer questions.Offer) questions.OfferCatalog { return offered{o, offer} }

type offered struct {
	*Offers
	offer questions.Offer
}

func (o offered) AccountRoles(context.Context) ([]questions.AccountRoles, error) {
	return o.RoleSets, o.RoleSetsErr
}

// SignIn has no AWS account for OSD in Red Hat's.
func (o offered) SignIn(ctx context.Context) (questions.Account, error) {
	if o.offer.Product == spec.OSD && !o.offer.CCS {
		return questions.Account{}, o.SignInErr
	}
	return o.Catalog.SignIn(ctx)
}

// Versions has an older one for all but ROSA HCP.
func (o offered) Versions(ctx context.Context) ([]questions.Choice, error) {
	if o.offer.Product == spec.ROSAHCP {
		return o.Catalog.Versions(ctx)
	}
	return slices.Concat(o.VersionList, Choices("4.9.59")), o.VersionsErr
}

// Operators has six for ROSA classic.
func (o offered) Operators(ctx context.Context) ([]spec.Operator, error) {
	if o.offer.Product == spec.ROSAHCP {
		return o.Catalog.Operators(ctx)
	}
	return []spec.Operator{
		{Namespace: "openshift-cloud-credential-operator", Name: "cloud-credential-operator-iam-ro-creds"},
		{Namespace: "openshift-cloud-network-config-controller", Name: "cloud-credentials"},
		{Namespace: "openshift-cluster-csi-drivers", Name: "ebs-cloud-credentials"},
		{Namespace: "openshift-image-registry", Name: "installer-cloud-credentials"},
		{Namespace: "openshift-ingress-operator", Name: "cloud-credentials"},
		{Namespace: "openshift-machine-api", Name: "aws-cloud-credentials"},
	}, nil
}
