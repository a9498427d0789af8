package azure

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/authorization/armauthorization/v2"
	"github.com/google/uuid"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
)

const (
	blobSettingsPath = "/blobServices/default"
	lifecyclePath    = "/managementPolicies/default"
	// versionDays is how long a new account keeps the old versions of a blob.
	versionDays = 30

	// blobDataOwner is the only built-in role that may delete a version. Storage Blob Data Contributor may not.
	blobDataOwner = "b7e6dc6d-f1e8-4753-8033-0f276bb0955b"
	deleteVersion = storageAccounts + "/blobServices/containers/blobs/deleteBlobVersion/action"
)

type blobSettings struct {
	Properties struct {
		IsVersioningEnabled   bool
		DeleteRetentionPolicy struct {
			Enabled, AllowPermanentDelete bool
			Days                          int
		}
	}
}

type lifecycle struct {
	Properties struct {
		Policy struct{ Rules []lifecycleRule }
	}
}

type lifecycleRule struct {
	Name string
	// Enabled defaults to true.
	Enabled    *bool
	Definition struct {
		Filters struct{ PrefixMatch []string }
		Actions struct {
			BaseBlob, Version struct{ Delete, TierToArchive *provision.None }
		}
	}
}

// reaches reports whether the rule applies to anything in a folder, whose path starts with the container.
func (r lifecycleRule) reaches(folder string) bool {
	prefixes := r.Definition.Filters.PrefixMatch
	overlaps := func(prefix string) bool {
		return strings.HasPrefix(folder, prefix) || strings.HasPrefix(prefix, folder)
	}
	return (r.Enabled == nil || *r.Enabled) && (len(prefixes) == 0 || slices.ContainsFunc(prefixes, overlaps))
}

func (s *storageSetup) enableVersioning(ctx context.Context) error {
	at := s.url(s.account.ID, blobSettingsPath)
	settings, err := get[blobSettings](ctx, at)
	if err != nil || settings.Properties.IsVersioningEnabled {
		return err
	}
	if err = at.do(ctx, http.MethodPut, body(json.RawMessage(`{"properties":{"isVersioningEnabled":true}}`))); err == nil {
		s.say("Turned on blob versioning.")
	}
	return err
}

// expireVersions leaves an existing policy unchanged, because a PUT would replace all its rules.
func (s *storageSetup) expireVersions(ctx context.Context) error {
	at := s.url(s.account.ID, lifecyclePath)
	if _, err := get[lifecycle](ctx, at); !provision.Is(err, provision.Missing) {
		return err
	}
	const policy = `{"properties":{"policy":{"rules":[{"name":"shiftwizOldVersions","enabled":true,"type":"Lifecycle","definition":{
		"filters":{"blobTypes":["blockBlob"]},"actions":{"version":{"delete":{"daysAfterCreationGreaterThan":%d}}}}}]}}}`
	err := at.do(ctx, http.MethodPut, body(json.RawMessage(fmt.Sprintf(policy, versionDays))))
	if err == nil {
		s.say("Added a lifecycle rule that deletes old versions after %d days.", versionDays)
	}
	return err
}

// mayDeleteVersions reads the caller's data actions, including those that come from a group.
func (s *storageSetup) mayDeleteVersions(ctx context.Context, scope ID) (bool, error) {
	type dataRole struct{ DataActions, NotDataActions []string }
	all, err := list[dataRole](ctx, s.client.permissionsURL(scope))
	return Permissions(slice.Map(all, func(r dataRole) role { return role{r.DataActions, r.NotDataActions} })).Allow(deleteVersion), err
}

