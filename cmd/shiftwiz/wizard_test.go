package main

import (
	"encoding/json"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/state/storetest"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

func TestTheWizardReadsSharedStateOnlyBeforeItOpens(t *testing.T) {
	link := &storetest.Link{ObjectStore: &storetest.Memory{}}
	for _, name := range []string{"pay", "denied"} {
		begin, stored := storetest.Begin(name, "id"), json.RawMessage(`{"kind":"Cluster","name":"pay","product":"osd"}`)
		begin.Begin.Product, begin.Begin.Typed, begin.Begin.Resolved = "osd", stored, stored
		if err := storetest.NewHome(t, "team", link).Adopt(name, 0, nil, []state.Record{begin}); err != nil {
			t.Fatal(err)
		}
	}
	link.Intercept(func(r storetest.Request, send func() error) error {
		if r.Key == "runs/denied.jsonl" {
			return state.ErrStorageRefused
		}
		return send()
	})
	w := workspace{Runner: &flows.Runner{Home: storetest.NewHome(t, "team", link), Suggest: func(command string) string { return command }}}
	var options wizard.Options
	if err := w.describeRuns(&options); err != nil {
		t.Fatal(err)
	}
	link.Requests()
	starts := options.Starts()
	if copied, err := starts[len(starts)-1].Load(); err != nil || copied.Name != "pay" || !options.Taken("PAY") || options.Taken("shop") {
		t.Errorf("the last start is %q: %v", copied.Name, err)
	}
	if requests := link.Requests(); len(requests) > 0 {
		t.Errorf("a key press sent %v", requests)
	}
}
