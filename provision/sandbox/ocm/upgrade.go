package ocm

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/clock"
	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const (
	minNotice = 5 * time.Minute

	manual    = "manual"
	automatic = "automatic"
)

// upgrade is an upgrade policy. A completed policy is deleted. An automatic policy never starts an upgrade.
type upgrade struct {
	Spec    upgradeSpec
	Created time.Time
	Started bool
}

type upgradeSpec struct {
	link
	ClusterID    string    `json:"cluster_id"`
	PoolID       string    `json:"node_pool_id,omitempty"`
	UpgradeType  string    `json:"upgrade_type"`
	ScheduleType string    `json:"schedule_type"`
	Schedule     string    `json:"schedule,omitempty"`
	Minors       bool      `json:"enable_minor_version_upgrades"`
	Version      string    `json:"version,omitempty"`
	NextRun      time.Time `json:"next_run"`
}

type upgradeState struct {
	link
	Value       string `json:"value"`
	Description string `json:"description"`
}

type upgradeOutput struct {
	upgradeSpec
	State *upgradeState `json:"state,omitempty"`
}

// upgradable is a classic cluster, a hosted control plane or a node pool. Each has one policy at most.
type upgradable struct {
	*cluster
	kind, upgradeType, href string
	poolID                  string
	version                 *versionRef
	policy                  **upgrade
	duration                time.Duration
}

func (k *cluster) ownUpgradable() upgradable {
	if k.hosted() {
		return upgradable{k, "ControlPlaneUpgradePolicy", "ControlPlane", k.Spec.Href + "/control_plane", "", &k.Spec.Version, &k.Upgrade,
			20 * time.Minute}
	}
	return upgradable{k, "UpgradePolicy", "OSD", k.Spec.Href, "", &k.Spec.Version, &k.Upgrade, time.Hour}
}

func (k *cluster) poolUpgradable(p *nodePool) upgradable {
	return upgradable{k, "NodePoolUpgradePolicy", "NodePool", p.Spec.Href, p.Spec.ID, &p.Spec.Version, &p.Upgrade, 15 * time.Minute}
}

type upgradeOperation func(*call, upgradable) (wire.Reply, error)

func ofCluster(hosted bool, operate upgradeOperation) clusterOperation {
	return func(c *call, k *cluster) (wire.Reply, error) {
		if k.hosted() != hosted {
			return wire.Reply{}, invalid("The upgrade policies of cluster '%s' are at '%s/upgrade_policies'", k.Spec.ID,
				k.ownUpgradable().href)
		}
		return operate(c, k.ownUpgradable())
	}
}

func ofPool(operate upgradeOperation) clusterOperation {
	return ifHosted(func(c *call, k *cluster) (wire.Reply, error) {
		p, err := k.pool(c.ids[1])
		if err != nil {
			return wire.Reply{}, err
		}
		return operate(c, k.poolUpgradable(p))
	})
}

// onUpgrade wraps an operation whose path ends in the id of a policy.
func onUpgrade(operate upgradeOperation) upgradeOperation {
	return func(c *call, u upgradable) (wire.Reply, error) {
		if id := c.ids[len(c.ids)-1]; *u.policy == nil || (*u.policy).Spec.ID != id {
			return wire.Reply{}, notFound("Upgrade policy with id '%s' not found for cluster '%s'", id, u.Spec.ID)
		}
		return operate(c, u)
	}
}

func (p *upgrade) state() *upgradeState {
	switch {
	case p.Spec.ScheduleType == automatic:
		return &upgradeState{Value: "pending", Description: "Upgrade policy defined, pending scheduling."}
	case p.Started:
		return &upgradeState{Value: "started", Description: "Upgrade started."}
	}
	return &upgradeState{Value: "scheduled", Description: "Upgrade scheduled."}
}

// output omits the state of a classic cluster's policy, which has its own path.
func (u upgradable) output() upgradeOutput {
	out := upgradeOutput{upgradeSpec: (*u.policy).Spec}
	if u.hosted() {
		out.State = (*u.policy).state()
	}
	return out
}

func listUpgrades(c *call, u upgradable) (wire.Reply, error) {
	var policies []upgradeOutput
	if *u.policy != nil {
		policies = append(policies, u.output())
	}
	return list(c, policies, "")
}

func getUpgrade(_ *call, u upgradable) (wire.Reply, error) { return ok(u.output()) }

func getUpgradeState(_ *call, u upgradable) (wire.Reply, error) { return ok((*u.policy).state()) }

