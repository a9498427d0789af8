// Command livetest tests products through apply, plan, a change and destroy in a real account, by running the
// shiftwiz binary as a user would. It writes a redacted log of the requests for a bug report. It is not released.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// options are the flags.
type options struct {
	binary, log           string
	products              []product
	account, subscription string
	region, azureRegion   string
	sandbox               bool
}

func main() {
	o, err := parse()
	if err != nil {
		fmt.Fprintln(os.Stderr, "live-test:", err)
		os.Exit(2)
	}
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "live-test:", err)
		os.Exit(1)
	}
}

func parse() (o options, _ error) {
	flag.StringVar(&o.binary, "shiftwiz", "shiftwiz", "the binary to test")
	flag.StringVar(&o.log, "log", "live-test.log", "the file for the redacted log")
	flag.StringVar(&o.account, "account", "", "the AWS account to use")
	flag.StringVar(&o.subscription, "subscription", "", "the Azure subscription to use")
	flag.StringVar(&o.region, "region", "us-east-2", "the AWS region")
	flag.StringVar(&o.azureRegion, "azure-region", "eastus", "the Azure region")
	flag.BoolVar(&o.sandbox, "sandbox", false, "rehearse in the sandbox")
	chosen := flag.String("product", "roles", "any of "+productNames()+" (comma-separated), or all")
	flag.Parse()
	if os.Getenv("CI") != "" && !o.sandbox {
		return o, errors.New("this test uses a real account, and never runs where CI is set")
	}
	if *chosen == "all" {
		*chosen = productNames()
	}
	for name := range strings.SplitSeq(*chosen, ",") {
		i := slices.IndexFunc(products, func(p product) bool { return p.name == strings.TrimSpace(name) })
		switch {
		case i < 0:
			return o, fmt.Errorf("there is no product %q; set PRODUCT to any of %s, or to all", name, productNames())
		case products[i].onAzure && o.subscription == "":
			return o, errors.New("name the Azure subscription to use: make live-test PRODUCT=aro SUBSCRIPTION=ID")
		case !products[i].onAzure && o.account == "":
			return o, errors.New("name the AWS account to use: make live-test ACCOUNT=123456789012")
		}
		o.products = append(o.products, products[i])
	}
	return o, nil
}

func run(o options) error {
	// The first signal stops the step that is in progress. The destroy still runs, until a second one.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop)

	log, err := createLog(o.log)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "shiftwiz-live-test")
	if err != nil {
		return err
	}
	t := tester{options: o, log: log, folder: folder}
	errs := []error{t.shiftwiz(ctx, 0, "version")}
	for _, p := range o.products {
		if ctx.Err() != nil {
			errs = append(errs, fmt.Errorf("%s: not tested, after an interrupt", p.name))
		} else if err := t.test(ctx, p); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", p.name, err))
		} else {
			fmt.Printf("PASS %s\n", p.name)
		}
	}
	fmt.Printf("The log is %s. It has no secrets or request bodies, and account ids are masked. Read it before you share it.\n", o.log)
	return errors.Join(append(errs, log.close(), os.RemoveAll(folder))...)
}
