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

// Fault is a rule that makes requests go wrong. Every process that uses the sandbox follows it.
type Fault struct {
	// Kinds are names from FaultKinds. A request meets one of those that suit it, at random.
	Kinds []string `json:"kinds"`
	// Service and Action are as in a Request. They may have wildcards, and are any if empty.
	Service string `json:"service,omitzero"`
	Action  string `json:"action,omitzero"`
	// Writes spares the requests that ask for no change.
	Writes bool `json:"writes,omitzero"`
	// Skip spares the first requests that match. Times ends the fault once so many have met it, unless it is 0.
	Skip  int `json:"skip,omitzero"`
	Times int `json:"times,omitzero"`
	// Rate is the share of the matching requests that meet it. 0 is all.
	Rate float64 `json:"rate,omitzero"`
	Seed uint64  `json:"seed,omitzero"`
	// Seconds, Status and Message replace a kind's own.
	Seconds float64 `json:"seconds,omitzero"`
	Status  int     `json:"status,omitzero"`
	Message string  `json:"message,omitzero"`

	// Seen counts the requests that have matched, and Met those that went wrong.
	Seen int `json:"seen"`
	Met  int `json:"met"`
}

var services = strings.Fields("sts iam ec2 s3 kms secretsmanager servicequotas sso ocm login arm graph kube")

func matches(pattern, name string) bool {
	matched, _ := path.Match(strings.ToLower(cmp.Or(pattern, "*")), strings.ToLower(name)) // Check has tried the pattern.
	return matched
}

// Check says what is wrong with the rule.
func (f Fault) Check() error {
	var names []string
	for _, kind := range faultKinds {
		names = append(names, kind.Name)
	}
	unknown := slices.IndexFunc(f.Kinds, func(name string) bool { return !slices.Contains(names, name) })
	_, badAction := path.Match(f.Action, "")
	switch {
	case len(f.Kinds) == 0:
		return errors.New("a fault needs a kind: " + strings.Join(names, ", "))
	case unknown >= 0:
		return fmt.Errorf("%q is no kind of fault; there are: %s", f.Kinds[unknown], strings.Join(names, ", "))
	case !slices.ContainsFunc(services, func(service string) bool { return matches(f.Service, service) }):
		return fmt.Errorf("%q matches no service; there are: %s", f.Service, strings.Join(services, ", "))
	case badAction != nil:
		return fmt.Errorf("the action %q is not a pattern; * stands for any text", f.Action)
	case !(f.Rate >= 0 && f.Rate <= 1):
		return fmt.Errorf("the rate is %v; give a share between 0 and 1, such as 0.2", f.Rate)
	case f.Skip < 0 || f.Times < 0 || f.Seconds < 0:
		return errors.New("a fault's counts and time cannot be negative")
	case f.Status != 0 && (f.Status < http.StatusOK || f.Status > 599):
		return fmt.Errorf("the status is %d; give 200 to 599", f.Status)
	}
	return nil
}

// mishap is the fault that one request meets. The zero mishap does nothing.
type mishap struct {
	FaultKind
	status  int
	message string
}

func (m mishap) time() time.Duration { return time.Duration(m.Seconds * float64(time.Second)) }

func (f Fault) mishaps() (all []mishap) {
	for _, kind := range faultKinds {
		if slices.Contains(f.Kinds, kind.Name) {
			kind.Seconds = cmp.Or(f.Seconds, kind.Seconds)
			all = append(all, mishap{kind, f.Status, f.Message})
		}
	}
	return all
}

// meet counts a request if it matches, and gives what it meets. The draw depends on the seed and the
// count alone, so that a resumed run goes on in the sequence and does not start it again.
func (f *Fault) meet(call wire.Call) (m mishap, counted bool) {
	suited := slices.DeleteFunc(f.mishaps(), func(m mishap) bool { return m.suits != nil && !m.suits(call) })
	if len(suited) == 0 || f.Writes && !call.Mutating || !matches(f.Service, call.Service) || !matches(f.Action, call.Action) ||
		f.Times > 0 && f.Met >= f.Times {
		return mishap{}, false
	}
	f.Seen++
	dice := rand.New(rand.NewPCG(f.Seed, uint64(f.Seen)))
	if f.Seen <= f.Skip || dice.Float64() >= cmp.Or(f.Rate, 1) {
		return mishap{}, true
	}
	f.Met++
	return suited[dice.IntN(len(suited))], true
}

// The rules are kept apart from the world, since a read that is counted must not rewrite all of that.
func (s *Sandbox) faultsDir() string { return filepath.Join(s.options.Dir, "faults") }

// rules needs the store's lock.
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

// draw gives what the first rule that strikes does to a request.
func (s *Sandbox) draw(call wire.Call) (met mishap, err error) {
	rules, err := s.rules()
	if err != nil {
		return mishap{}, err
	}
	changed := false
	for i := 0; i < len(*rules) && met.Name == ""; i++ {
		var counted bool
		met, counted = (*rules)[i].meet(call)
		changed = changed || counted
	}
	if changed {
		err = s.faults.Save(rules)
	}
	return met, err
}

// AddFault puts a rule after those that there are.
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
