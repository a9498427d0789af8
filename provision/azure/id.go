package azure

import "strings"

// ID is a resource id. Azure ignores its letter case, and may return it in any case.
type ID string

// SubscriptionID is the id of the subscription with that GUID.
func SubscriptionID(guid string) ID { return ID("/subscriptions/" + guid) }

// Group is the id of one of a subscription's resource groups.
func (id ID) Group(name string) ID { return id.Child("resourceGroups", name) }

// Resource is the id of a resource in a group. Its type starts with the provider.
func (id ID) Resource(resourceType, name string) ID { return id.Child("providers/"+resourceType, name) }

// Child is the id of a resource within another.
func (id ID) Child(childType, name string) ID { return id + ID("/"+childType+"/"+name) }

// Key returns the form in which ids are compared.
func (id ID) Key() string { return strings.ToLower(string(id)) }

func (id ID) folded() ID { return ID(id.Key()) }

// Is reports whether two ids identify the same resource.
func (id ID) Is(other ID) bool { return id.Key() == other.Key() }

// Name returns the id's last segment.
func (id ID) Name() string { return string(id[strings.LastIndex(string(id), "/")+1:]) }

// Parent returns the resource that contains a child resource.
func (id ID) Parent() ID {
	segments := strings.Split(string(id), "/")
	return ID(strings.Join(segments[:max(len(segments)-2, 0)], "/"))
}

// GroupName returns the name of the resource group that contains the resource.
func (id ID) GroupName() string { return id.segment(4) }

// Type is a resource's provider and type, such as Microsoft.Network/dnsZones.
func (id ID) Type() string { return id.segment(6) + "/" + id.segment(7) }

// Above returns the scope that roles are inherited from: a resource's group, a group's subscription, or "" for a subscription.
func (id ID) Above() ID {
	switch subscription := SubscriptionID(id.subscription()); {
	case id.segment(5) != "":
		return subscription.Group(id.GroupName())
	case id.GroupName() != "":
		return subscription
	default:
		return ""
	}
}

func (id ID) subscription() string { return id.segment(2) }

func (id ID) segment(i int) string {
	if segments := strings.Split(string(id), "/"); i < len(segments) {
		return segments[i]
	}
	return ""
}
