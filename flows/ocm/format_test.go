package ocm_test

import (
	"testing"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

func TestOnlyARunThatUsesANewKeyOrKindIsInFormat2(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Ready(classic("public", ""))
	w.lacks(w.journal("public"), `{"v":2,`)
	w.Ready(classic("private", "api: {visibility: Private}"))
	w.Mentions(w.journal("private"), `{"v":2,`)

	w.Ready(osd("changed", ""))
	w.lacks(w.journal("changed"), `{"v":2,`)
	w.Ready(osd("changed", "api: {visibility: Private}"))
	w.Mentions(w.journal("changed"), `{"v":2,`)
}

func TestARunWithAnUnknownKeyIsNotChanged(t *testing.T) {
	t.Parallel()
	for _, key := range []string{`"apiVersion":`, `"purpose":`} {
		w, s := newWorld(t), roleConfig("r", "")
		w.Ready(s)
		w.rewriteJournal("r", key, `"later":true,`+key)
		w.Refused(s, `unknown field "later"); upgrade`)
		w.Mentions(flowtest.Must(w.PreviewDestroy(t.Context(), "r")).Problems().Error(), "upgrade")
	}
}
