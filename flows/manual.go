package flows

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

func manualAreas(s spec.Spec) []provision.Area {
	return slice.Map(s.Manual, func(area string) provision.Area { return provision.Area(area) })
}

// withManual adds areas to the stored spec of a destroy, for a user who may no longer change them. A later resume keeps them.
func (req Request) withManual(areas []string) Request {
	for _, s := range []*spec.Spec{&req.Typed, &req.Before.Typed, &req.Before.Resolved} {
		for _, area := range areas {
			if !slices.Contains(s.Manual, area) {
				s.Manual = append(slices.Clone(s.Manual), area)
			}
		}
	}
	return req
}

// withClientSecret reads the --client-secret-file. It does so once for a preview, because the file may be a pipe.
func (r *Runner) withClientSecret(req Request) (_ Request, err error) {
	const flag = "--client-secret-file"
	switch s := req.Typed; {
	case r.ClientSecretFile == "":
	case s.Offering().Cloud != spec.CloudAzure || !slices.Contains(manualAreas(s), provision.IAM):
		return req, &Conflict{flag + " is only for an ARO cluster whose spec has manual: [iam]. Nothing was changed."}
	case s.Azure.ServicePrincipal.ClientID != "":
		return req, &Conflict{s.Name + " has azure.servicePrincipal.clientSecret, so omit " + flag + ". Nothing was changed."}
	default:
		if req.ClientSecret, err = ReadSecret(spec.Secret{File: r.ClientSecretFile}); err != nil {
			return req, &Conflict{fmt.Sprintf("%s: %v. Nothing was changed.", flag, err)}
		}
	}
	return req, nil
}

// withdrawalCheck warns that a destroy cannot stop another team from running a script that it already has.
func withdrawalCheck(run *state.Run) []Check {
	if !slices.ContainsFunc(run.LiveNodes(), func(n state.Node) bool { return n.Stage == state.Requested }) {
		return nil
	}
	return []Check{{Name: "Hand-off", Warning: "another team was asked to create resources for " + run.Name +
		"; tell them not to run apply.sh or apply the earlier Terraform module any more. " +
		"If they have just done so, or still do, run this destroy again to find what they created"}}
}

// listedRequests is the number of requests up to which a message names even those that have no differences.
const listedRequests = 12

// describeRequests says what a run is waiting for, and what to send to the other team.
func (r *Runner) describeRequests(run *state.Run, requests []provision.TeamRequest) string {
	var counts []string
	for _, action := range []provision.Action{provision.Create, provision.Update, provision.Delete} {
		if n := len(slice.Filter(requests, func(q provision.TeamRequest) bool { return q.Action == action })); n > 0 {
			counts = append(counts, fmt.Sprintf("%d to %s", n, action))
		}
	}
	areas := slice.Distinct(slice.Map(requests, func(q provision.TeamRequest) string { return string(q.Area) }))
	lines := []string{fmt.Sprintf("%s is waiting for another team (manual: %s), which has %s.",
		run.Name, strings.Join(areas, ", "), strings.Join(counts, ", "))}
	for _, q := range requests {
		if len(q.Differences) > 0 || len(requests) <= listedRequests {
			lines = append(lines, fmt.Sprintf("  %s %s", q.Action, q.Resource))
		}
		for _, difference := range q.Differences {
			lines = append(lines, "    "+difference)
		}
	}
	export := fmt.Sprintf("shiftwiz export %s --format script --out %s", spec.ShellWord(run.Name), spec.ShellWord(run.Name+"-script"))
	return strings.Join(append(lines, "To write their commands, run: "+r.Suggest(export),
		fmt.Sprintf("Send them that directory, ask them to run %s.sh, and resume when they have.", run.Operation),
		"If they use Terraform, export with --format hcl instead, and ask them to apply the module."), "\n")
}

// addRequests adds what another team has been asked to do to the status of a run.
func (r *Runner) addRequests(s *Status, run *state.Run) {
	if s.Awaiting = provision.TeamRequests(run); len(s.Awaiting) == 0 {
		return
	}
	for i, step := range s.Steps {
		at := slices.IndexFunc(s.Awaiting, func(q provision.TeamRequest) bool { return q.Resource == step.ID })
		if at >= 0 && step.State != provision.StepFailed {
			s.Steps[i].State, s.Steps[i].Manual = provision.StepWaiting, s.Awaiting[at].Area
		}
	}
	// After a failure or an interruption, the requests may be incomplete.
	if s.Phase == state.PhaseWaiting && strings.Contains(s.Next.Reason, awaitingTeam) {
		s.Next.Reason = strings.Replace(s.Next.Reason, awaitingTeam, r.describeRequests(run, s.Awaiting), 1)
	}
}

// awaitingTeam is the journal's reason for all the steps that another team carries out. A status replaces it with the
// requests, and with a command that has the flags of the user's shell.
const awaitingTeam = "some steps are waiting for another team"
