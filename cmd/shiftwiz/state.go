package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/provision/aws"
	"github.com/shiftwiz/shiftwiz/provision/azure"
	"github.com/shiftwiz/shiftwiz/state"
)

func newStateCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "state",
		Short: "Set up state that a team shares, and move clusters to or from it",
		Long: "Shared state keeps clusters, RoleConfigs and their secrets in S3 or Azure Blob Storage, so that a team and its CI can\n" +
			"manage them together. Select it with --state or SHIFTWIZ_STATE. The URL is s3://BUCKET/PREFIX or\n" +
			"azblob://ACCOUNT/CONTAINER/PREFIX. With --sandbox, the URL names the sandbox's own storage.",
		Example: "  shiftwiz state init s3://acme-shiftwiz/prod\n  shiftwiz state move payments --to s3://acme-shiftwiz/prod",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	c.AddCommand(newStateInitCommand(a), newStateMoveCommand(a))
	return c
}

func newStateInitCommand(a *app) *cobra.Command {
	c := &cobra.Command{
		Use:   "init URL",
		Short: "Create private, versioned storage for shared state, or check what exists",
		Long: "Create private, versioned and encrypted storage for shared state. If someone else created the bucket or storage account,\n" +
			"the command checks it, and leaves its settings unchanged. It refuses public storage, and is safe to interrupt and repeat.",
		Example: "  shiftwiz state init s3://acme-shiftwiz/prod --region us-east-2\n  shiftwiz state init azblob://acmeshiftwiz/state/prod",
		Args:    cobra.ExactArgs(1),

		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var placement azure.Placement
	c.Flags().StringVar(&placement.Region, "region", "",
		"the region of new storage (default: your AWS region, or the Azure resource group's)")
	c.Flags().StringVar(&placement.Subscription, "subscription", "", "the Azure subscription (default: the one that az uses)")
	c.Flags().StringVar(&placement.Group, "resource-group", "", "the Azure resource group of a new account (default shiftwiz-state)")
	c.RunE = func(c *cobra.Command, args []string) error {
		at, err := parseState("the URL", args[0])
		if err = cmp.Or(err, checkPlacement(at, placement)); err != nil {
			return err
		}
		return initState(c.Context(), a, storageRequest{at, a.sandbox, aws.Ambient, placement})
	}
	return c
}

func checkPlacement(at state.Location, p azure.Placement) error {
	switch {
	case at == state.Location{}:
		return usageError("the state directory needs no set-up; specify s3://BUCKET/PREFIX or azblob://ACCOUNT/CONTAINER/PREFIX")
	case at.Service == state.S3 && p.Subscription+p.Group != "":
		return usageError("--subscription and --resource-group apply only to an azblob:// URL")
	case at.Service == state.S3:
		return checkWhere(flows.SearchIn(spec.CloudAWS, spec.Spec{Region: p.Region}))
	default:
		return nil
	}
}

func initState(ctx context.Context, a *app, r storageRequest) error {
	if r.inSandbox {
		tell("This is the SANDBOX.")
	}
	// A retry starts from the beginning, and would repeat its findings.
	findings := []string{}
	report := func(sentence string) {
		if slices.Contains(findings, sentence) {
			return
		}
		if findings = append(findings, sentence); !a.json() {
			fmt.Println(sentence)
		}
	}
	store := a.openStorage(r)
	if err := retryStorage(ctx, func(ctx context.Context) error { return store.Init(ctx, report) }); err != nil {
		failure := &state.StorageError{Location: r.at, Err: err}
		if errors.Is(failure, state.ErrUnreachable) {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("%w\nNext: %s", failure, commandLine()))
		}
		return failure
	}
	if a.json() {
		return printJSON(struct {
			State  string   `json:"state"`
			Report []string `json:"report"`
		}{r.at.String(), findings})
	}
	fmt.Printf("%s is ready for shared state.\n", r.at)
	if r.inSandbox {
		tell("To use it, add these flags to a command: --sandbox --state %s", r.at)
	} else {
		tell("To use it, pass --state, or run: export %s=%s", stateVariable, r.at)
	}
	if inGovCloud(r.placement.Region) {
		tell("Commands find a bucket in GovCloud only if AWS_REGION or the AWS profile names a region there.")
	}
	return nil
}

// retryStorage retries the temporary errors of a request that is safe to repeat.
func retryStorage(ctx context.Context, request func(context.Context) error) error {
	_, err := provision.Read(ctx, func(ctx context.Context) (none struct{}, _ error) { return none, request(ctx) })
	return err
}
