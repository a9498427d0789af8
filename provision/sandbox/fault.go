package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// Fault is a rule that makes requests fail. It applies to every process that uses the sandbox.
type Fault struct {
	// Kinds are names from FaultKinds. A request gets one of the kinds that apply to it, at random.
	Kinds []string `json:"kinds"`
	// Service and Action match those of a Request. They may have wildcards, and match everything if empty.
	Service string `json:"service,omitzero"`
	Action  string `json:"action,omitzero"`
	// Writes limits the rule to requests that ask for a change.
	Writes bool `json:"writes,omitzero"`
	// Skip is the number of matching requests to let through first. Times is the most requests to affect, or 0 for no limit.
	Skip  int `json:"skip,omitzero"`
	Times int `json:"times,omitzero"`
	// Rate is the fraction of matching requests to affect. 0 means all.
	Rate float64 `json:"rate,omitzero"`
	Seed uint64  `json:"seed,omitzero"`
	// Seconds, Status and Message override the defaults of a kind.
	Seconds float64 `json:"seconds,omitzero"`
	Status  int     `json:"status,omitzero"`
	Message string  `json:"message,omitzero"`

	// Seen counts the matching requests, and Met counts those that were affected.
	Seen int `json:"seen"`
	Met  int `json:"met"`
}

var services = strings.Fields("sts iam ec2 s3 kms secretsmanager servicequotas pricing sso ocm login arm graph blob keyvault prices kube")

func matches(pattern, name string) bool {
	matched, _ := path.Match(strings.ToLower(cmp.Or(pattern, "*")), strings.ToLower(name)) // Check has validated the pattern.
	return matched
}

// Check returns an error if the rule is invalid.
func (f Fault) Check() error {
	var names []string
	for _, kind := range faultKinds {
		names = append(names, kind.Name)
	}
	unknown := slices.IndexFunc(f.Kinds, func(name string) bool { return !slices.Contains(names, name) })
	_, badAction := path.Match(f.Action, "")
	switch {
	case len(f.Kinds) == 0:
		return errors.New("a fault needs a kind; use one of " + strings.Join(names, ", "))
	case unknown >= 0:
		return fmt.Errorf("%q is not a kind of fault; use one of %s", f.Kinds[unknown], strings.Join(names, ", "))
	case !slices.ContainsFunc(services, func(service string) bool { return matches(f.Service, service) }):
		return fmt.Errorf("%q matches no service; use one of %s", f.Service, strings.Join(services, ", "))
	case badAction != nil:
		return fmt.Errorf("the action %q is not a valid pattern; use * to match any text", f.Action)
	case !(f.Rate >= 0 && f.Rate <= 1):
		return fmt.Errorf("the rate is %v; use a fraction between 0 and 1, such as 0.2", f.Rate)
	case f.Skip < 0 || f.Times < 0 || f.Seconds < 0:
		return errors.New("a fault's counts and duration cannot be negative")
	case f.Status != 0 && (f.Status < http.StatusOK || f.Status > 599):
		return fmt.Errorf("the status is %d; use 200 to 599", f.Status)
	}
	return nil
}

// injection is the fault that is injected into one request. The zero value has no effect.
type injection struct {
	FaultKind
	status  int
	message string
}

func (m injection) time() time.Duration { return time.Duration(m.Seconds * float64(time.Second)) }

func (f Fault) injections() (all []injection) {
	for _, kind := range faultKinds {
		if slices.Contains(f.Kinds, kind.Name) {
			kind.Seconds = cmp.Or(f.Seconds, kind.Seconds)
			all = append(all, injection{kind, f.Status, f.Message})
		}
	}
	return all
}

// apply counts a request if it matches the rule, and returns the fault to inject. The random choice depends only on the seed
// and the count, so that a resumed run continues the sequence instead of restarting it.
func (f *Fault) apply(call wire.Call) (m injection, counted bool) {
	applicable := slices.DeleteFunc(f.injections(), func(m injection) bool { return m.appliesTo != nil && !m.appliesTo(call) })
	if len(applicable) == 0 || f.Writes && !call.Mutating || !matches(f.Service, call.Service) || !matches(f.Action, call.Action) ||
		f.Times > 0 && f.Met >= f.Times {
		return injection{}, false
	}
	f.Seen++
	random := rand.New(rand.NewPCG(f.Seed, uint64(f.Seen)))
	if f.Seen <= f.Skip || random.Float64() >= cmp.Or(f.Rate, 1) {
		return injection{}, true
	}
	f.Met++
	return applicable[random.IntN(len(applicable))], true
}

// faultsDir stores the rules separately from the world, so that counting a read does not rewrite the whole world.
func (s *Sandbox) faultsDir() string { return filepath.Join(s.options.Dir, "faults") }

// rules loads the fault rules. The caller must hold the store's lock.
func (s *Sandbox) rules() (*[]Fault, error) {
	if !s.faults.Exists() {
		return &[]Fault{}, nil
	}
	rules, err := s.faults.Load()
	if err != nil {
		return nil, fmt.Errorf("reading the sandbox's faults: %w; remove them with: shiftwiz sandbox fault clear", err)
	}
	return rules, nil
}

// chooseFault returns the fault from the first rule that affects the request.
func (s *Sandbox) chooseFault(call wire.Call) (injected injection, err error) {
	rules, err := s.rules()
	if err != nil {
		return injection{}, err
	}
	changed := false
	for i := 0; i < len(*rules) && injected.Name == ""; i++ {
		var counted bool
		injected, counted = (*rules)[i].apply(call)
		changed = changed || counted
	}
	if changed {
		err = s.faults.Save(rules)
	}
	return injected, err
}

// AddFault adds a rule after the existing rules.
func (s *Sandbox) AddFault(f Fault) error {
	if err := f.Check(); err != nil {
		return err
	}
	return s.store.Locked(func() error {
		rules, err := s.rules()
		if err := errors.Join(err, os.MkdirAll(s.faultsDir(), 0o700)); err != nil {
			return err
		}
		return s.faults.Save(new(append(slices.Clone(*rules), f)))
	})
}

// Faults lists the rules, with their counts.
func (s *Sandbox) Faults() (all []Fault, err error) {
	err = s.store.Locked(func() error {
		rules, err := s.rules()
		if err == nil {
			all = slices.Clone(*rules)
		}
		return err
	})
	return all, err
}

// ClearFaults removes every rule.
func (s *Sandbox) ClearFaults() error {
	return s.store.Locked(func() error { return os.RemoveAll(s.faultsDir()) })
}
