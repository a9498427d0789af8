package azure

import (
	"fmt"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
)

// step is one step of a cluster operation, at a fixed time after its start. Its effect may fail the operation.
type step struct {
	at     time.Duration
	effect func(w *cloud, k *cluster, j *job, at time.Time) error
}

// A real create takes 50 minutes. The simulated one takes 13, so that it fits in a demo.
var steps = map[state][]step{
	creating: {{30 * time.Second, checkEarly}, {150 * time.Second, deploy}, {8 * time.Minute, injectFailure},
		{13 * time.Minute, finishInstall}},
	updating: {{30 * time.Second, checkEarly}, {45 * time.Second, injectFailure}, {time.Minute, checkLate}},
	deleting: {{time.Minute, checkDeletion}, {4 * time.Minute, injectFailure}, {520 * time.Second, finishDeletion}},
}

func (w *cloud) operate(k *cluster, doing state, now time.Time) *job {
	k.Properties.State, k.Started, k.FailedWhile = doing, now, ""
	return w.begin(k.ID, doing, now)
}

// advance runs the steps that are due, and reports whether there were any.
func (w *cloud) advance(k *cluster, j *job, now clock.Clock) bool {
	before, all := j.Done, steps[j.Doing]
	for j.End.IsZero() && now.Passed(j.Start, all[j.Done].at) {
		at := now.End(j.Start, all[j.Done].at)
		j.Failure = faultOf(all[j.Done].effect(w, k, j, at))
		switch j.Done++; {
		case j.Failure != nil:
			j.End, k.Properties.State, k.FailedWhile = at, failed, j.Doing
		case j.Done == len(all):
			j.End, k.Properties.State = at, succeeded
		}
	}
	return j.Done > before
}

func checkEarly(w *cloud, k *cluster, _ *job, at time.Time) error {
	if err := w.checkDynamic(k, at); err != nil && !isTransient(faultOf(err)) {
		return err
	}
	return nil
}

func checkLate(w *cloud, k *cluster, _ *job, at time.Time) error { return w.checkDynamic(k, at) }

func injectFailure(_ *cloud, _ *cluster, j *job, _ time.Time) error {
	if j.Injected == nil {
		return nil
	}
	return j.Injected
}

func deploy(w *cloud, k *cluster, _ *job, at time.Time) error {
	if err := w.checkDynamic(k, at); err != nil {
		return err
	}
	p := &k.Properties
	r, _ := w.environment().region(k.Region)
	switch g := w.Groups.get(p.Cluster.GroupID); {
	case !r.canPlace(p.Master.VMSize, p.Workers[0].VMSize):
		return internalError()
	case !k.Custom && w.Clusters.find(func(other *cluster) bool { return other.Deployed && other.FQDN == k.FQDN }) != nil:
		return invalid("DuplicateDomain", "The provided domain '%s' is already in use by a cluster.", p.Cluster.Domain)
	case g != nil && !strings.EqualFold(g.ManagedBy, k.ID):
		return invalid("ClusterResourceGroupAlreadyExists", "Resource group %s must not already exist.", p.Cluster.GroupID)
	}
	if err := w.checkDeployment(k); err != nil {
		return err
	}
	g := w.addGroup(nameOf(p.Cluster.GroupID), k.Region)
	g.ManagedBy, k.Deployed = k.ID, true
	if p.Network.PreconfiguredNSG != enabled {
		nsg := &securityGroup{header: g.member(securityGroupType, nameOf(k.securityGroupID()))}
		w.SecurityGroups.put(nsg.ID, nsg)
		for _, id := range k.subnetIDs() {
			s := w.Subnets.get(id)
			s.Properties.SecurityGroup = &reference{nsg.ID}
			s.touch()
		}
	}
	master := w.Subnets.get(p.Master.SubnetID)
	master.Properties.LinkPolicies = disabled
	w.VNets.get(topOf(master.ID)).touch()
	k.APIIP = w.freeAddress(p.API.Visibility, master)
	k.IngressIP = w.freeAddress(p.Ingresses[0].Visibility, w.Subnets.get(p.Workers[0].SubnetID))
	return nil
}

// freeAddress returns an address that no cluster uses. A private address is in the given subnet.
func (w *cloud) freeAddress(visibility string, s *subnet) string {
	for n := 0; ; n++ {
		address := fmt.Sprintf("203.0.%d.%d", 113+n/240, 10+n%240)
		if visibility == private {
			ip := s.span().Addr()
			for range 4 + n {
				ip = ip.Next()
			}
			address = ip.String()
		}
		if w.Clusters.find(func(k *cluster) bool {
			return (k.APIIP == address || k.IngressIP == address) && (visibility == public || within(k.subnetIDs()[0], topOf(s.ID)))
		}) == nil {
			return address
		}
	}
}

func finishInstall(_ *cloud, k *cluster, _ *job, _ time.Time) error {
	k.Installed = true
	return nil
}

func checkDeletion(w *cloud, k *cluster, _ *job, _ time.Time) error {
	provider := w.principalOf(providerAppID)
	if provider == nil {
		return internalError()
	}
	for _, id := range k.subnetIDs() {
		if k.Deployed && !allowed(w.granted(provider.ID, id), vnetType+"/subnets/write") {
			return invalid("InvalidLinkedSubnet", "Failed to get subnet '%s'.", id)
		}
	}
	return nil
}

func finishDeletion(w *cloud, k *cluster, j *job, at time.Time) error {
	if err := checkDeletion(w, k, j, at); err != nil {
		return err
	}
	if k.Deployed {
		for _, r := range w.attached(k.securityGroupID()) {
			s := w.Subnets.get(r.ID)
			s.Properties.SecurityGroup = nil
			s.touch()
			w.VNets.get(topOf(s.ID)).touch()
		}
		w.remove(k.Properties.Cluster.GroupID)
	}
	w.remove(k.ID)
	return nil
}
