package aws

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

const (
	firstVersion = "v1"
	maxVersions  = 5
)

type policyVersion struct {
	ID, Document string
	Created      time.Time
}

func (p *managedPolicy) versions() []policyVersion {
	if len(p.Versions) == 0 {
		return []policyVersion{{firstVersion, p.Document, p.Created}}
	}
	return p.Versions
}

func (p *managedPolicy) defaultVersion() string { return cmp.Or(p.Default, firstVersion) }

func (p *managedPolicy) version(id string) (policyVersion, error) {
	for _, v := range p.versions() {
		if v.ID == id {
			return v, nil
		}
	}
	return policyVersion{}, noSuchEntity("Policy %s version %s does not exist or is not attachable.", p.ARN, id)
}

func (p *managedPolicy) versionXML(name string, v policyVersion, document node) node {
	return element(name, text("VersionId", v.ID), boolean("IsDefaultVersion", v.ID == p.defaultVersion()),
		timestamp("CreateDate", v.Created), document)
}

func getPolicyVersion(c *call, p *managedPolicy) ([]node, error) {
	v, err := p.version(c.get("VersionId"))
	return []node{p.versionXML("PolicyVersion", v, text("Document", encodePolicy(v.Document)))}, err
}

func listPolicyVersions(c *call, p *managedPolicy) ([]node, error) {
	var ids []string
	for _, v := range p.versions() {
		ids = append(ids, v.ID)
	}
	return c.iamPage("Versions", ids, func(id string) node {
		v, _ := p.version(id) // The id is one of the policy's.
		return p.versionXML("member", v, node{})
	})
}

func createPolicyVersion(c *call, p *managedPolicy) ([]node, error) {
	p.Revisions++
	v := policyVersion{"v" + strconv.Itoa(p.Revisions+1), c.get("PolicyDocument"), c.Now}
	if err := c.account.checkPolicy(v.Document, permissionPolicy, managedPolicyLimit); err != nil {
		return nil, err
	}
	if len(p.versions()) >= maxVersions {
		return nil, conflict("LimitExceeded", "A managed policy can have up to %d versions. Before you create a new version, "+
			"you must delete an existing version.", maxVersions)
	}
	p.Versions = append(p.versions(), v)
	if c.get("SetAsDefault") == "true" {
		p.Default = v.ID
	}
	return []node{p.versionXML("PolicyVersion", v, node{})}, nil
}

func setDefaultPolicyVersion(c *call, p *managedPolicy) ([]node, error) {
	v, err := p.version(c.get("VersionId"))
	p.Default = v.ID
	return nil, err
}

func deletePolicyVersion(c *call, p *managedPolicy) ([]node, error) {
	v, err := p.version(c.get("VersionId"))
	if err != nil {
		return nil, err
	}
	if v.ID == p.defaultVersion() {
		return nil, conflict("DeleteConflict", "Cannot delete the default version of a policy.")
	}
	p.Versions = slices.DeleteFunc(p.Versions, func(other policyVersion) bool { return other.ID == v.ID })
	return nil, nil
}

func (p *managedPolicy) defaultDocument() string {
	v, _ := p.version(p.defaultVersion()) // The default version cannot be deleted.
	return v.Document
}