func (s *storageSetup) grantDataRole(ctx context.Context) error {
	scope := s.account.ID
	if may, err := s.mayDeleteVersions(ctx, scope); may || err != nil {
		return err
	}
	caller, err := s.client.tokens.claims(ctx, s.client.audience)
	if err != nil {
		return err
	}
	kind := armauthorization.PrincipalTypeServicePrincipal
	if caller.UserName != "" {
		kind = armauthorization.PrincipalTypeUser
	}
	name := uuid.NewSHA1(uuid.NameSpaceURL, []byte(scope.Key()+" "+caller.Object+" "+blobDataOwner)).String()
	role := SubscriptionID(scope.subscription()).Resource("Microsoft.Authorization/roleDefinitions", blobDataOwner)
	_, err = assignmentsAPI(s.client, scope).Create(ctx, string(scope[1:]), name, armauthorization.RoleAssignmentCreateParameters{
		Properties: &armauthorization.RoleAssignmentProperties{PrincipalID: &caller.Object, PrincipalType: &kind,
			RoleDefinitionID: optional(role)}}, nil)
	switch {
	case provision.HasCode(err, "AuthorizationFailed"):
		return refused("you may not assign roles on storage account %s; ask an owner of it to run `%s`, and then repeat this command",
			s.at.Account, grantCommand(caller.Object, scope))
	case provision.HasCode(err, "RoleAssignmentExists"):
		return nil
	case err == nil:
		s.say("Gave %s the role Storage Blob Data Owner on the account. Azure can take 10 minutes to apply it.", caller.describe())
	}
	return err
}

func grantCommand(assignee string, scope ID) string {
	return fmt.Sprintf("az role assignment create --role 'Storage Blob Data Owner' --assignee %s --scope '%s'", assignee, scope)
}

func (s *storageSetup) refuseDataLake(context.Context) error {
	if s.account.Properties.IsHNSEnabled {
		return refused("storage account %s has a hierarchical namespace, which does not support versions; choose another account",
			s.at.Account)
	}
	return nil
}

// review reports the settings of an existing account, and changes none.
func (s *storageSetup) review(ctx context.Context) error {
	findings, err := s.findings(ctx)
	if s.account.ID == "" || isFinal(err) {
		findings, err = []string{"Versioning, soft delete and lifecycle rules were not checked. That needs the role Reader on the " +
			"account, and --subscription if it is not in your default subscription."}, nil
	}
	for _, finding := range findings {
		s.say("%s", finding)
	}
	return err
}

func (s *storageSetup) findings(ctx context.Context) (all []string, err error) {
	id := s.account.ID
	if id == "" {
		return nil, nil
	}
	settings, err := get[blobSettings](ctx, s.url(id, blobSettingsPath))
	if err != nil {
		return nil, err
	}
	policy, err := get[lifecycle](ctx, s.url(id, lifecyclePath))
	if err != nil && !provision.Is(err, provision.Missing) {
		return nil, err
	}
	mayPurge, err := s.mayDeleteVersions(ctx, id+blobSettingsPath+ID("/containers/"+s.at.Bucket))
	if err != nil {
		return nil, err
	}
	note := func(applies bool, format string, args ...any) {
		if applies {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	versioned, expires := settings.Properties.IsVersioningEnabled, false
	note(versioned, "Blob versioning is on.")
	note(!versioned, "Warning: blob versioning is off, so an overwritten journal cannot be restored. To turn it on, run "+
		"`az storage account blob-service-properties update --account-name %s --enable-versioning true`.", s.at.Account)
	for _, rule := range policy.Properties.Policy.Rules {
		reaches, actions := rule.reaches(s.at.Bucket+"/"+s.at.Prefix), rule.Definition.Actions
		expires = expires || reaches && actions.Version.Delete != nil
		note(reaches && (actions.BaseBlob.Delete != nil || actions.BaseBlob.TierToArchive != nil),
			"Warning: the lifecycle rule %s deletes or archives current blobs here, which would lose the state of a cluster.", rule.Name)
	}
	note(versioned && expires, "A lifecycle rule deletes old versions.")
	note(versioned && !expires, "Warning: no lifecycle rule deletes old versions here, and each apply writes hundreds of them.")
	note(versioned && !mayPurge,
		"Warning: you lack the role Storage Blob Data Owner, which a destroy needs to delete old versions of secrets.")
	soft := settings.Properties.DeleteRetentionPolicy
	note(soft.Enabled && (!soft.AllowPermanentDelete || !versioned),
		"Warning: soft delete is on, so a cluster's secrets can be restored for %s after it is destroyed.", inDays(soft.Days))
	note(s.account.Properties.AllowBlobPublicAccess,
		"Warning: the account allows containers to be made public. shiftwiz refuses this container if that happens.")
	return all, nil
}
