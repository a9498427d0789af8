//go:build unix

package main

import "testing"

func TestAFleetAsksOnceAndCtrlCDetachesEveryRun(t *testing.T) {
	t.Parallel()
	sh := newShell(t).slowly()
	for _, name := range []string{"a", "b"} {
		sh.write("specs/"+name+".yaml", []byte("{apiVersion: shiftwiz/v1, kind: Cluster, product: osd, region: us-east-2, name: "+name+"}"))
	}
	open := func(line string) *terminal { return startCommand(t, ownTerminal, sh.command(line)) }
	term := open("apply -f specs --sandbox")
	term.press("", "Overview", `This creates or changes:\s+a in SANDBOX.*\s+b in SANDBOX`, "Type yes")
	term.press("no\r", "Nothing was changed")
	term.exits(exitBadInput)
	sh.run(exitBadInput, "status a")

	term = open("apply -f specs --sandbox")
	term.press("", "Type yes")
	term.press("yes\r", "Applying 2", "2 running", `a .*% cluster: `, `b .*% cluster: `)
	term.press("\x03", "Next: shiftwiz resume a", "Next: shiftwiz resume b", "Not applied: a, b")
	term.exits(exitInterrupted)

	sh = sh.with("SHIFTWIZ_SANDBOX_SPEED=instant")
	term = open("destroy a b")
	term.press("", `This permanently deletes:\s+a from SANDBOX.*\s+b from SANDBOX`, "Type yes")
	term.press("yes\r", "a: destroyed in", "b: destroyed in")
	term.exits(exitDone)
}
