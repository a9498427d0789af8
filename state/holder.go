package state

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	// leasesFolder has an empty file for each lease that a process of this machine holds, named after the lease's token.
	leasesFolder = "leases"
	// leaseFileLife limits the files that killed processes leave behind. Without its file, a lease still lapses.
	leaseFileLife = 24 * time.Hour
)

// holder is the process that has a lease.
type holder struct {
	User  string    `json:"user"`
	Host  string    `json:"host"`
	PID   int       `json:"pid"`
	Since time.Time `json:"since"`
}

func thisHost() string {
	host, _ := os.Hostname()
	return cmp.Or(host, "an unknown host")
}

func thisProcess() *holder {
	name := "an unknown user"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	return &holder{User: name, Host: thisHost(), PID: os.Getpid(), Since: time.Now().UTC().Truncate(time.Second)}
}

func (h *holder) String() string {
	return printable(fmt.Sprintf("%s on %s (pid %d) since %s UTC", h.User, h.Host, h.PID, h.Since.UTC().Format(time.DateTime)))
}

// BusyError is the ErrBusy of shared state.
type BusyError struct {
	// Holder says who holds the lease, on which host and since when.
	Name, Holder string
	LapsesIn     time.Duration
}

func (e *BusyError) Error() string {
	return fmt.Sprintf("%s: %v: %s. If that process has died, its lease lapses in %s", e.Name, ErrBusy, e.Holder, e.LapsesIn)
}

func (*BusyError) Unwrap() error { return ErrBusy }

func busy(name string, by *holder, age time.Duration) error {
	return &BusyError{name, by.String(), leaseTime + time.Second - age}
}

func (b *bucket) leaseFile(token string) string { return filepath.Join(b.dir, leasesFolder, token) }

// lockLeaseFile locks a lease's file until the process ends or calls unlock. A file that is kept lets
// the next process take over at once. Failures are not reported, because the lease then lapses as usual.
func (b *bucket) lockLeaseFile(token string) (unlock func(keep bool)) {
	path := b.leaseFile(token)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	others, _ := os.ReadDir(filepath.Dir(path))
	for _, other := range others {
		if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > leaseFileLife {
			_ = os.Remove(b.leaseFile(other.Name()))
		}
	}
	lock := flock.New(path)
	if locked, _ := lock.TryLock(); !locked {
		_ = os.Remove(path)
	}
	return func(keep bool) {
		if _ = lock.Close(); !keep {
			_ = os.Remove(path)
		}
	}
}

// holderHasExited reports whether the holder is proven to be a process of this machine that no longer exists. The pid alone
// is no proof, because containers can share a host name. Nor is the unlocked file, because a directory can be copied.
func (b *bucket) holderHasExited(h header) bool {
	if h.Holder.Host != thisHost() || processExists(h.Holder.PID) {
		return false
	}
	token, _, _ := strings.Cut(h.Write, "-")
	probe := flock.New(b.leaseFile(token), flock.SetFlag(os.O_RDONLY))
	defer probe.Close() //nolint:errcheck // The probe wrote nothing.
	unlocked, _ := probe.TryRLock()
	return unlocked
}

func processExists(pid int) bool {
	// Only Windows fails here, and only other systems have the signal.
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // It was only looked up.
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
