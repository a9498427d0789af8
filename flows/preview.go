package flows

import (
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/cost"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// Check is the result of one preflight check. It passed if it has no problems.
type Check struct {
	Name     string        `json:"name"`
	Problems spec.Problems `json:"problems,omitempty"`
	// Warning has a line for each thing that could not be checked or needs review. It does not stop a run.
	Warning string `json:"warning,omitzero" text:"lines"`

	// Found is what the check learned, such as who is signed in.
	Found string `json:"found,omitzero"`

	// Demands are the plan's shares of the quotas that the check compared it with.
	Demands []Demand `json:"-"`

	// faults are the failed requests among the problems.
	faults []error
	// questions counts the problems that only the user can settle, with --adopt.
	questions int
}

// Fail records that the check could not be made. A nil error is ignored; it reports whether there was one.
func (c *Check) Fail(doing string, err error) bool {
	if err != nil {
		c.Problems.Add("", "could not "+doing+": "+err.Error(), "")
		c.faults = append(c.faults, err)
	}
	return err != nil
}

// Ask records an ownership question that only the user can answer.
func (c *Check) Ask(key, question, howToAnswer string) {
	c.Problems.Add(key, question, howToAnswer)
	c.questions++
}

func (c *Check) Warn(text string) {
	c.Warning = strings.TrimPrefix(c.Warning+"\n"+provision.Printable(text), "\n")
}

func failedCheck(name, key string, err error) []Check {
	check := Check{Name: name}
	check.Problems.Add(key, err.Error(), "")
	return []Check{check}
}

// Preview is what a person sees before confirming: the target, the resolved spec, the preflight checks and the changes.
type Preview struct {
	Operation state.Operation    `json:"-"`
	Target    state.Target       `json:"target"`
	Resolved  spec.Spec          `json:"-"`
	Checks    []Check            `json:"checks"`
	Changes   []provision.Change `json:"changes"`
	// Unmanaged is what the spec does not describe. Those that are to be pruned are among the Changes too.
	Unmanaged []provision.Unmanaged `json:"unmanaged"`
	// Kept is what a destroy leaves. Only a dry run finds out what stays because something else uses it.
	Kept []provision.Kept `json:"kept,omitempty"`
	// Typed is the spec that was previewed.
	Typed spec.Spec `json:"-"`
	// Before is the resolved spec of the last operation. It is zero for a run that starts from scratch.
	Before spec.Spec `json:"-"`
	// Gates are the upgrade gates that the user must agree to for these changes.
	Gates []provision.UpgradeGate `json:"gates,omitempty"`
	// Cost is what the resolved spec costs to run, and CostBefore what the stored spec costs.
	// A destroy has only CostBefore, and a new or unfinished run only Cost.
	Cost       *cost.Estimate `json:"cost,omitzero"`
	CostBefore *cost.Estimate `json:"costBefore,omitzero"`
	// ExpiresAt is zero for a run without an expiry. Expired means that the time had passed when the preview began.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	Expired   bool      `json:"expired,omitzero"`
	// NewCaller means that someone else began the operation that this one resumes.
	NewCaller bool `json:"-"`
	// Protected is set if the changes may not be made, because the run's resources were exported to another tool.
	Protected error `json:"-"`

	begin state.Begin
	// seq is the journal's Seq when the preview was computed.
	seq     int
	engine  *provision.Engine
	plan    *provision.Plan
	secrets map[string]state.Secret
	spent   []string
	known   *Secrets
	// discovered are the run's resources that the journal lacks, and unknown are the tagged resources that led to them.
	discovered []state.Node
	unknown    []provision.Tagged
	request    Request
	resuming   bool
}

// Problems returns the problems of all checks. If there are any, nothing may be applied.
func (p Preview) Problems() spec.Problems {
	var all spec.Problems
	for _, check := range p.Checks {
		all = append(all, check.Problems...)
	}
	return provision.Escaped(all)
}

// Rejection is a preflight that did not pass. Nothing was changed.
type Rejection struct {
	Problems spec.Problems
	// SignIn means that credentials are missing or have expired.
	SignIn bool
	// Outage means that the only problem is a service that did not respond.
	Outage bool
	// Refused means that a service refused a request permanently, for example for lack of permission.
	Refused bool
	// Asks means that the only problem is a question for the user.
	Asks bool
}

func (r *Rejection) Error() string { return r.Problems.Error() }

// Rejection is nil if every check passed.
func (p Preview) Rejection() *Rejection {
	r := &Rejection{Problems: p.Problems()}
	if len(r.Problems) == 0 {
		return nil
	}
	outages, questions := 0, 0
	for _, check := range p.Checks {
		questions += check.questions
		for _, err := range check.faults {
			r.SignIn = r.SignIn || provision.Is(err, provision.SignIn)
			r.Refused = r.Refused || provision.Is(err, provision.Permanent)
			if isOutage(err) {
				outages++
			}
		}
	}
	r.Outage, r.Asks = outages == len(r.Problems), questions == len(r.Problems)
	return r
}

func isOutage(err error) bool {
	return provision.Is(err, provision.Transient) || provision.Is(err, provision.Throttled)
}

// Passed takes the results of a preview, and returns its rejection as the error if a check has failed.
func Passed(p *Preview, err error) (*Preview, error) {
	if err != nil {
		return nil, err
	} else if rejection := p.Rejection(); rejection != nil {
		return nil, rejection
	}
	return p, nil
}

// LeftAlone lists the unmanaged resources that are not to be pruned.
func (p Preview) LeftAlone() []provision.Unmanaged {
	pruned := func(u provision.Unmanaged) bool { return slices.Contains(p.begin.Prune, u.Resource) }
	return slices.DeleteFunc(slices.Clone(p.Unmanaged), pruned)
}

// Clean reports whether a destroy has found none of the run's resources.
func (p Preview) Clean() bool { return len(p.begin.Steps)+len(p.unknown) == 0 }

// Undecided reports whether an apply would stop before its first write, to ask whether to prune.
func (p Preview) Undecided() bool { return p.begin.Undecided }

// Failures are the resources that the service reports as failed. An apply would stop at them.
func (p Preview) Failures() provision.StepErrors {
	if p.plan == nil {
		return nil
	}
	return p.plan.Failures()
}

// rejected is nil if every check passed.
func rejected(checks []Check) error {
	if rejection := (Preview{Checks: checks}).Rejection(); rejection != nil {
		return rejection
	}
	return nil
}
