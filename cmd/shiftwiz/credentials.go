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
)

func (a *app) credentialsCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "credentials NAME",
		Short:   "Print an ARO cluster's kubeadmin password, or write a kubeconfig",
		Example: "  shiftwiz credentials payments\n  shiftwiz credentials payments --kubeconfig payments.kubeconfig",
		Args:    cobra.ExactArgs(1),
	}
	path := c.Flags().String("kubeconfig", "", "write the administrator's kubeconfig to this new file, or - for standard output")
	force := c.Flags().Bool("force", false, "replace that file if it exists")
	c.RunE = func(c *cobra.Command, args []string) error {
		s, status, err := a.find(args[0])
		switch product := spec.Product(status.Product); {
		case err != nil:
			return err
		case status.Outputs.ClusterID == "":
			return usageError(fmt.Sprintf("%s has no cluster; see where it stands with: %s", status.Name, s.Suggest("shiftwiz status "+status.Name)))
		case product != spec.ARO:
			return usageError(fmt.Sprintf("%s hands out no credentials; make an administrator with: rosa create admin -c %s", product.Title(), status.Name))
		}
		run, err := s.Home.Read(status.Name)
		if err == nil && *path != "" {
			err = a.writeKubeconfig(c.Context(), s, run, *path, *force)
		} else if err == nil {
			err = a.printAdmin(c.Context(), s, run, status)
		}
		if provision.Is(err, provision.SignIn) {
			fmt.Fprintln(os.Stderr, err)
			return exitWaiting
		}
		return err
	}
	return c
}

func (a *app) printAdmin(ctx context.Context, s site, run *state.Run, status flows.Status) error {
	admin, err := s.aro.Admin(ctx, run)
	if err != nil {
		return err
	}
	out := status.Outputs
	if a.json() {
		return printJSON(struct {
			Username   string `json:"username"`
			Password   string `json:"password"`
			APIURL     string `json:"apiURL"`
			ConsoleURL string `json:"consoleURL"`
		}{admin.Username, admin.Password.Reveal(), out.APIURL, out.ConsoleURL})
	}
	if s.Sandbox {
		fmt.Fprintln(os.Stderr, "This cluster is in the SANDBOX.")
	}
	// The login line leaves the password out, so that it stays out of a shell's history.
	fmt.Printf("Username  %s\nPassword  %s\nConsole   %s\nLog in    oc login %s --username %s\n",
		admin.Username, provision.Printable(admin.Password.Reveal()), out.ConsoleURL, shellQuote(out.APIURL), shellQuote(admin.Username))
	return nil
}

func (a *app) writeKubeconfig(ctx context.Context, s site, run *state.Run, path string, force bool) error {
	kubeconfig, err := s.aro.Kubeconfig(ctx, run)
	if err != nil {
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
	if a.json() {
		return printJSON(map[string]string{"kubeconfig": path})
	}
	fmt.Fprintf(os.Stderr, "Use it with: export KUBECONFIG=%s\n", shellQuote(path))
	return nil
}

// kubeconfigFlag gives a command the file through which ingress profiles are applied.
func kubeconfigFlag(c *cobra.Command) *string {
	return c.Flags().String("kubeconfig", "", "reach the cluster's own API through this file's current context, for ingress profiles")
}
