package flows

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// expiresSoon is how long an install can take. A plan warns of an expiry that is nearer.
const expiresSoon = time.Hour

// ExpiryTime formats the time of an expiry for people.
func ExpiryTime(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 MST") }

// TimeLeft says roughly how far away a time is, such as "in 3d" or "5h ago".
func TimeLeft(at, now time.Time) string {
	const day = 24 * time.Hour
	span, amount := at.Sub(now).Abs(), ""
	switch {
	case span >= 2*day:
		amount = fmt.Sprintf("%dd", span.Round(day)/day)
	case span >= 2*time.Hour:
		amount = fmt.Sprintf("%dh", span.Round(time.Hour)/time.Hour)
	default:
		amount = fmt.Sprintf("%dm", max(span.Round(time.Minute)/time.Minute, 1))
	}
	if now.Before(at) {
		return "in " + amount
	}
	return amount + " ago"
}

// DescribeExpiry gives the time of an expiry, and how far away it is. It is empty for the zero time.
func DescribeExpiry(at, now time.Time) string {
	if at.IsZero() {
		return ""
	}
	return ExpiryTime(at) + " (" + TimeLeft(at, now) + ")"
}

// expiryAfter is the expiry that a spec gives a run which was created at that time.
func expiryAfter(created time.Time, s spec.Spec) state.Expiry {
	created = created.UTC().Truncate(time.Second)
	if s.Lifetime() == 0 {
		return state.Expiry{Created: created}
	}
	return state.Expiry{Created: created, At: created.Add(s.Lifetime())}
}

// wantedExpiry is the run's expiry once the request's spec is applied. An omitted key removes the expiry,
// because nothing may be deleted at a time that its file no longer shows.
func (req Request) wantedExpiry() state.Expiry {
	run := req.Run
	if run.RunID != req.RunID {
		run = &state.Run{}
	}
	if req.Typed.Lifetime() == 0 {
		return state.Expiry{Created: run.Expiry.Created}
	}
	return expiryAfter(cmp.Or(run.Created(), req.Began), req.Typed)
}

// Tags returns the user's tags together with those that record the run's expiry.
func (req Request) Tags() map[string]string { return provision.WithExpiry(req.Typed.Tags, req.Expiry) }

// checkExpiry tells the user when an apply's run expires. It returns no check for a spec without the key.
func checkExpiry(req Request) []Check {
	if req.Expiry.At.IsZero() {
		return nil
	}
	name, at := req.Typed.Name, DescribeExpiry(req.Expiry.At, req.Began)
	check := Check{Name: "Expiry", Found: at}
	if req.Imported() && req.RunID == req.Run.RunID {
		check.Problems.Add("expiresAfter", "has no effect, because "+name+" was imported and shiftwiz never destroys it", "remove the key")
		return []Check{check}
	}
	switch {
	case req.Expiry.Passed(req.Began):
		check.Warn(fmt.Sprintf("%s expired at %s, because expiresAfter counts from its creation at %s. "+
			"The next `shiftwiz destroy --expired` deletes it; to keep it, raise or remove expiresAfter",
			name, at, ExpiryTime(req.Expiry.Created)))
	case req.Expiry.At.Sub(req.Began) < expiresSoon:
		check.Warn(fmt.Sprintf("%s expires at %s, and `shiftwiz destroy --expired` then deletes it", name, at))
	}
	if req.RunID != req.Run.RunID && req.Run.Expiry.Passed(req.Began) {
		check.Warn(name + " has expired and was destroyed, and an apply creates it again; if it is no longer needed, delete its spec")
	}
	if spec.On(req.Typed.DeleteProtection) {
		check.Warn("`shiftwiz destroy --expired` cannot delete " + name + " while it has delete protection")
	}
	return []Check{check}
}

// taggedExpiry is the latest expiry on the resources. They differ while a change of the expiry is unfinished.
func taggedExpiry(tagged []provision.Tagged) (latest state.Expiry) {
	for _, t := range tagged {
		if e := provision.ExpiryOf(t.Tags); e.At.After(latest.At) {
			latest = e
		}
	}
	return latest
}

// recoveredExpiry is the expiry that a recovery's file gives the run, counted from the creation that the tags record.
func recoveredExpiry(req Request, onTags state.Expiry) state.Expiry {
	if onTags.At.IsZero() && req.Typed.Lifetime() == 0 {
		return state.Expiry{}
	}
	return expiryAfter(cmp.Or(onTags.Created, req.Began), req.Typed)
}

// settleExpiry handles a recovery whose file and tags disagree. Either may be out of date, so the run gets the longer life.
func (a *Adoption) settleExpiry(onTags state.Expiry) {
	inFile, kept := a.begin.Expiry.At, &a.begin.Expiry.At
	if inFile.Equal(onTags.At) {
		return
	}
	if onTags.At.IsZero() || !inFile.IsZero() && onTags.At.After(inFile) {
		*kept = onTags.At
	}
	describe := func(at time.Time) string {
		if at.IsZero() {
			return "none"
		}
		return ExpiryTime(at)
	}
	check := Check{Name: "Expiry"}
	check.Warn(fmt.Sprintf("the expiry is %s in the tags, but %s in the file; until the file is applied, it is %s",
		describe(onTags.At), describe(inFile), describe(*kept)))
	a.Checks = append(a.Checks, check)
}

// Spared is why a destroy under Runner.OnlyExpired leaves a run alone: its life has been extended. That is not a failure.
type Spared struct{ Reason string }

func (s *Spared) Error() string { return s.Reason }

func extended(name string) error {
	return &Spared{name + " is not destroyed, because its life has been extended in the meantime"}
}

// explainRace is for an operation that another process has kept from starting. That process may have extended the run's life.
func (r *Runner) explainRace(name string, err error) error {
	if r.OnlyExpired {
		if run, unread := r.Home.Read(name); unread == nil && !run.Expiry.Passed(time.Now()) {
			return extended(name)
		}
	}
	return err
}

// requireExpired checks the journal that a destroy is planned from. Start refuses the plan if that journal changes afterwards.
// The tags count too, because the life may have been extended from another state directory.
func (r *Runner) requireExpired(req Request, tagged []provision.Tagged) error {
	switch run, onTags := req.Run, taggedExpiry(tagged); {
	case !r.OnlyExpired:
		return nil
	case !run.Expiry.Passed(req.Began):
		return extended(run.Name)
	case run.Operation == state.Apply && onTags.At.After(req.Began):
		return &Spared{fmt.Sprintf("%s is not destroyed, because it is tagged to expire at %s, later than its journal says. "+
			"Apply its current spec, or destroy it by name", run.Name, DescribeExpiry(onTags.At, req.Began))}
	default:
		return nil
	}
}

// Expired lists the runs that are past their expiry and may still have resources, and returns the errors of unreadable runs.
func (r *Runner) Expired() ([]Status, error) {
	all, err := r.List(Full)
	// A destroyed run has a next step only while something is kept.
	return slices.DeleteFunc(all, func(s Status) bool { return !s.Expired || !s.Exists() && s.Next == nil }), err
}

// HasLapsed reports whether the spec's run has expired, and is destroyed or partly destroyed, so that an apply would bring it back.
// It is false if the run cannot be read. A preview under Runner.SkipExpired then checks again.
func (r *Runner) HasLapsed(s spec.Spec) bool {
	if s.Lifetime() == 0 {
		return false
	}
	run, err := r.Home.ReadSummary(s.Name)
	return err == nil && lapsed(run, s)
}

// lapsed is false for a spec with another expiresAfter, which asks for a new life.
func lapsed(run *state.Run, s spec.Spec) bool {
	return run.Operation == state.Destroy && run.Expiry.Passed(time.Now()) && resolvedSpec(run).Lifetime() == s.Lifetime()
}
