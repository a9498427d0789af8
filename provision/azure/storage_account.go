package azure

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/shiftwiz/shiftwiz/provision"
)

const (
	storageProvider = "Microsoft.Storage"
	storageAccounts = storageProvider + "/storageAccounts"
	storageVersion  = "2023-05-01"

	// setupTag marks an account that Init created, and says whether Init has finished.
	setupTag, setupBegun, setupFinished = "shiftwiz-state", "creating", "ready"
	defaultStateGroup                   = "shiftwiz-state"
)

// Placement says where Init looks for a storage account, and creates it. Any field may be empty.
type Placement struct {
	// Subscription is an id or a name. It defaults to the selected subscription, or else the only one.
	Subscription string
	// Group defaults to shiftwiz-state, and is created if it does not exist.
	Group string
	// Region defaults to that of an existing group, or else to the cloud's default.
	Region string
}

type storageAccount struct {
	ID         ID
	Location   string
	Tags       map[string]string
	Properties struct {
		ProvisioningState     string
		IsHNSEnabled          bool
		AllowBlobPublicAccess bool
	}
}

func (a storageAccount) unfinished() bool { return a.Tags[setupTag] == setupBegun }

func (s *storageSetup) url(id ID, path string) apiURL {
	return s.client.armURL(id, path, storageVersion)
}

func (s *storageSetup) findOrCreateAccount(ctx context.Context) error {
	_, probe := s.container.GetProperties(ctx, nil)
	if provision.Is(probe, provision.SignIn) {
		return probe
	}
	unresolved := provision.HasCode(probe, unresolvedAccount)
	exists := probe == nil || isFinal(probe) && !unresolved
	id, err := s.findAccount(ctx)
	switch {
	case s.account.ID != "":
		s.say("Found storage account %s in resource group %s (%s).", s.at.Account, s.account.ID.GroupName(), s.account.Location)
		return nil
	case exists && (err == nil || isFinal(err) && s.placement.Subscription == ""):
		// A data role is enough to use an account, and does not show it in Resource Manager.
		s.say("Found storage account %s.", s.at.Account)
		return nil
	case err != nil:
		return err
	}
	// Behind a proxy, a name that does not resolve looks like an outage, so Resource Manager has the last word.
	name, err := call[struct{ NameAvailable bool }](ctx, http.MethodPost,
		s.url(SubscriptionID(id.subscription()), "/providers/"+storageProvider+"/checkNameAvailability"),
		body(map[string]string{"name": s.at.Account, "type": storageAccounts}))
	switch {
	case err == nil && name.NameAvailable, unresolved && (isFinal(err) || provision.HasCode(err, unregistered)):
		return s.createAccount(ctx, id)
	case err != nil:
		return err
	case unresolved:
		return refused("the name %s is taken, but does not resolve and is not in subscription %s; choose another name or, "+
			"if the account is being created, repeat this command in a minute", s.at.Account, id.subscription())
	default:
		return probe
	}
}

// findAccount sets s.account if the subscription has it, and returns the id that a new account would get.
func (s *storageSetup) findAccount(ctx context.Context) (ID, error) {
	subscription, err := s.subscription(ctx)
	if err != nil {
		return "", err
	}
	id := subscription.Group(cmp.Or(s.placement.Group, defaultStateGroup)).Resource(storageAccounts, s.at.Account)
	// A listing can lag behind an account that an interrupted call has just created.
	if s.account, err = get[storageAccount](ctx, s.url(id, "")); !isFinal(err) {
		return id, err
	}
	all, err := orNone(list[storageAccount](ctx, s.url(subscription, "/providers/"+storageAccounts)))
	if i := slices.IndexFunc(all, func(a storageAccount) bool { return strings.EqualFold(a.ID.Name(), s.at.Account) }); i >= 0 {
		s.account = all[i]
	}
	return id, err
}

func (s *storageSetup) subscription(ctx context.Context) (ID, error) {
	all, err := s.client.Subscriptions(ctx)
	if err != nil {
		return "", err
	}
	wanted := cmp.Or(s.placement.Subscription, s.client.DefaultSubscription())
	all = slices.DeleteFunc(all, func(one Subscription) bool {
		return wanted != "" && !strings.EqualFold(one.GUID, wanted) && !strings.EqualFold(one.Name, wanted)
	})
	switch {
	case len(all) == 1:
		return SubscriptionID(all[0].GUID), nil
	case len(all) > 1:
		return "", refused("%d subscriptions could hold storage account %s; give the id of one with --subscription", len(all), s.at.Account)
	case wanted != "":
		return "", refused("you have no access to a subscription %q; list yours with `az account list`", wanted)
	default:
		return "", refused("you have no access to a subscription in which to create storage account %s", s.at.Account)
	}
}

