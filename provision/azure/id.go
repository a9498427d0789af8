package azure

import "strings"

// ID is a resource's id. Azure ignores its letter case, and gives it back in any.
type ID string

// SubscriptionID is the id of the subscription with that GUID.
func SubscriptionID(guid string) ID { return ID("/subscriptions/" + guid) }

// Group is the id of one of a subscription's resource groups.
func (id ID) Group(name string) ID { return id.Child("resourceGroups", name) }

// Resource is the id of a resource in a group. Its type starts with the provider.
func (id ID) Resource(resourceType, name string) ID { return id.Child("providers/"+resourceType, name) }

// Child is the id of a resource within another.
func (id ID) Child(childType, name string) ID { return id + ID("/"+childType+"/"+name) }

// Key is the spelling in which ids are compared.
func (id ID) Key() string { return strings.ToLower(string(id)) }

func (id ID) folded() ID { return ID(id.Key()) }

// Is reports whether two ids stand for the same.
func (id ID) Is(other ID) bool { return id.Key() == other.Key() }

// Name is the id's last word.
func (id ID) Name() string { return string(id[strings.LastIndex(string(id), "/")+1:]) }

// Parent is the resource that a child is within.
func (id ID) Parent() ID {
	words := strings.Split(string(id), "/")
	return ID(strings.Join(words[:max(len(words)-2, 0)], "/"))
}

// GroupName is the name of the resource group that the id lies in.
func (id ID) GroupName() string { return id.word(4) }

// Type is a resource's provider and type, such as Microsoft.Network/dnsZones.
func (id ID) Type() string { return id.word(6) + "/" + id.word(7) }

// Above is the scope that it inherits roles from: a resource's group, a group's subscription, and then none.
func (id ID) Above() ID {
	switch subscription := SubscriptionID(id.subscription()); {
	case id.word(5) != "":
		return subscription.Group(id.GroupName())
	case id.GroupName() != "":
		return subscription
	default:
		return ""
	}
}

func (id ID) subscription() string { return id.word(2) }

func (id ID) word(i int) string {
	if words := strings.Split(string(id), "/"); i < len(words) {
		return words[i]
	}
	return ""
}
