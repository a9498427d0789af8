package azure

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// internalError is the RP's reply for any failure that it has not classified.
func internalError() error {
	return refuse(http.StatusInternalServerError, "InternalServerError", "Internal server error.")
}

func (c *call) trackCluster(reply wire.Reply, k *cluster, j *job) wire.Reply {
	base := strings.ToLower(aro) + "/locations/" + k.Region
	return c.track(reply, j, base+"/operationsstatus/", base+"/operationresults/")
}

func (c *call) accepted(status int, k *cluster, j *job) (wire.Reply, error) {
	out := c.viewCluster(k)
	out.Properties.WorkerStatus = nil
	return c.trackCluster(jsonReply(status, out), k, j), nil
}

// putCluster serves PATCH too.
func putCluster(c *call) (wire.Reply, error) {
	switch k := c.Clusters.get(c.id); {
	case !validName.MatchString(nameOf(c.id)):
		return wire.Reply{}, invalid("ResourceNotFound", "The cluster name '%s' is not valid.", nameOf(c.id))
	case k != nil:
		return c.updateCluster(k)
	case c.http.Method == patch:
		return wire.Reply{}, missing(c.id)
	}
	return c.createCluster()
}

func (c *call) decodeCluster(d *clusterDocument) error {
	if err := c.decode(d); err != nil {
		return err
	}
	if d.Etag != "" {
		return invalid("InvalidRequestContent", "A cluster has no etag.")
	}
	return d.Tags.check()
}

func (c *call) createCluster() (wire.Reply, error) {
	id := "/" + strings.Join(segments(c.http.URL.Path), "/")
	h := header{ID: id, Name: nameOf(id), Type: c.route.resourceType()}
	d := clusterDocument{header: h}
	if err := c.decodeCluster(&d); err != nil {
		return wire.Reply{}, err
	}
	p := &d.Properties
	p.Cluster.Version = cmp.Or(p.Cluster.Version, defaultVersion)
	r, err := c.location(d.Location)
	if err == nil && !r.aro {
		err = invalid("LocationNotAvailableForResourceType",
			"The provided location '%s' is not available for resource type '%s'.", d.Location, h.Type)
	}
	if err := cmp.Or(err, c.checkStatic(&d, r.name, true)); err != nil {
		return wire.Reply{}, err
	}
	if err := c.checkSubscription(p, r); err != nil {
		return wire.Reply{}, err
	}
	d.ID, d.Name, d.Type = h.ID, h.Name, h.Type
	p.Cluster.GroupID = strings.ToLower(p.Cluster.GroupID)
	p.Network.OutboundType = cmp.Or(p.Network.OutboundType, loadBalancer)
	p.Network.PreconfiguredNSG = cmp.Or(p.Network.PreconfiguredNSG, disabled)
	p.defaultOutboundIPs()
	label := notInLabel.ReplaceAllString(strings.ToLower(d.Name), "-")
	k := &cluster{
		clusterDocument: d.writable(), UID: wire.UUID(), Region: r.name, FQDN: p.Cluster.Domain, FirstClientID: p.Principal.ClientID,
		InfraID: label[:min(len(label), 21)] + "-" + wire.RandomID(alphanumeric, 5), Password: wire.RandomID(alphanumeric, 23),
	}
	suffix := "." + r.name + "." + c.environment().clusterDomain
	if !strings.Contains(k.FQDN, ".") {
		k.FQDN += suffix
	}
	k.Custom = !strings.HasSuffix(k.FQDN, suffix)
	k.SystemData = &systemData{c.caller.AppID, "Application", c.Now, c.caller.AppID, "Application", c.Now}
	c.Clusters.put(k.ID, k)
	j := c.operate(k, creating, c.Now)
	j.Injected, c.clouds.NextInstall = c.clouds.NextInstall, nil
	return c.accepted(http.StatusCreated, k, j)
}

func (p *clusterProperties) defaultOutboundIPs() {
	if n := &p.Network; n.OutboundType == loadBalancer && (n.LoadBalancer == nil || n.LoadBalancer.Managed == nil) {
		n.LoadBalancer = &loadBalancerProfile{Managed: &outboundIPs{1}}
	}
}

