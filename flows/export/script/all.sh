# shellcheck shell=bash

say() {
	printf '%s\n' "$*" >&2
}

fail() {
	say "error: $*"
	exit 1
}

# ours WHAT succeeds if the tag in $found is this run's. It skips a shared resource of another run, and otherwise stops.
ours() {
	if [ "$found" = "$run" ]; then
		return 0
	elif [ "$shared" = yes ] && [ -n "$found" ] && [ "$found" != None ]; then
		say "Skipping $1, which another shiftwiz run has created."
		return 1
	fi
	fail "$1 exists, but is not tagged shiftwiz-run=$run, so it was not changed"
}

# deletable WHAT succeeds if the tag in $found is this run's.
deletable() {
	if [ "$found" != "$run" ]; then
		say "Keeping $1, because it is not tagged shiftwiz-run=$run."
		return 1
	fi
	say "Deleting $1"
}
