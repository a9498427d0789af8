package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/provision/sandbox"
	"github.com/shiftwiz/shiftwiz/provision/textfile"
)

func (s *sandboxCommands) addRestrict(parent *cobra.Command) {
	const examples = "shiftwiz sandbox restrict --policy no-iam.json\n" +
		"  shiftwiz sandbox restrict --role /sso/developer --scp regions.json\n" +
		"  shiftwiz sandbox restrict clear"
	var policy, boundary, scp, role string
	c := s.add(parent, "restrict", "Limit the AWS caller with IAM policies until they are cleared", examples, func(*cobra.Command) error {
		if policy+boundary+scp+role == "" {
			return usageError("specify --policy, --boundary, --scp or --role; to allow everything again, run: " +
				s.suggest("shiftwiz sandbox restrict clear", false))
		}
		caller := sandbox.Caller{Role: role}
		if err := cmp.Or(readPolicyFile(policy, &caller.Policy), readPolicyFile(boundary, &caller.Boundary),
			readPolicyFile(scp, &caller.SCP)); err != nil {
			return err
		}
		if err := s.box.SetCaller(caller); is[sandbox.InvalidCaller](err) {
			return usageError(err.Error())
		} else if err != nil {
			return err
		}
		tell("The SANDBOX's AWS caller is now restricted.\nTo allow everything again: %s",
			s.suggest("shiftwiz sandbox restrict clear", false))
		return nil
	})
	c.Long = c.Short + ". The policies decide both real requests and IAM's simulation. Each use replaces the previous one."
	flags := c.Flags()
	flags.StringVar(&policy, "policy", "", "a JSON `FILE` with the caller's identity policy (default: allow everything)")
	flags.StringVar(&boundary, "boundary", "", "a JSON `FILE` with the caller's permissions boundary")
	flags.StringVar(&scp, "scp", "", "a JSON `FILE` with the account's only service control policy")
	flags.StringVar(&role, "role", "", "sign in as a session of a new role with this path and `NAME`, such as /sso/developer")
	s.add(c, "clear", "Allow the AWS caller everything again", "shiftwiz sandbox restrict clear",
		func(*cobra.Command) error { return s.box.SetCaller(sandbox.Caller{}) })
}

// readPolicyFile refuses an empty file, because an empty document would restrict nothing.
func readPolicyFile(path string, document *string) error {
	if path == "" {
		return nil
	}
	text, err := textfile.Read(path)
	if err != nil {
		return usagef("read the policy: %v", err)
	}
	if *document = strings.TrimSpace(string(text)); *document == "" {
		return usagef("%s is empty; it must contain an IAM policy in JSON", path)
	}
	return nil
}
