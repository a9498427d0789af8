# shellcheck shell=bash

# use_subscription CLOUD SUBSCRIPTION
use_subscription() {
	# Git Bash would take a resource id for a path.
	export MSYS_NO_PATHCONV=1 AZURE_CORE_ONLY_SHOW_ERRORS=true
	az_read cloud show --query name
	[ "$found" = "$1" ] || fail "this script is for the cloud $1, but az uses $found; run: az cloud set --name $1"
	az_read account show --query id
	[ "$found" = "$2" ] || fail "this script is for the subscription $2, but az uses $found; run: az account set --subscription $2"
}

# az_try COMMAND... puts the output in $found, and the errors in a file. On Windows, az ends its lines with CRLF.
az_try() {
	found=$(az "$@" --output tsv 2>"$errors" | tr -d '\r')
}

# az_read COMMAND... puts the output in $found, and stops on any error.
az_read() {
	az_try "$@" || fail "az $1 $2: $(cat "$errors")"
}

# az_if_exists URL QUERY puts a value of the resource in $found. It fails if the resource does not exist, and stops on any other error.
az_if_exists() {
	if az_try rest --method get --url "$1" --query "$2"; then
		return 0
	fi
	grep -Eq '"code": ?"(Request_|Parent)?(Resource|ResourceGroup|RoleAssignment)?NotFound"' "$errors" || fail "reading $1: $(cat "$errors")"
	found=''
	return 1
}

# az_found TEXT succeeds if a line of $found is the text. Azure ignores the letter case of ids.
az_found() {
	grep -qixF -- "$1" <<<"$found"
}

# no_cluster_in VNET stops if an ARO cluster has started to use the vnet since the export.
no_cluster_in() {
	az_read aro list --query '[].masterProfile.subnetId'
	if grep -qiF -- "$1/subnets/" <<<"$found"; then
		fail "a cluster uses $1, so nothing was deleted; ask for a new export after shiftwiz resume has run"
	fi
}
