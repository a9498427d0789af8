package azure

import (
	"context"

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

// ZoneLinkOut names the link.
type ZoneLinkOut struct {
	LastWrite
	Name string `json:"name"`
}

type (
	linkOp   = provision.Op[ZoneLinkOut]
	linkSeen = provision.Observation[ZoneLinkOut]
)

func (ZoneLink) Name() string { return "azure.zone-link" }

// Traits has UniqueID, because the name of a link that the run creates comes from its client token.
func (ZoneLink) Traits() provision.Traits { return provision.Traits{UniqueID: true} }

func (k ZoneLink) links(zone ID) *armprivatedns.VirtualNetworkLinksClient {
	return sdk(k.Client, zone, armprivatedns.NewVirtualNetworkLinksClient)
}

func (in ZoneLinkIn) link(name string) ID { return in.Zone.Child("virtualNetworkLinks", name) }

func (k ZoneLink) Observe(ctx context.Context, op linkOp, in ZoneLinkIn) (linkSeen, error) {
	seen, err := k.observe(ctx, op, in)
	return withWriteResult(ctx, k.Client, op, seen, err)
}

func (k ZoneLink) observe(ctx context.Context, op linkOp, in ZoneLinkIn) (linkSeen, error) {
	links, err := pages(ctx, k.links(in.Zone).NewListPager(in.Zone.GroupName(), in.Zone.Name(), nil),
		func(page armprivatedns.VirtualNetworkLinksClientListResponse) []*armprivatedns.VirtualNetworkLink {
			return page.Value
		})
	for _, link := range links {
		if p, name := val(link.Properties), val(link.Name); in.Vnet.Is(ID(val(val(p.VirtualNetwork).ID))) {
			seen, err := byState(op, in.link(name), string(val(p.ProvisioningState)))
			seen.Owner, seen.Out = ownerOf(op, link.Tags, op.Known != nil && op.Known.Name == name), ZoneLinkOut{Name: name}
			return seen, err
		}
	}
	return linkSeen{}, err
}

func (k ZoneLink) Create(ctx context.Context, op linkOp, in ZoneLinkIn) (linkSeen, error) {
	name := "shiftwiz-" + op.Token[:16]
	seen, err := beginCreate[ZoneLinkOut](ctx, in.link(name), func(ctx context.Context) error {
		_, err := k.links(in.Zone).BeginCreateOrUpdate(ctx, in.Zone.GroupName(), in.Zone.Name(), name, armprivatedns.VirtualNetworkLink{
			Location: new("global"), Tags: toTags(op.Tags()),
			Properties: &armprivatedns.VirtualNetworkLinkProperties{RegistrationEnabled: new(false),
				VirtualNetwork: &armprivatedns.SubResource{ID: optional(in.Vnet)}},
		}, &armprivatedns.VirtualNetworkLinksClientBeginCreateOrUpdateOptions{IfNoneMatch: new("*")})
		return err
	})
	seen.Out.Name = name
	return seen, err
}

func (k ZoneLink) Delete(ctx context.Context, op linkOp, in ZoneLinkIn) (bool, error) {
	if err := k.UsedBy.unused(ctx, in.Vnet); err != nil {
		return false, err
	}
	return false, beginChange(ctx, op, func(ctx context.Context) error {
		_, err := k.links(in.Zone).BeginDelete(ctx, in.Zone.GroupName(), in.Zone.Name(), op.Known.Name, nil)
		return err
	})
}
