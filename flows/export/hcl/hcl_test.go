package hcl

import (
	"strings"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

func TestAProductWithoutATerraformResourceIsRefused(t *testing.T) {
	for _, o := range []spec.Offering{
		{Title: "a hosted product on Azure", Cloud: spec.CloudAzure, Hosted: true},
		{Title: "a subscription on another cloud", Cloud: "GCP", Subscription: true, MachinePools: true},
		{Title: "a hosted subscription on AWS", Cloud: spec.CloudAWS, Subscription: true, Hosted: true},
	} {
		if _, err := writerFor(o); err == nil {
			t.Errorf("%s gets another product's module", o.Title)
		}
	}
	b, err := Render(export.Subject{Spec: spec.Spec{Kind: spec.KindCluster, Name: "c", Product: "unknown"}})
	if err == nil || !strings.Contains(err.Error(), "cannot export unknown as hcl") || len(b.Files) > 0 {
		t.Errorf("got %d files and %v", len(b.Files), err)
	}
}
