package azure

import (
	"context"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns"

	"github.com/shiftwiz/shiftwiz/provision"
)

// ZoneLink lets a vnet resolve a private zone. A zone and a vnet can have only one link, whatever its name.
type ZoneLink struct {
	*Client
	UsedBy UsedBy
}

// ZoneLinkIn identifies the zone and the vnet.
type ZoneLinkIn struct {
	Zone ID `json:"zone"`
	Vnet ID `json:"vnet"`
}

// Fixed is both ids, in any letter case.
func (in ZoneLinkIn) Fixed() ZoneLinkIn { return ZoneLinkIn{in.Zone.folded(), in.Vnet.folded()} }

func (ZoneLink) Name() string { return "azure.zone-link" }

// Traits has UniqueID, because the name of a link that the run creates comes from its client token.
func (ZoneLink) Traits() provision.Traits {
	return provision.Traits{Area: provision.Network, UniqueID: true}
}

// Link is the id of the zone's link of that name.
func (in ZoneLinkIn) Link(name string) ID { return in.Zone.Child("virtualNetworkLinks", name) }

func linkName(op resourceOp) string { return "shiftwiz-" + op.Token[:16] }

func (k ZoneLink) Observe(ctx context.Context, op resourceOp, in ZoneLinkIn) (seen resourceSeen, err error) {
	links, err := list[armprivatedns.VirtualNetworkLink](ctx, k.networkURL(in.Zone+"/virtualNetworkLinks"))
	for _, link := range links {
		if p, name := val(link.Properties), val(link.Name); in.Vnet.Is(ID(val(val(p.VirtualNetwork).ID))) {
			seen, err = byState(op, in.Link(name), string(val(p.ProvisioningState)))
			seen.Owner, seen.Out.Name = ownerOf(op, link.Tags, op.Known != nil && op.Known.Name == name), name
			seen.TaggedFor = tags(link.Tags).folded()[provision.OwnerKey]
			break
		}
	}
	return k.withWriteResult(ctx, op, seen, err)
}

func (k ZoneLink) Create(ctx context.Context, op resourceOp, in ZoneLinkIn) (resourceSeen, error) {
	name := linkName(op)
	seen, err := k.beginCreate(ctx, in.Link(name), in.Body(op.Tags()))
	seen.Out.Name = name
	return seen, err
}

// Body is the request that creates the link.
func (in ZoneLinkIn) Body(ownerTags map[string]string) armprivatedns.VirtualNetworkLink {
	return armprivatedns.VirtualNetworkLink{
		Location: new("global"), Tags: toTags(ownerTags),
		Properties: &armprivatedns.VirtualNetworkLinkProperties{RegistrationEnabled: new(false),
			VirtualNetwork: &armprivatedns.SubResource{ID: optional(in.Vnet)}},
	}
}

func (k ZoneLink) Delete(ctx context.Context, op resourceOp, in ZoneLinkIn) (bool, error) {
	if err := k.CheckUnused(ctx, op, in); err != nil {
		return false, err
	}
	return false, k.beginChange(ctx, op, http.MethodDelete, in.Link(op.Known.Name))
}