func deleteUpgrade(_ *call, u upgradable) (wire.Reply, error) {
	if p := *u.policy; p.Started {
		return wire.Reply{}, invalid("Upgrade policy '%s' has started, and can't be cancelled", p.Spec.ID)
	}
	*u.policy = nil
	return noContent()
}

func createUpgrade(c *call, u upgradable) (wire.Reply, error) {
	s, err := decode[upgradeSpec](c)
	switch {
	case err != nil:
	case s.UpgradeType != u.upgradeType:
		err = invalid("Attribute 'upgrade_type' must be '%s'", u.upgradeType)
	case differs(s.ClusterID, u.Spec.ID) || differs(s.PoolID, u.poolID):
		err = invalid("Attributes 'cluster_id' and 'node_pool_id' must match the path")
	case *u.policy != nil:
		err = invalid("An upgrade policy already exists: '%s'", (*u.policy).Spec.ID)
	case s.ScheduleType == manual:
		err = u.admitManual(c, s)
	case s.ScheduleType != automatic:
		err = invalid("Attribute 'schedule_type' must be '%s' or '%s'", manual, automatic)
	case len(strings.Fields(s.Schedule)) != 5 || s.Version != "" || !s.NextRun.IsZero():
		err = invalid("An automatic upgrade policy takes a cron expression in 'schedule', and neither 'version' nor 'next_run'")
	default:
		s.NextRun = c.Now.Add(7 * 24 * time.Hour).Truncate(time.Hour)
	}
	if err != nil {
		return wire.Reply{}, err
	}
	if c.DryRun {
		return noContent()
	}
	s.link, s.ClusterID, s.PoolID = linkTo(u.kind, u.href+"/upgrade_policies", wire.UUID()), u.Spec.ID, u.poolID
	*u.policy = &upgrade{Spec: s, Created: c.Now}
	return created(u.output())
}

func (u upgradable) admitManual(c *call, s upgradeSpec) error {
	switch {
	case s.Schedule != "":
		return invalid("A manual upgrade policy takes no 'schedule'")
	case s.NextRun.Sub(c.Now) < minNotice:
		return invalid("Attribute 'next_run' must be at least 5 minutes from now")
	case !slices.Contains(u.availableUpgrades(), s.Version):
		return invalid("Version '%s' is not among the available upgrades of version '%s'", s.Version, u.version.RawID)
	case u.poolID != "":
		return nil
	}
	if missing := u.missingGates(s.Version); len(missing) > 0 {
		return &gateFault{fault{http.StatusBadRequest, "There are missing version gate agreements for this cluster. See details."}, missing}
	}
	if !u.usesSTS() || u.hosted() {
		return nil
	}
	sts := u.Spec.AWS.STS
	for _, arn := range []string{sts.RoleARN, sts.SupportRoleARN, sts.InstanceRoles.Worker, sts.InstanceRoles.Master} {
		role := c.account.Role(arn)
		if role == nil {
			return invalid("Role '%s' does not exist", arn)
		}
		if err := checkClassicRole(role, semver.MustParse(s.Version)); err != nil {
			return err
		}
	}
	return nil
}

// availableUpgrades never includes a version beyond a cluster's channel, or newer than a node pool's control plane.
func (u upgradable) availableUpgrades() []string {
	v, _ := findVersion(u.version.ID)
	return slices.DeleteFunc(slices.Clone(v.AvailableUpgrades), func(raw string) bool {
		if u.poolID == "" {
			return !u.inChannel(raw)
		}
		return semver.MustParse(raw).GreaterThan(semver.MustParse(u.Spec.Version.RawID))
	})
}

func (k *cluster) settleUpgrades(now clock.Clock) bool {
	changed := k.ownUpgradable().advanceUpgrade(now)
	for _, p := range k.Pools {
		changed = k.poolUpgradable(p).advanceUpgrade(now) || changed
	}
	return changed
}

func (u upgradable) advanceUpgrade(now clock.Clock) bool {
	p := *u.policy
	if p == nil || p.Spec.ScheduleType != manual {
		return false
	}
	switch notice := p.Spec.NextRun.Sub(p.Created); {
	case now.Passed(p.Created, notice+u.duration):
		v, _ := findVersion(versionID(p.Spec.Version, u.version.group()))
		u.version.link, u.version.RawID, *u.policy = v.link, v.RawID, nil
	case !p.Started && now.Passed(p.Created, notice):
		p.Started = true
	default:
		return false
	}
	return true
}
