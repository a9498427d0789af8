package aws

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// ec2Protocol is EC2's dialect of the query protocol.
type ec2Protocol struct{}

var ec2Operations = map[string]formOperation{
	"DescribeRegions":               describeRegions,
	"DescribeAvailabilityZones":     describeAvailabilityZones,
	"DescribeInstanceTypeOfferings": describeInstanceTypeOfferings,
	"CreateTags":                    returnsTrue(createTags),
	"DeleteTags":                    returnsTrue(deleteTags),

	"CreateVpc":            createVPC,
	"DescribeVpcs":         describeVPCs,
	"DeleteVpc":            returnsTrue(deleteVPC),
	"ModifyVpcAttribute":   returnsTrue(modifyVPCAttribute),
	"DescribeVpcAttribute": describeVPCAttribute,

	"CreateDhcpOptions":    createDHCPOptions,
	"DescribeDhcpOptions":  describeDHCPOptions,
	"AssociateDhcpOptions": returnsTrue(associateDHCPOptions),

	"DescribeNetworkAcls":   describeNetworkACLs,
	"CreateNetworkAclEntry": returnsTrue(createACLEntry),

	"CreateSubnet":          createSubnet,
	"DescribeSubnets":       describeSubnets,
	"DeleteSubnet":          returnsTrue(deleteSubnet),
	"ModifySubnetAttribute": returnsTrue(modifySubnetAttribute),

	"CreateInternetGateway":    createInternetGateway,
	"DescribeInternetGateways": describeInternetGateways,
	"DeleteInternetGateway":    returnsTrue(deleteInternetGateway),
	"AttachInternetGateway":    returnsTrue(attachInternetGateway),
	"DetachInternetGateway":    returnsTrue(detachInternetGateway),

	"AllocateAddress":     allocateAddress,
	"DescribeAddresses":   describeAddresses,
	"ReleaseAddress":      returnsTrue(releaseAddress),
	"CreateNatGateway":    createNATGateway,
	"DescribeNatGateways": describeNATGateways,
	"DeleteNatGateway":    deleteNATGateway,

	"CreateRouteTable":       createRouteTable,
	"DescribeRouteTables":    describeRouteTables,
	"DeleteRouteTable":       returnsTrue(deleteRouteTable),
	"CreateRoute":            returnsTrue(createRoute),
	"ReplaceRoute":           returnsTrue(replaceRoute),
	"DeleteRoute":            returnsTrue(deleteRoute),
	"AssociateRouteTable":    associateRouteTable,
	"DisassociateRouteTable": returnsTrue(disassociateRouteTable),

	"CreateVpcEndpoint":    createEndpoint,
	"DescribeVpcEndpoints": describeEndpoints,
	"ModifyVpcEndpoint":    returnsTrue(modifyEndpoint),
	"DeleteVpcEndpoints":   deleteEndpoints,

	"CreateSecurityGroup":       createSecurityGroup,
	"DescribeSecurityGroups":    describeSecurityGroups,
	"DeleteSecurityGroup":       returnsTrue(deleteSecurityGroup),
	"DescribeNetworkInterfaces": describeNetworkInterfaces,
}

// returnsTrue adapts an operation whose reply only reports success.
func returnsTrue(change func(*call) error) formOperation {
	return func(c *call) ([]node, error) { return []node{boolean("return", true)}, change(c) }
}

func (ec2Protocol) action(q *Request) string { return q.get("Action") }

func (ec2Protocol) unknownKey() error {
	return refuse(http.StatusUnauthorized, "AuthFailure", "AWS was not able to validate the provided access credentials")
}

func (ec2Protocol) answer(c *call) (wire.Reply, error) {
	operation, ok := ec2Operations[c.Action]
	if !ok {
		return wire.Reply{}, invalid("InvalidAction", "The action %s is not valid for this web service.", c.Action)
	}
	if c.get("DryRun") == "true" {
		return wire.Reply{}, refuse(http.StatusPreconditionFailed, "DryRunOperation",
			"Request would have succeeded, but DryRun flag is set.")
	}
	result, err := operation(c)
	if err != nil {
		return wire.Reply{}, err
	}
	root := element(c.Action+"Response", append([]node{text("requestId", c.id)}, result...)...)
	return c.reply(http.StatusOK, "text/xml;charset=UTF-8", root.in("http://ec2.amazonaws.com/doc/2016-11-15/").document()), nil
}

