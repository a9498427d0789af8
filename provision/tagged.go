package provision

// Tagged is a resource that is tagged with a run's id.
type Tagged struct {
	// Run is the run's id, and Name its name.
	Run  string `json:"run"`
	Name string `json:"name"`
	// Type is a readable name, such as role. Every product's cluster has the type ClusterType.
	Type string `json:"type"`
	// ID is the CloudID that its node would have.
	ID     string `json:"id"`
	Region string `json:"region,omitzero"`
	// Tags are all of the resource's tags.
	Tags map[string]string `json:"-"`
}

// ClusterType is the Type of a tagged cluster.
const ClusterType = "cluster"

// AppendTagged adds the resource to the list if it is tagged with a run's id.
func AppendTagged(all []Tagged, resourceType, id, region string, tags map[string]string) []Tagged {
	if tags[OwnerKey] == "" {
		return all
	}
	return append(all, Escaped(Tagged{tags[OwnerKey], tags[nameTag], resourceType, id, region, tags}))
}
