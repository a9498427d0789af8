package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"

	"github.com/shiftwiz/shiftwiz/provision"
)

// SecurityRule lets the internet in on some TCP ports. It is not mended if the user narrows it.
type SecurityRule struct{ *Client }

// SecurityRuleIn says which.
type SecurityRuleIn struct {
	ID       ID       `json:"id"`
	Ports    []string `json:"ports"`
	Priority int32    `json:"priority"`
}

// Fixed is where it is, in any letter case.
func (in SecurityRuleIn) Fixed() SecurityRuleIn { return SecurityRuleIn{ID: in.ID.folded()} }

// Name implements provision.Kind.
func (SecurityRule) Name() string { return "azure.security-rule" }

// Traits describes its API to the engine.
func (SecurityRule) Traits() provision.Traits {
	return provision.Traits{Overwrites: true, LaggingWrites: true}
}

func (k SecurityRule) rules(id ID) *armnetwork.SecurityRulesClient {
	return sdk(k.Client, id, armnetwork.NewSecurityRulesClient)
}

// Observe implements provision.Kind.
func (k SecurityRule) Observe(ctx context.Context, op childOp, in SecurityRuleIn) (childSeen, error) {
	return observeWritten(ctx, k.Client, op, func() (childSeen, error) { return k.observe(ctx, op, in) })
}

func (k SecurityRule) observe(ctx context.Context, op childOp, in SecurityRuleIn) (childSeen, error) {
	rule, err := k.rules(in.ID).Get(ctx, in.ID.GroupName(), in.ID.Parent().Name(), in.ID.Name(), nil)
	if err != nil {
		return childSeen{}, err
	}
	return byState(op, in.ID, val(rule.Properties).ProvisioningState)
}

// Create implements provision.Creator.
func (k SecurityRule) Create(ctx context.Context, _ childOp, in SecurityRuleIn) (childSeen, error) {
	return beginCreate[LastWrite](ctx, in.ID, func(ctx context.Context) error {
		_, err := k.rules(in.ID).BeginCreateOrUpdate(unlessThere(ctx), in.ID.GroupName(),
			in.ID.Parent().Name(), in.ID.Name(), armnetwork.SecurityRule{
				Properties: &armnetwork.SecurityRulePropertiesFormat{
					Access: new(armnetwork.SecurityRuleAccessAllow), Direction: new(armnetwork.SecurityRuleDirectionInbound),
					Protocol: new(armnetwork.SecurityRuleProtocolTCP), Priority: &in.Priority,
					SourceAddressPrefix: new("Internet"), SourcePortRange: new("*"),
					DestinationAddressPrefix: new("*"), DestinationPortRanges: to.SliceOfPtrs(in.Ports...),
				}}, nil)
		return err
	})
}

// Delete implements provision.Deleter.
func (k SecurityRule) Delete(ctx context.Context, op childOp, in SecurityRuleIn) (bool, error) {
	return false, beginChange(ctx, op, func(ctx context.Context) error {
		_, err := k.rules(in.ID).BeginDelete(ctx, in.ID.GroupName(), in.ID.Parent().Name(), in.ID.Name(), nil)
		return err
	})
}