// checkSubscription runs the synchronous checks that follow the static checks.
func (c *call) checkSubscription(p *clusterProperties, r region) error {
	if c.principalOf(providerAppID) == nil {
		return internalError()
	}
	worker := p.Workers[0].machineProfile
	err := cmp.Or(p.Master.checkSKU("masterProfile", r), worker.checkSKU("workerProfiles[0]", r),
		c.checkFeature("masterProfile", p.Master), c.checkFeature("workerProfiles[0]", worker), c.checkQuota(p, r))
	if err != nil {
		return err
	}
	for _, name := range []string{authorizationProvider, computeProvider, networkProvider, storageProvider} {
		if !c.registered(name) {
			return invalid("ResourceProviderNotRegistered", "The resource provider '%s' is not registered.", name)
		}
	}
	taken := func(match func(*cluster) bool) bool {
		return c.Clusters.find(func(k *cluster) bool { return k.Region == r.name && match(k) }) != nil
	}
	switch {
	case !slices.Contains(versions, p.Cluster.Version):
		return parameter("clusterProfile.version", "The requested OpenShift version '%s' is invalid.", p.Cluster.Version)
	case taken(func(k *cluster) bool { return strings.EqualFold(k.FirstClientID, p.Principal.ClientID) }):
		return invalid("DuplicateClientID", "The provided client ID '%s' is already in use by a cluster.", p.Principal.ClientID)
	case taken(func(k *cluster) bool { return strings.EqualFold(k.Properties.Cluster.GroupID, p.Cluster.GroupID) }):
		return invalid("DuplicateResourceGroup", "The provided resource group '%s' already contains a cluster.", p.Cluster.GroupID)
	}
	return nil
}

func (m machineProfile) checkSKU(path string, r region) error {
	switch {
	case m.VMSize == unofferedSize:
		return parameter(path+".VMSize", "The selected SKU '%s' is unavailable in region '%s'.", m.VMSize, r.name)
	case m.VMSize == restrictedSize:
		return parameter(path+".VMSize", "The selected SKU '%s' is restricted in region '%s' for this subscription.", m.VMSize, r.name)
	case m.VMSize == unencryptingSize && m.EncryptionAtHost == enabled:
		return parameter(path+".encryptionAtHost", "The selected SKU '%s' does not support encryption at host.", m.VMSize)
	}
	return nil
}

func (w *cloud) checkFeature(path string, m machineProfile) error {
	if m.EncryptionAtHost == enabled && !w.registered(hostEncryption) {
		return parameter(path+".encryptionAtHost", "The feature %s is not registered on the subscription.", hostEncryption)
	}
	return nil
}

func (c *call) updateCluster(k *cluster) (wire.Reply, error) {
	if c.running(k.ID) != nil || !k.serving() {
		return wire.Reply{}, notAllowed(k)
	}
	current := c.enriched(k).writable()
	// A PATCH is merged into the whole cluster. A PUT keeps only the version and the fields that a GET hides.
	d := current.clone()
	p := &d.Properties
	if c.http.Method == put {
		d = clusterDocument{header: header{ID: k.ID, Name: k.Name, Type: k.Type}}
		was := k.Properties
		p.State, p.Cluster.Version = was.State, was.Cluster.Version
		p.Cluster.PullSecret, p.Principal.Secret = was.Cluster.PullSecret, was.Principal.Secret
	}
	if err := cmp.Or(c.decodeCluster(&d), c.checkStatic(&d, k.Region, false), checkUnchanged(&d, &current)); err != nil {
		return wire.Reply{}, err
	}
	k.Tags, k.Properties.Principal, k.Properties.Network.LoadBalancer = d.Tags, p.Principal, p.Network.LoadBalancer
	k.Properties.defaultOutboundIPs()
	k.SystemData.LastModifiedBy, k.SystemData.LastModifiedAt = c.caller.AppID, c.Now
	j := c.operate(k, updating, c.Now)
	j.Injected, c.clouds.NextOperation = c.clouds.NextOperation, nil
	return c.accepted(http.StatusOK, k, j)
}

func deleteCluster(c *call) (wire.Reply, error) {
	k := c.Clusters.get(c.id)
	switch {
	case k == nil:
		return noContent()
	case c.running(k.ID) != nil:
		return wire.Reply{}, notAllowed(k)
	}
	j := c.operate(k, deleting, c.Now)
	j.Injected, c.clouds.NextOperation = c.clouds.NextOperation, nil
	return c.trackCluster(emptyReply(http.StatusAccepted), k, j), nil
}
