package azure

import (
	"context"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// SecurityRule allows inbound traffic from the internet on some TCP ports. If the user narrows the rule, shiftwiz leaves it that way.
type SecurityRule struct{ *Client }

// SecurityRuleIn has the rule's ports and priority.
type SecurityRuleIn struct {
	ID       ID       `json:"id"`
	Ports    []string `json:"ports"`
	Priority int32    `json:"priority"`
}

// Fixed is the id, in any letter case.
func (in SecurityRuleIn) Fixed() SecurityRuleIn { return SecurityRuleIn{ID: in.ID.folded()} }

func (SecurityRule) Name() string { return "azure.security-rule" }

func (SecurityRule) Traits() provision.Traits {
	return inNetwork(childTraits)
}

func (k SecurityRule) Observe(ctx context.Context, op resourceOp, in SecurityRuleIn) (resourceSeen, error) {
	return observeNetwork(ctx, k.Client, op, in.ID, func(rule armnetwork.SecurityRule) (resourceSeen, error) {
		p := val(rule.Properties)
		seen, err := byState(op, in.ID, string(val(p.ProvisioningState)))
		if unaccepted(op, seen) {
			checkRequestedRule(&seen, p, in)
		}
		return seen, err
	})
}

func (k SecurityRule) Create(ctx context.Context, _ resourceOp, in SecurityRuleIn) (resourceSeen, error) {
	return k.beginCreate(ctx, in.ID, in.Body())
}

// Body is the request that creates the rule.
func (in SecurityRuleIn) Body() armnetwork.SecurityRule {
	return armnetwork.SecurityRule{Properties: &armnetwork.SecurityRulePropertiesFormat{
		Access: new(armnetwork.SecurityRuleAccessAllow), Direction: new(armnetwork.SecurityRuleDirectionInbound),
		Protocol: new(armnetwork.SecurityRuleProtocolTCP), Priority: &in.Priority,
		SourceAddressPrefix: new("Internet"), SourcePortRange: new("*"),
		DestinationAddressPrefix: new("*"), DestinationPortRanges: to.SliceOfPtrs(in.Ports...),
	}}
}

func (k SecurityRule) Delete(ctx context.Context, op resourceOp, in SecurityRuleIn) (bool, error) {
	return false, k.beginChange(ctx, op, http.MethodDelete, in.ID)
}
