package provision

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/state"
)

// Class says what a failed request means, and so what the engine does next.
type Class int

// The classes. For every class except Transient, the request is known to have had no effect.
const (
	// Transient: a server error or a lost reply. The request may have taken effect.
	Transient Class = iota
	// Throttled: too many requests.
	Throttled
	// Lagging: refused, perhaps only because a recent write has not propagated yet.
	Lagging
	// Missing: the service itself says that something does not exist.
	Missing
	// Conflict: the resource already exists.
	Conflict
	// SpentToken: the create's client token belongs to a resource that has been deleted.
	SpentToken
	// SignIn: the credentials are missing or have expired.
	SignIn
	// Permanent: refused, and asking again will not help.
	Permanent
)

// Fault is a failed request to a service.
type Fault struct {
	Class Class
	// Code is the service's own name for the error, if it gave one.
	Code       string
	Message    string
	RetryAfter time.Duration
	// ServiceText is the service's original text. In Message, that text may be redacted or withheld.
	ServiceText state.Secret
	// Denied is set if the caller lacks a permission.
	Denied *Denial
}

func (f *Fault) Error() string { return Printable(f.Message) }

// Is reports whether err is a Fault of the class.
func Is(err error, class Class) bool {
	fault, ok := errors.AsType[*Fault](err)
	// What shared storage reports about its own objects says nothing about a resource.
	return ok && fault.Class == class && (class != Missing && class != Conflict || !state.FromStorage(err))
}

// HasCode reports whether err is a Fault with the service's code.
func HasCode(err error, code string) bool {
	fault, ok := errors.AsType[*Fault](err)
	return ok && fault.Code == code
}

// Mentions reports whether err is a Fault whose service used the phrase, in any letter case.
func Mentions(err error, phrase string) bool {
	fault, ok := errors.AsType[*Fault](err)
	return ok && strings.Contains(strings.ToLower(fault.ServiceText.Reveal()), strings.ToLower(phrase))
}

// RetryAfter reads that header of a reply, in seconds or as a date. It is 0 if there is none.
func RetryAfter(header http.Header) time.Duration {
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 32)
	return time.Duration(seconds) * time.Second
}

// Unreadable is the fault for a reply that may come from a proxy. Even a 404 then proves nothing about the resource.
func Unreadable(service string, reply *http.Response) *Fault {
	fault := &Fault{Class: Transient, RetryAfter: RetryAfter(reply.Header),
		Message: fmt.Sprintf("%s's address answered %s, without a readable reply", service, reply.Status)}
	if reply.StatusCode == http.StatusTooManyRequests {
		fault.Class = Throttled
	}
	return fault
}

// Refusal explains why the spec cannot be applied to the existing resources.
type Refusal struct {
	// Key is the spec key at fault, if one is.
	Key         string
	Reason, Fix string
	// Fixed is set if the cause is inputs that cannot change in place.
	Fixed *FixedInputs
}

// FixedInputs lets a caller explain such a refusal in the terms of the spec.
type FixedInputs struct {
	// Cluster means that the resource is the cluster, whose inputs come from all over the spec.
	Cluster bool
	// Limit is Node.Limit.
	Limit string
}

func (r *Refusal) Error() string { return Printable(r.Reason + "; " + r.Fix) }

// Failure is a resource that the service reports as failed. Retrying does not help.
type Failure struct {
	Reason string
	// Cluster is set if the resource is a cluster, and Install if that cluster has never been ready.
	Cluster, Install bool
}

func (f *Failure) Error() string { return f.Reason }

// ActionRequired blocks a node and its dependents until the user decides.
// Flags are the flags of `resume` that give the decision.
type ActionRequired struct {
	Reason, Flags string
	// HoldsDeletes also postpones deleting resources that were removed from the spec, because the blocked nodes may replace them.
	HoldsDeletes bool
	// Team is the area, if the node waits for another team instead of the user.
	Team Area
}

func (q *ActionRequired) Error() string { return Printable(q.Reason) }

// AdoptNone is the answer to an ownership question that means that the run created none of the candidates.
const AdoptNone = "none"

func clockTime(t time.Time) string { return t.UTC().Format("15:04:05 UTC") }

func holdsDeletes(step *StepError) bool {
	question, asked := errors.AsType[*ActionRequired](step)
	return asked && question.HoldsDeletes
}

func isActionRequired(err error) bool {
	_, asked := errors.AsType[*ActionRequired](err)
	return asked
}

// InUse is the error of a Delete when something else still uses the resource.
type InUse struct {
	Reason string
	// By are the cloud ids of the users, if only a read says that they exist.
	By []string
}

func (u *InUse) Error() string { return u.Reason }

// StepError is the error of one node.
type StepError struct {
	ID  string
	Err error
}

func (e *StepError) Error() string { return e.ID + ": " + e.Err.Error() }

func (e *StepError) Unwrap() error { return e.Err }

// StepErrors contains the error of every node that failed.
type StepErrors []*StepError

func (es StepErrors) Error() string { return errors.Join(es.Unwrap()...).Error() }

func (es StepErrors) Unwrap() []error {
	errs := make([]error, len(es))
	for i, e := range es {
		errs[i] = e
	}
	return errs
}

// anyFailure reports whether any step failed, as opposed to waiting for the user.
func (es StepErrors) anyFailure() bool {
	return slices.ContainsFunc(es, func(e *StepError) bool { return !isActionRequired(e) })
}

func (es StepErrors) orNil() error {
	if len(es) == 0 {
		return nil
	}
	return es
}
