package flows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

// PreviewStored plans a run's stored spec, so its changes are drift or unfinished work. It writes only the cache of prices.
// A secret that can no longer be read counts as unchanged, with a warning. Problems are in the Preview, not the error.
// The error is a *Conflict for a draft and for a run whose destroy has begun, and state.ErrBusy during another operation.
func (r *Runner) PreviewStored(ctx context.Context, name string) (*Preview, error) {
	req, err := r.request(name)
	gone := errors.Is(err, state.ErrNotFound) || err == nil && !Active(req.Run)
	conflict := func(why, command string) error {
		return &Conflict{fmt.Sprintf("%s %s, run: %s", name, why, r.Suggest("shiftwiz "+command))}
	}
	if _, noDraft := r.Home.Draft(name); gone && noDraft == nil {
		return nil, conflict("is a draft, so it has no stored spec yet. To see its plan", "resume "+name)
	}
	switch {
	case err != nil:
		return nil, err
	case gone:
		return nil, conflict("is destroyed, so there is nothing to plan. To get its spec", "export "+name+" --format spec --fresh")
	case req.Run.Operation == state.Destroy:
		return nil, conflict("is partly destroyed. To finish the destroy", "resume "+name)
	}
	req.SkipPipes = true
	p, err := r.previewApply(ctx, req, false)
	if now, unread := r.Home.ReadSummary(name); err == nil && (unread != nil || now.Seq != req.Run.Seq) {
		// The changes of another process would look like drift.
		return nil, cmp.Or(unread, r.busy(name, fmt.Errorf("%s: %w", name, state.ErrBusy)))
	}
	return p, err
}

// skippedPipe is like a file that no longer exists: whatever it once had is gone.
type skippedPipe struct{}

func (skippedPipe) Error() string {
	return "its file is a pipe or a device, which a plan of the stored spec does not read"
}
func (skippedPipe) Is(target error) bool { return target == fs.ErrNotExist }

func (s *Secrets) skips(path string) bool {
	info, err := os.Stat(path)
	return s.skipPipes && err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// Read reads a secret that is a single value, from any source, within the request's limits.
func (s *Secrets) Read(from spec.Secret) (state.Secret, error) {
	text, err := s.ReadDocument(from)
	if err == nil && from.InVault() {
		if err := refuseObject(text); err != nil {
			return state.Secret{}, err
		}
	}
	return text, err
}

// ReadDocument is Read for a secret that is JSON by nature, such as a pull secret.
func (s *Secrets) ReadDocument(from spec.Secret) (state.Secret, error) {
	switch {
	case from.InVault():
		return s.vaults.read(from)
	case s.skips(from.File):
		return state.Secret{}, skippedPipe{}
	}
	if typed, err := s.typedIn(from.File); err != nil || typed.Reveal() != "" {
		return typed, err
	}
	return ReadSecret(from)
}

// Certificates is ReadCertificates, within the request's limits.
func (s *Secrets) Certificates(path spec.Path) (string, error) {
	if s.skips(string(path)) {
		return "", skippedPipe{}
	}
	return ReadCertificates(path)
}
