package provision

import (
	"strings"
	"testing"
)

func TestANodeIsDeletedInItsOwnScope(t *testing.T) {
	onBench(t, func(t *testing.T, b bench) {
		main, network := b.add("role", &fakeKind{}), &fakeKind{}
		Add(b.graph, Node{ID: "vpc", Scope: "network"}, network, Given(None{}))
		if errs := b.Plan(t.Context(), b.graph, b.journal.Run()).Errors; len(errs) != 1 || errs[0].ID != "vpc" {
			t.Fatalf("a node of an unregistered scope gave %v", errs)
		}
		b.Kinds["network"] = []Driver{Drive(network)}
		if err := b.apply(t.Context()); err != nil || b.journal.Node("vpc").Format != scopeFormat {
			t.Fatalf("got %v and %+v", err, b.journal.Node("vpc"))
		}

		moved := &Graph{}
		Add(moved, Node{ID: "vpc"}, main, Given(None{}))
		errs := b.Plan(t.Context(), moved, b.journal.Run()).Errors
		if len(errs) != 1 || !strings.Contains(errs.Error(), "cannot change account") {
			t.Errorf("moving the node to another scope gave %v", errs)
		}
		if err := b.Destroy(t.Context(), b.journal, b.events); err != nil || len(main.made)+len(network.made) > 0 {
			t.Errorf("got %v, with %d and %d left", err, len(main.made), len(network.made))
		}
	})
}

func TestAPlanRefusesAKindThatADestroyCouldNotFind(t *testing.T) {
	onBench(t, func(t *testing.T, b bench) {
		b.Kinds[MainScope] = []Driver{}
		Add(b.graph, Node{ID: "a"}, &fakeKind{}, Given(None{}))
		if errs := b.Plan(t.Context(), b.graph, b.journal.Run()).Errors; len(errs) != 1 || !strings.Contains(errs.Error(), `kind "thing"`) {
			t.Errorf("got %v", errs)
		}
	})
}
