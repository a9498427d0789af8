package provision

// Tagged is a resource that bears a run's tags.
type Tagged struct {
	// Run is the run's id, and Name its name.
	Run  string `json:"run"`
	Name string `json:"name"`
	// Type is a word for people, such as role. That of every product's cluster is ClusterType.
	Type string `json:"type"`
	// ID is the CloudID that its node would have.
	ID     string `json:"id"`
	Region string `json:"region,omitzero"`
	// Tags are all that it has.
	Tags map[string]string `json:"-"`
}

// ClusterType is the Type of a tagged cluster.
const ClusterType = "cluster"

// OwnerKey is the tag that everything made has, whichever run made it.
const OwnerKey = runTag

// AppendTagged adds the resource to the list if it bears a run's tags.
func AppendTagged(all []Tagged, resourceType, id, region string, tags map[string]string) []Tagged {
	if tags[runTag] == "" {
		return all
	}
	return append(all, Escaped(Tagged{tags[runTag], tags[nameTag], resourceType, id, region, tags}))
}
