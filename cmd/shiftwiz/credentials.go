package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/plain"
)

func newCredentialsCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "credentials NAME",
		Short: "Print how to log in to a cluster, with the passwords that were made for it",
		Long: "Print the generated passwords of a ROSA or OSD cluster, or ARO's kubeadmin password, with the\n" +
			"oc login line. No other command prints a secret.",
		Example: "  shiftwiz credentials payments\n  shiftwiz credentials payments --kubeconfig payments.kubeconfig",
		Args:    cobra.ExactArgs(1),
	}
	path := c.Flags().String("kubeconfig", "", "on ARO, write the administrator's kubeconfig to this new file, or - for standard output")
	force := c.Flags().Bool("force", false, "replace that file if it exists")
	c.RunE = func(c *cobra.Command, args []string) error {
		w, status, err := a.findCluster(args[0])
		if err != nil {
			return err
		}
		if *path != "" {
			return waitIfSignedOut(writeKubeconfig(c.Context(), w, status.Name, *path, *force))
		}
		return waitIfSignedOut(printLogins(c.Context(), w, status))
	}
	return c
}

// login is one user of `credentials`.
type login struct {
	Username string   `json:"username"`
	Password string   `json:"password"`
	Provider string   `json:"provider,omitzero"`
	Groups   []string `json:"groups,omitempty"`
}

func readLogins(ctx context.Context, w workspace, name string) ([]login, error) {
	product, run, err := w.open(name)
	if err != nil {
		return nil, err
	}
	made, err := product.Logins(ctx, w.Home, run)
	logins := make([]login, len(made))
	for i, l := range made {
		logins[i] = login{l.User, l.Password.Reveal(), l.Provider, l.Groups}
	}
	return logins, err
}

func printLogins(ctx context.Context, w workspace, status flows.Status) error {
	logins, err := readLogins(ctx, w, status.Name)
	out := status.Outputs
	switch {
	case err != nil:
		return err
	case len(logins) == 0:
		return usageError(noLogins(w, status))
	case w.app.json():
		return printJSON(struct {
			login
			APIURL     string  `json:"apiURL"`
			ConsoleURL string  `json:"consoleURL"`
			Users      []login `json:"users"`
		}{logins[0], out.APIURL, out.ConsoleURL, logins})
	case w.Sandbox:
		fmt.Fprintln(os.Stderr, "This cluster is in the SANDBOX.")
	}
	for i, l := range logins {
		if i > 0 {
			fmt.Println()
		}
		user := provision.Printable(l.Username)
		// The login line leaves the password out, so that it stays out of a shell's history.
		fmt.Printf("Username  %s\nPassword  %s\nConsole   %s\nLog in    oc login %s --username %s\n",
			user, provision.Printable(l.Password), plain.ConsoleAddress(status), shellQuote(out.APIURL), shellQuote(user))
	}
	return nil
}

func noLogins(w workspace, status flows.Status) string {
	switch {
	case len(status.Outputs.IdentityProviders) > 0:
		return fmt.Sprintf("shiftwiz has no password for %s; log in with your own through: oc login %s --web", status.Name, shellQuote(status.Outputs.APIURL))
	case status.Phase != state.PhaseReady:
		return fmt.Sprintf("%s has no identity provider yet; see where it stands with: %s", status.Name, w.Suggest("shiftwiz status "+status.Name))
	default:
		return spec.Product(status.Product).Title() + " hands out no credentials; " + addAnAdministrator
	}
}

const addAnAdministrator = "for an administrator, add an htpasswd user under identityProviders and groups, and apply the spec"

func writeKubeconfig(ctx context.Context, w workspace, name, path string, force bool) error {
	product, run, err := w.open(name)
	if err != nil {
		return err
	}
	kubeconfig, err := product.Kubeconfig(ctx, w.Home, run)
	if errors.Is(err, errors.ErrUnsupported) {
		return usageError(fmt.Sprintf("%s hands out no kubeconfig; oc login writes one, as shown by: %s",
			spec.Product(run.Product).Title(), w.Suggest("shiftwiz credentials "+name)))
	} else if err != nil {
		return err
	}
	if path == "-" {
		_, err = fmt.Print(kubeconfig.Reveal())
		return err
	}
	if info, err := os.Lstat(path); force && err == nil && info.Mode().IsRegular() {
		// Written in place, it would keep a mode that lets others read it.
		if err := os.Remove(path); err != nil {
			return usageError(err.Error())
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return usageError(path + " exists; name a new file, or add --force to replace a plain one")
	} else if err != nil {
		return usageError(err.Error())
	}
	_, err = file.WriteString(kubeconfig.Reveal())
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if w.app.json() {
		return printJSON(map[string]string{"kubeconfig": path})
	}
	fmt.Fprintf(os.Stderr, "Use it with: export KUBECONFIG=%s\n", shellQuote(path))
	return nil
}

// storesPasswords reports whether the state directory has generated passwords for a cluster. It calls no service.
// If the passwords cannot be read, `credentials` reports why.
func storesPasswords(ctx context.Context, w workspace, name, product string) bool {
	if spec.Product(product).Offering().AdminCredentials {
		return false
	}
	logins, _ := readLogins(ctx, w, name)
	return len(logins) > 0
}
