package plain

import (
	"fmt"
	"io"

	"github.com/shiftwiz/shiftwiz/internal/shell"

	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/provision"
)

// Logins writes each user of a cluster, with the command to log in. Unless reveal is set, the passwords are masked.
func Logins(w io.Writer, s flows.Status, logins []flows.Login, reveal bool) {
	for i, l := range logins {
		if i > 0 {
			fmt.Fprintln(w)
		}
		for _, row := range LoginRows(s, l, reveal) {
			fmt.Fprintf(w, "%-10s%s\n", row.Label, row.Value)
		}
	}
}

// LoginRows are what Logins writes for one user.
func LoginRows(s flows.Status, l flows.Login, reveal bool) []Row {
	user, password := provision.Printable(l.User), "********"
	if reveal {
		password = provision.Printable(l.Password.Reveal())
	}
	// The login line omits the password, so that it stays out of a shell's history.
	return []Row{{"Username", user}, {"Password", password}, {"Console", ConsoleAddress(s)},
		{"Log in", "oc login " + ShellQuote(s.Outputs.APIURL) + " --username " + ShellQuote(user)}}
}

// ShellQuote makes text one word of a POSIX shell.
func ShellQuote(text string) string { return shell.Quote(text) }
