package main

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
)

func (s *sandboxCommands) addSecret(parent *cobra.Command) {
	const examples = "shiftwiz sandbox secret prod/github --region us-east-2 < secret.txt\n" +
		"  shiftwiz sandbox secret https://team.vault.azure.net/secrets/github < secret.txt\n" +
		"  shiftwiz sandbox secret https://team.vault.azure.net/secrets/github --disable"
	var at sandbox.StoredSecret
	var remove, disable bool
	const short = "Store a secret in the sandbox's Secrets Manager or Key Vault"
	c := s.add(parent, "secret NAME|URL", short, examples, func(c *cobra.Command) error {
		switch at.ID = c.Flags().Arg(0); {
		case remove:
			return withdrawn("deleted", s.box.DeleteSecret(at))
		case disable:
			return withdrawn("disabled", s.box.DisableSecret(at))
		default:
			return s.putSecret(c, at)
		}
	})
	c.Args = cobra.ExactArgs(1)
	c.Long = c.Short + ", and print its ARN or the URL of its new version. The value is read from stdin. " +
		"To rotate a secret, repeat the command.\n\nThe sandbox does not encrypt its data, so do not use a real secret."
	c.Flags().StringVar(&at.Region, "region", sandbox.DefaultRegion, "the AWS region of a secret in Secrets Manager")
	c.Flags().BoolVar(&remove, "delete", false, "delete the secret; Secrets Manager schedules the deletion")
	c.Flags().BoolVar(&disable, "disable", false, "disable the latest version of a secret in Key Vault")
	c.MarkFlagsMutuallyExclusive("delete", "disable")
}

func withdrawn(how string, err error) error {
	if err != nil {
		return usageError(err.Error())
	}
	tell("The secret in the SANDBOX has been %s.", how)
	return nil
}

func (s *sandboxCommands) putSecret(c *cobra.Command, at sandbox.StoredSecret) error {
	// The limit is above both services' own, so that they refuse a value that is too long.
	value, err := readInput(c.Context(), "-", func(_ string, r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, 1<<20)) })
	if err != nil {
		return err
	} else if len(value) == 0 || !utf8.Valid(value) {
		return usageError("give the secret's value on stdin, as UTF-8 text")
	}
	id, err := s.box.PutSecret(at, string(value))
	if err != nil {
		return usageError(err.Error())
	} else if s.json() {
		return printJSON(map[string]string{"id": id})
	}
	fmt.Println(id)
	return nil
}
