package azure

import "time"

// New returns both clouds in their initial state. Every id is fixed. Bare clouds have only the caller, and the providers
// that every subscription has.
func New(now time.Time, bare bool) *Clouds {
	a := &Clouds{ByName: map[string]*cloud{}, Quotas: map[string]int{}}
	for name := range environments {
		w := &cloud{Name: name}
		a.ByName[name] = w
		w.addCaller(now)
		w.preregister(authorizationProvider, resourcesProvider)
		if !bare {
			w.preregister(computeProvider, networkProvider, storageProvider, aroProvider, hostEncryption)
			w.addProviderPrincipal(w.environment().providerID, now)
			w.prepareDNS()
		}
	}
	if !bare {
		a.ByName[publicCloud].prepareNetwork()
		a.ByName[governmentCloud].prepareEgress()
	}
	return a
}

func (w *cloud) preregister(names ...string) {
	for _, name := range names {
		w.Registrations.put(name, &registration{Done: true})
	}
}

func (w *cloud) addCaller(now time.Time) {
	const objectID, keyID = "00000000-0000-4000-8000-0000000000cc", "00000000-0000-4000-8000-0000000000cd"
	app := &application{applicationOutput: applicationOutput{ID: objectID, AppID: ClientID, Created: now}, Propagated: true}
	app.DisplayName = "sandbox"
	app.Passwords = []password{{KeyID: keyID, Start: now, End: now.AddDate(100, 0, 0), SecretText: new(ClientSecret)}}
	w.Applications.put(app.ID, app)
	p := w.addPrincipal(w.environment().callerID, ClientID, app.DisplayName, now)
	p.Roles, p.Propagated = []string{manageAllApplications}, true
	w.assign(ownerAssignment, grant{RoleDefinitionID: ownerRole, PrincipalID: p.ID, Scope: w.subscription(), CreatedOn: now})
}

// member returns the header of a resource that the simulator itself adds to the group.
func (g *group) member(resourceType, name string) header {
	h := header{ID: g.ID + "/providers/" + resourceType + "/" + name, Name: name, Type: resourceType, Location: g.Location}
	h.touch()
	return h
}

func (w *cloud) prepareDNS() {
	g := w.addGroup("rg-dns", w.environment().regions[0].name)
	for _, h := range []header{g.member(publicZoneType, "example.org"), g.member(privateZoneType, "corp.example.org")} {
		h.Location = "global"
		w.Zones.put(h.ID, &zone{h})
	}
}

func (w *cloud) prepareNetwork() {
	g := w.addGroup("rg-network", "eastus")
	v := &vnet{header: g.member(vnetType, "vnet-shared")}
	v.Properties.AddressSpace.Prefixes = []string{"10.30.0.0/16"}
	w.VNets.put(v.ID, v)
	for name, span := range map[string]string{
		"control-plane": "10.30.0.0/23", "workers": "10.30.2.0/23", "control-plane-2": "10.30.4.0/23", "workers-2": "10.30.6.0/23",
	} {
		s := &subnet{header: header{ID: v.ID + "/subnets/" + name, Name: name, Type: vnetType + "/subnets", Etag: v.Etag}}
		s.Properties.Prefix, s.Properties.EndpointPolicies, s.Properties.LinkPolicies = span, "Disabled", "Enabled"
		w.Subnets.put(s.ID, s)
	}
	t := &routeTable{header: g.member(networkProvider+"/routeTables", "rt-egress")}
	w.RouteTables.put(t.ID, t)
	d := &diskSet{header: g.member(computeProvider+"/diskEncryptionSets", "des-shared")}
	w.DiskSets.put(d.ID, d)
}

// prepareEgress adds a route table that sends all traffic to a firewall.
func (w *cloud) prepareEgress() {
	t := &routeTable{header: w.addGroup("rg-network", "usgovvirginia").member(networkProvider+"/routeTables", "rt-egress")}
	r := tableRoute{header: header{ID: t.ID + "/routes/firewall", Name: "firewall", Type: t.Type + "/routes", Etag: t.Etag}}
	p := &r.Properties
	p.State, p.Prefix, p.HopType, p.HopIP = succeeded, "0.0.0.0/0", "VirtualAppliance", "10.40.0.4"
	t.Properties.Routes = []tableRoute{r}
	w.RouteTables.put(t.ID, t)
}