func (ec2Protocol) refusal(q *Request, f *fault) wire.Reply {
	root := element("Response", element("Errors", element("Error", text("Code", f.code), text("Message", f.message))),
		text("RequestID", q.id))
	return q.reply(f.status, "text/xml;charset=UTF-8", root.document())
}

func invalidValue(what string) func(string) error {
	return func(value string) error { return invalid("InvalidParameterValue", "Invalid %s: [%s]", what, value) }
}

func missingParameter(name string) error {
	return invalid("MissingParameter", "The request must contain the parameter %s", name)
}

func dependencyViolation(k kind, id string) error {
	return invalid("DependencyViolation", "The %s '%s' has dependencies and cannot be deleted.", k.name, id)
}

// newEntity assigns a new resource its id and the tags in the create request.
func (c *call) newEntity(k kind) (entity, error) {
	var list []tag
	for _, spec := range c.members("TagSpecification", ".ResourceType") {
		if given := c.get(spec + ".ResourceType"); given != k.name {
			return entity{}, invalid("InvalidParameterValue", "'%s' is not a valid taggable resource type for this operation.", given)
		}
		if !c.form.Has(spec + ".Tag.1.Key") {
			return entity{}, invalid("InvalidParameterValue", "Tag specification must have at least one tag")
		}
		list = append(list, c.tagList(spec+".Tag")...)
	}
	if len(c.get("ClientToken")) > 64 {
		return entity{}, invalid("InvalidParameterValue", "The client token is longer than 64 characters.")
	}
	t, err := ec2Tags.merge(nil, list)
	return entity{ID: k.newID(), Tags: t}, err
}

// tokenUse records the first use of a client token. It outlives the resource, so that the token cannot create a second one.
type tokenUse struct{ ID, Parameters string }

// createOnce creates a resource, unless the request's client token has already created one.
func createOnce[T resource](c *call, k kind, all []T, create func(*call) (T, error)) (created T, err error) {
	token := c.get("ClientToken")
	if token == "" {
		return create(c)
	}
	parameters := maps.Clone(c.form)
	// Clients send tags in any order, so the order must not affect the comparison.
	for _, spec := range c.members("TagSpecification", ".ResourceType") {
		for _, name := range c.members(spec+".Tag", ".Key") {
			parameters.Del(name + ".Key")
			parameters.Del(name + ".Value")
			parameters.Set("tag:"+c.get(name+".Key"), c.get(name+".Value"))
		}
	}
	key, digest := c.Action+" "+token, fmt.Sprintf("%x", sha256.Sum256([]byte(parameters.Encode())))
	if use, used := c.network.Tokens[key]; used {
		if created, err = find(k, all, use.ID); err != nil || use.Parameters != digest {
			return created, invalid("IdempotentParameterMismatch",
				"The client token %s was used for another request, or its resource has been deleted.", token)
		}
		return created, nil
	}
	if created, err = create(c); err != nil {
		return created, err
	}
	if c.network.Tokens == nil {
		c.network.Tokens = map[string]tokenUse{}
	}
	c.network.Tokens[key] = tokenUse{created.base().ID, digest}
	return created, nil
}

func createTags(c *call) error {
	return c.eachTagged(func(target *entity) (err error) {
		target.Tags, err = ec2Tags.merge(target.Tags, c.tagList("Tag"))
		return err
	})
}

// deleteTags removes each tag regardless of its value, unless the request specifies a value.
func deleteTags(c *call) error {
	return c.eachTagged(func(target *entity) error {
		for _, name := range c.members("Tag", ".Key") {
			if key := c.get(name + ".Key"); !c.form.Has(name+".Value") || c.get(name+".Value") == target.Tags[key] {
				delete(target.Tags, key)
			}
		}
		return nil
	})
}

func (c *call) eachTagged(change func(*entity) error) error {
	ids := c.list("ResourceId")
	if len(ids) == 0 {
		return missingParameter("resourceIdSet")
	}
	for _, id := range ids {
		var target *entity
		for _, e := range c.network.live() {
			if e.ID == id {
				target = e
			}
		}
		if target == nil {
			return cmp.Or(missingByPrefix(id), invalid("InvalidID", "The ID '%s' is not valid", id))
		}
		if err := change(target); err != nil {
			return err
		}
	}
	return nil
}
