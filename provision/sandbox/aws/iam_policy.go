package aws

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	awsPolicyPrefix    = "arn:aws:iam::aws:policy"
	managedPolicyLimit = 6144
	// awsPolicyDocument is the document of every AWS managed policy. It allows everything.
	awsPolicyDocument = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}`
)

// awsPolicies are the AWS managed policies that the simulator knows, with their paths.
var awsPolicies = []string{
	"/AdministratorAccess", "/PowerUserAccess", "/ReadOnlyAccess", "/AmazonEC2ContainerRegistryReadOnly", "/AmazonS3ReadOnlyAccess",
	"/service-role/ROSAInstallerPolicy", "/service-role/ROSASRESupportPolicy", "/service-role/ROSAWorkerInstancePolicy",
	"/service-role/ROSAIngressOperatorPolicy", "/service-role/ROSAImageRegistryOperatorPolicy",
	"/service-role/ROSAAmazonEBSCSIDriverOperatorPolicy", "/service-role/ROSACloudNetworkConfigOperatorPolicy",
	"/service-role/ROSAKubeControllerPolicy", "/service-role/ROSANodePoolManagementPolicy",
	"/service-role/ROSAControlPlaneOperatorPolicy", "/service-role/ROSAKMSProviderPolicy",
}

type managedPolicy struct {
	ID, ARN, Name, Path   string
	Description, Document string
	Created               time.Time
	Tags                  tags
	// Versions is empty until a second version is created. Document is the first version.
	Versions []policyVersion `json:",omitempty"`
	Default  string          `json:",omitempty"`
	// Revisions counts the later versions, because the id of a deleted version is not reused.
	Revisions int `json:",omitempty"`
}

// AddPolicy stores a customer managed policy without validating it, and returns its ARN.
func (a *Account) AddPolicy(name, document string, t map[string]string, now time.Time) string {
	return a.addPolicy(&managedPolicy{Name: name, Path: "/", Document: document, Tags: t, Created: now})
}

func (a *Account) addPolicy(p *managedPolicy) string {
	p.ID, p.ARN = iamID("ANPA"), a.Localize(iamPrefix)+"policy"+p.Path+p.Name
	a.Policies[strings.ToLower(p.Name)] = p
	return p.ARN
}

func (a *Account) policy(arn string) *managedPolicy {
	if full, ok := strings.CutPrefix(arn, a.Localize(awsPolicyPrefix)); ok && slices.Contains(awsPolicies, full) {
		dir, name := path.Split(full)
		return &managedPolicy{
			ID: "ANPAAWSMANAGEDPOLICY0", ARN: arn, Name: name, Path: dir, Document: awsPolicyDocument,
			Created: time.Date(2023, 6, 1, 0, 0, 0, 0, time.UTC),
		}
	}
	if p := a.Policies[strings.ToLower(path.Base(arn))]; p != nil && p.ARN == arn {
		return p
	}
	return nil
}

func (a *Account) checkBoundary(arn string) error {
	if arn != "" && a.policy(arn) == nil {
		return noSuchEntity("Scope ARN: %s does not exist or is not attachable.", arn)
	}
	return nil
}

func boundaryXML(arn string) node {
	if arn == "" {
		return node{}
	}
	return element("PermissionsBoundary", text("PermissionsBoundaryType", "Policy"), text("PermissionsBoundaryArn", arn))
}

func onPolicy(operation func(*call, *managedPolicy) ([]node, error)) formOperation {
	return func(c *call) ([]node, error) {
		arn := c.get("PolicyArn")
		if !strings.HasPrefix(arn, c.account.Localize("arn:aws:iam::")) {
			return nil, invalidARN(arn)
		}
		p := c.account.policy(arn)
		if p == nil {
			return nil, noSuchEntity("Policy %s was not found.", arn)
		}
		return operation(c, p)
	}
}

func changingPolicy(change func(*call, *managedPolicy) ([]node, error)) formOperation {
	return onPolicy(func(c *call, p *managedPolicy) ([]node, error) {
		if strings.HasPrefix(p.ARN, c.account.Localize(awsPolicyPrefix)) {
			return nil, refuse(http.StatusForbidden, "AccessDenied", "Cannot change policies outside your own account.")
		}
		return change(c, p)
	})
}

func createPolicy(c *call) ([]node, error) {
	p := &managedPolicy{
		Name: c.get("PolicyName"), Path: c.getOr("Path", "/"), Description: c.get("Description"),
		Document: c.get("PolicyDocument"), Created: c.Now,
	}
	var err error
	p.Tags, err = policyTags.merge(nil, c.tagList("Tags.member"))
	if err := cmp.Or(checkText(p.Name, "policyName", 128, iamName), checkText(p.Path, "path", 512, iamPath), err,
		c.account.checkPolicy(p.Document, permissionPolicy, managedPolicyLimit)); err != nil {
		return nil, err
	}
	if c.account.Policies[strings.ToLower(p.Name)] != nil {
		return nil, conflict("EntityAlreadyExists", "A policy called %s already exists. Duplicate names are not allowed.", p.Name)
	}
	c.account.addPolicy(p)
	return getPolicy(c, p)
}

func getPolicy(c *call, p *managedPolicy) ([]node, error) {
	attached, bounded := c.account.usage(p)
	versions := p.versions()
	return []node{element("Policy", text("PolicyName", p.Name), text("PolicyId", p.ID), text("Arn", p.ARN), text("Path", p.Path),
		text("DefaultVersionId", p.defaultVersion()), number("AttachmentCount", attached), number("PermissionsBoundaryUsageCount", bounded),
		boolean("IsAttachable", true), optional("Description", p.Description),
		timestamp("CreateDate", p.Created), timestamp("UpdateDate", versions[len(versions)-1].Created), p.Tags.iamXML())}, nil
}

func tagPolicy(c *call, p *managedPolicy) (_ []node, err error) {
	p.Tags, err = policyTags.merge(p.Tags, c.tagList("Tags.member"))
	return nil, err
}

func deletePolicy(c *call, p *managedPolicy) ([]node, error) {
	if len(c.account.holdersOf(p)) > 0 {
		return nil, conflict("DeleteConflict", "Cannot delete a policy attached to entities.")
	}
	if len(p.versions()) > 1 {
		return nil, conflict("DeleteConflict",
			"This policy has more than one version. Before you delete a policy, you must delete the policy's versions.")
	}
	delete(c.account.Policies, strings.ToLower(p.Name))
	return nil, nil
}
