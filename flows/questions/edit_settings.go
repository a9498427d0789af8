package questions

import (
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

// These say which settings of a ROSA or OSD run change in place.

func (e *edit) apiChanges() bool {
	s := e.Resolved
	return s.Kind == spec.KindCluster && !spec.GovCloud(s.Region) && (s.Offering().Hosted || s.Offering().Subscription && !s.PrivateLinked())
}

func (e *edit) billingChanges() bool { return e.Resolved.AWS.BillingAccount != "" }

func (e *edit) ownsRoles() bool {
	s := e.Resolved
	return s.Offering().STS && s.Roles.MadeHere()
}

// tagsChange is false if only the cluster has the tags, which takes them at creation alone.
func (e *edit) tagsChange() bool {
	return e.ownsRoles() || e.Resolved.OwnAccount() && len(e.Resolved.Network.Subnets) == 0
}

// settingsQuestions are the cluster's rarer changes.
func (e *edit) settingsQuestions() (all []*Question) {
	if e.apiChanges() {
		all = append(all, keeping(string(e.Resolved.API.Visibility), &Question{
			Key: apiVisibility, Kind: One, Label: "API", Advanced: true, options: visibilities, Help: "Where oc and kubectl connect.",
			set: text(func(s *spec.Spec) *spec.Visibility { return &s.API.Visibility }),
		}))
	}
	if e.billingChanges() {
		all = append(all, keeping(e.Resolved.AWS.BillingAccount, &Question{
			Key: billing, Label: "Billing account", Advanced: true, Help: "The id of a linked AWS account, which pays the service's fees.",
			set: text(func(s *spec.Spec) *string { return &s.AWS.BillingAccount }),
		}))
	}
	if e.tagsChange() {
		tags := e.tagsQuestion("AWS")
		tags.Advanced, tags.Help = true, "For the roles and network. The cluster keeps those that it was created with."
		// Like the others, it shows unasked only once it has been changed.
		tags.tell = func(_ *Interview, value string) string {
			if value == tags.was {
				return ""
			}
			return value
		}
		all = append(all, tags)
	}
	return append(all, e.boundaryQuestions()...)
}

func (e *edit) boundaryQuestions() []*Question {
	if !e.ownsRoles() {
		return nil
	}
	return []*Question{keeping(e.Resolved.Roles.PermissionsBoundary, &Question{
		Key: "roles.permissionsBoundary", Label: "Permissions boundary", Advanced: true,
		Help: "The ARN of a policy, or " + spec.NoBoundary + " to remove the boundary.",
		set:  text(func(s *spec.Spec) *string { return &s.Roles.PermissionsBoundary }),
	})}
}
