package script

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

var azureIAMWriters = []writer{
	writerOf(azure.Application{}, applyApplication, func(s *script, r resource[azure.ApplicationIn, azure.DirectoryObject]) {
		s.call("delete_application", s.graph(), cmp.Or(r.Out.ID, unknownYet))
	}),
	writerOf(azure.Principal{}, applyPrincipal, nil),
	writerOf(azure.Password{}, applyPassword, func(s *script, r resource[azure.PasswordIn, azure.PasswordOut]) {
		s.call("delete_client_secret", s.graph(), r.In.Application, cmp.Or(r.Out.KeyID, unknownYet))
	}),
	writerOf(azure.Assignment{}, applyAssignment, removeAssignment),
}

// directoryTags returns the run's tags as plain strings, which is how Graph stores them.
func (s *script) directoryTags(n state.Node) (all []string) {
	tags := s.withOwner(n, nil)
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		all = append(all, key+"="+tags[key])
	}
	return all
}

func applyApplication(s *script, r resource[azure.ApplicationIn, azure.DirectoryObject]) {
	s.call("application", s.graph(), r.Out.ID, r.In.DisplayName, jsonOf(struct {
		DisplayName string   `json:"displayName"`
		UniqueName  string   `json:"uniqueName"`
		Audience    string   `json:"signInAudience"`
		Tags        []string `json:"tags"`
	}{r.In.DisplayName, azure.ManualName(r.Manual), "AzureADMyOrg", s.directoryTags(r.Node)}))
}

func applyPrincipal(s *script, r resource[azure.PrincipalIn, azure.DirectoryObject]) {
	s.call("service_principal", s.graph(), r.In.ClientID, jsonOf(struct {
		ClientID string   `json:"appId"`
		Tags     []string `json:"tags"`
	}{r.In.ClientID, s.directoryTags(r.Node)}))
}

// applyPassword writes nothing once shiftwiz has a secret, because that one may have any label.
func applyPassword(s *script, r resource[azure.PasswordIn, azure.PasswordOut]) {
	if r.Awaited() == "" {
		return
	}
	// A renewal has another label, so the file of an earlier secret is never mistaken for its own.
	label := azure.ManualPasswordLabel(r.Node)
	s.call("client_secret", s.graph(), r.In.Application, label, label+".secret")
	s.resumeFlags = " " + azure.ClientSecretFlag + " " + label + ".secret"
}

type assignment = resource[azure.AssignmentIn, azure.AssignmentOut]

func assignmentID(r assignment) string {
	return string(r.In.Scope.Resource("Microsoft.Authorization/roleAssignments", cmp.Or(r.Out.Name, unknownYet)))
}

func applyAssignment(s *script, r assignment) {
	if r.Awaited() == string(provision.Update) {
		// The assignment is for a deleted principal, and Azure cannot change that.
		s.call("delete_role_assignment", assignmentID(r))
	}
	s.call("role_assignment", azure.RoleName(r.In.Role), r.In.Role, string(r.In.Scope), r.In.Principal)
}

func removeAssignment(s *script, r assignment) {
	if r.In.Shared {
		s.requireNoCluster(r.In.Scope)
	}
	s.call("delete_role_assignment", assignmentID(r))
}
