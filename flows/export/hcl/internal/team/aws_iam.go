package team

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/rhcs"
	"github.com/shiftwiz/shiftwiz/flows/export/hcl/internal/tf"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
)

var awsCloud = cloud{
	providers: func(m *module) { rhcs.AWSProvider(m.Module, m.Run.Target.Region, m.Run.Target.AWSAccount, "") },
	writers:   slices.Concat(iamWriters, vpcWriters),
}

var iamWriters = []writer{
	writerOf(aws.Role{}, role),
	writerOf(aws.Policy{}, policy),
	plain(aws.Attachment{}, func(r resource[aws.AttachmentIn, provision.None]) {
		name := path.Base(r.In.Role)
		r.declare("aws_iam_role_policy_attachment", name+"/"+r.In.Policy).
			Set("role", cmp.Or(r.references[r.In.Role], tf.String(name))).Set("policy_arn", r.ref(r.In.Policy))
	}),
	plain(aws.Provider{}, func(r resource[aws.ProviderIn, aws.ARN]) {
		r.tag(r.declare("aws_iam_openid_connect_provider", r.In.ARN).Text("url", r.In.Issuer).
			List("client_id_list", aws.ProviderClientIDs()).
			Set("thumbprint_list", tf.List(tf.Optional(r.In.ManualThumbprint(r.Manual)))), r.In.ManualTags(r.Manual))
	}),
	plain(aws.ServiceRole{}, func(r resource[aws.ServiceRoleIn, provision.None]) {
		partition := "aws"
		if spec.GovCloud(r.Run.Target.Region) {
			partition = "aws-us-gov"
		}
		arn := "arn:" + partition + ":iam::" + r.Run.Target.AWSAccount + ":role/aws-service-role/" + r.In.Service + "/" + r.In.Role
		r.declare("aws_iam_service_linked_role", arn).Text("aws_service_name", r.In.Service).Ignore(tf.All)
	}),
	plain(aws.User{}, func(r resource[aws.UserIn, aws.ARN]) {
		r.tag(r.declare("aws_iam_user", r.In.Name).Text("name", r.In.Name)).Ignore(tf.All)
	}),
	plain(aws.UserPolicy{}, func(r resource[aws.UserPolicyIn, provision.None]) {
		r.declare("aws_iam_user_policy_attachment", r.In.User+"/"+r.In.Policy).Text("user", r.In.User).Text("policy_arn", r.In.Policy)
	}),
	plain(aws.AccessKey{}, func(r resource[aws.UserIn, aws.AccessKeyOut]) {
		// The team never creates a key, because shiftwiz could not receive its secret.
		if r.mode != managed || exists(r.Node) {
			r.declare("aws_iam_access_key", r.Out.ID).Text("user", r.In.Name)
		}
	}),
}

func role(r resource[aws.RoleIn, aws.ARN]) error {
	trust, err := tf.JSON(r.In.ManualTrust(r.Manual))
	b := r.declare("aws_iam_role", r.In.Name).Text("name", r.In.Name).Text("path", r.In.Path).
		Text("permissions_boundary", r.In.Boundary).Set("assume_role_policy", trust)
	if r.tag(b, r.In.ManualTags(r.Manual)); r.In.Boundary == "" && r.Typed.Roles.PermissionsBoundary == "" {
		// A file that omits the boundary leaves that of an existing role unchanged.
		b.Ignore("permissions_boundary")
	}
	// An attachment has the role's ARN, and needs its name.
	r.provides(b, "name", "arn", r.CloudID)
	if r.mode == managed {
		prune(r)
	}
	return err
}

// prune deletes the policies that someone else has given a role. Terraform removes tags and trust entries by itself.
func prune(r resource[aws.RoleIn, aws.ARN]) {
	for _, item := range r.Manual.Prune {
		label := r.label() + "/pruned/" + item.Path
		switch {
		case strings.HasPrefix(item.Path, aws.AttachedPolicyItem):
			r.remove("aws_iam_role_policy_attachment", label, r.In.Name+"/"+item.Target).Text("role", r.In.Name).
				Text("policy_arn", item.Target)
		case strings.HasPrefix(item.Path, aws.InlinePolicyItem):
			r.remove("aws_iam_role_policy", label, r.In.Name+":"+item.Target).Text("role", r.In.Name).Text("name", item.Target).
				Text("policy", "{}")
		}
	}
}

func policy(r resource[aws.PolicyIn, aws.ARN]) error {
	folder, name := aws.SplitARN(r.In.ARN)
	document, err := tf.JSON(r.In.Document)
	b := r.declare("aws_iam_policy", r.In.ARN).Text("name", name).Text("path", folder).Set("policy", document)
	r.provides(r.tag(b, r.In.ManualTags(r.Manual)), "arn", "arn", r.In.ARN)
	return err
}
