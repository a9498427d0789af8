package aro_test

import (
	"encoding/json"
	"testing"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
)

func TestWhatAROWouldRevertOnTheDefaultProfileIsRefusedUnlessItIsStored(t *testing.T) {
	t.Parallel()
	w, s := newWorld(t), cluster("c", "")
	w.Ready(s)
	s.Ingress = []spec.Ingress{{Name: spec.DefaultIngress, Visibility: spec.Public, Replicas: new(1), CertificateSecret: "default-tls"}}
	w.Refused(s, "ingress[0].certificateSecret: on ARO's own domain", "ingress[0].replicas: ARO raises")

	// Store the spec as a release without those rules would have.
	run := flowtest.Must(w.Home.Read("c"))
	_, resolved, err := flows.StoredSpecs(run)
	flowtest.Must(0, err)
	resolved.Ingress = s.Ingress
	begin := run.Begin
	begin.Typed, begin.Resolved = flowtest.Must(json.Marshal(s)), flowtest.Must(json.Marshal(resolved))
	journal := flowtest.Must(w.Home.Open("c"))
	flowtest.Must(0, journal.Append(state.Record{Begin: &begin}, state.Record{End: run.End}))
	flowtest.Must(0, journal.Close())

	w.Mentions(w.Exported("c", export.Spec), "replicas: 1")
	s.Tags = map[string]string{"team": "sre"}
	w.warns(s, "ARO raises", true)
	s.Ingress[0].CertificateSecret = "other"
	w.Refused(s, `replaces the certificate "other"`)
	s.Ingress[0].CertificateSecret = ""
	w.Expect(w.Apply(s), state.PhaseReady)
	w.Clean("c")
}