func (s *storageSetup) createAccount(ctx context.Context, id ID) error {
	if err := persist(ctx, func(ctx context.Context) error { return s.register(ctx, SubscriptionID(id.subscription())) }); err != nil {
		return err
	}
	region, err := s.ensureGroup(ctx, id.Above())
	if err != nil {
		return err
	}
	type properties struct {
		PublicAccess bool   `json:"allowBlobPublicAccess"`
		SharedKeys   bool   `json:"allowSharedKeyAccess"`
		PreferEntra  bool   `json:"defaultToOAuthAuthentication"`
		HTTPSOnly    bool   `json:"supportsHttpsTrafficOnly"`
		MinimumTLS   string `json:"minimumTlsVersion"`
	}
	account := storageAccount{ID: id, Location: region, Tags: map[string]string{setupTag: setupBegun}}
	err = s.url(id, "").do(ctx, http.MethodPut, body(struct {
		Location   string            `json:"location"`
		Kind       string            `json:"kind"`
		SKU        map[string]string `json:"sku"`
		Tags       map[string]string `json:"tags"`
		Properties properties        `json:"properties"`
	}{region, "StorageV2", map[string]string{"name": "Standard_LRS"}, account.Tags,
		properties{PreferEntra: true, HTTPSOnly: true, MinimumTLS: "TLS1_2"}}))
	if provision.HasCode(err, "ResourceGroupNotFound") {
		return notYet(err.Error())
	}
	if err == nil {
		s.account = account
		s.say("Created storage account %s in resource group %s (%s) of subscription %s. It requires Entra sign-in and TLS 1.2.",
			s.at.Account, id.GroupName(), region, id.subscription())
	}
	return err
}

func (s *storageSetup) register(ctx context.Context, subscription ID) error {
	kind, in := Registration{s.client}, RegistrationIn{subscription, storageProvider}
	seen, err := kind.Observe(ctx, plainOp{}, in)
	if err == nil && seen.Status == provision.Absent {
		if seen, err = kind.Create(ctx, plainOp{}, in); err == nil {
			s.say("Registered the resource provider %s.", storageProvider)
		}
	}
	if err != nil || seen.Status == provision.Ready {
		return err
	}
	return notYet("the resource provider " + storageProvider + " is still registering")
}

// ensureGroup returns the region for the account.
func (s *storageSetup) ensureGroup(ctx context.Context, id ID) (region string, err error) {
	group, err := groupsAPI(s.client, id).Get(ctx, id.Name(), nil)
	region = cmp.Or(s.placement.Region, val(group.Location), s.client.defaultRegion)
	if provision.Is(err, provision.Missing) {
		if _, err = groupsAPI(s.client, id).CreateOrUpdate(ctx, id.Name(), armresources.ResourceGroup{Location: &region}, nil); err == nil {
			s.say("Created resource group %s (%s).", id.Name(), region)
		}
	}
	if provision.HasCode(err, "AuthorizationFailed") {
		err = refused("%v; to use a resource group in which you are Owner, name it with --resource-group", err)
	}
	return region, err
}

func (s *storageSetup) awaitAccount(ctx context.Context) error {
	account, err := get[storageAccount](ctx, s.url(s.account.ID, ""))
	if provision.Is(err, provision.Missing) || err == nil && account.Properties.ProvisioningState != "Succeeded" {
		return notYet("Azure has not finished creating storage account " + s.at.Account + "; its activity log has the details")
	}
	if err == nil {
		s.account = account
	}
	return err
}

// markFinished keeps the other tags, such as those that a policy has added.
func (s *storageSetup) markFinished(ctx context.Context) error {
	all := map[string]string{}
	maps.Copy(all, s.account.Tags)
	all[setupTag] = setupFinished
	err := s.url(s.account.ID, "").do(ctx, http.MethodPatch, body(map[string]map[string]string{"tags": all}))
	if err == nil {
		s.say("To let a teammate or CI use it, run `%s`.", grantCommand("THEIR_ID", s.account.ID))
	}
	return err
}
