# shellcheck shell=bash

# graph_post URL BODY QUERY puts a value of the reply in $found. Entra refuses a new application until it has replicated.
graph_post() {
	local tries=1
	until az_try rest --method post --url "$1" --body "$2" --query "$3"; do
		if [ "$tries" = 24 ] || ! grep -Eqi 'Request_ResourceNotFound|valid application|local tenant' "$errors"; then
			fail "writing $1: $(cat "$errors")"
		fi
		say "Waiting for Entra to replicate the application"
		tries=$((tries + 1))
		sleep 5
	done
}

# application GRAPH KNOWN_ID DISPLAY_NAME BODY sets $out_id and $out_appId.
# "az ad app create" is not used, because it changes any application that has the same display name.
# shellcheck disable=SC2034
application() {
	if [ -z "$2" ] || ! az_if_exists "$1/applications/$2" '[id, appId]'; then
		az_read rest --method get --url "$1/applications?\$filter=displayName%20eq%20'$3'" \
			--query "value[?contains(tags, 'shiftwiz-run=$run')].[id, appId][]"
	fi
	if [ -z "$found" ]; then
		say "Creating the application $3"
		# Entra refuses a second application with the body's unique name, even if the read above was stale.
		graph_post "$1/applications" "$4" '[id, appId]'
	fi
	out_id=${found%%$'\n'*} out_appId=${found#*$'\n'}
	[[ $out_appId != *$'\n'* ]] || fail "several applications are tagged shiftwiz-run=$run; delete all but one"
}

# service_principal GRAPH CLIENT_ID BODY sets $out_id.
# shellcheck disable=SC2034
service_principal() {
	if ! az_if_exists "$1/servicePrincipals(appId='$2')" id; then
		say "Creating the service principal of $2"
		graph_post "$1/servicePrincipals" "$3" id
	fi
	out_id=$found
}

# client_secret GRAPH APPLICATION_ID LABEL FILE adds a secret once, and saves its value in a file that only you can read.
# The value is never printed or passed to a program, and the application's other credentials are left unchanged.
client_secret() {
	if [ -s "$4" ]; then
		say "The client secret is already in $PWD/$4. If it has been revoked, delete that file and run this script again."
	elif az_if_exists "$1/applications/$2" "passwordCredentials[?displayName=='$3'].keyId" && [ -n "$found" ]; then
		say "The client secret was created earlier, and Entra does not show it again. If its file is lost and shiftwiz does not have it,"
		say "run this command and then this script: az ad app credential delete --id $2 --key-id $found"
	else
		say "Creating a client secret"
		# The file is made first, so that no secret is created that cannot be saved.
		rm -f -- "$4"
		(umask 077 && set -C && : >"$4")
		# A subshell keeps the value out of this shell's variables, and out of a trace.
		(
			set +x
			graph_post "$1/applications/$2/addPassword" "{\"passwordCredential\":{\"displayName\":\"$3\"}}" secretText
			printf '%s\n' "$found" >"$4"
		)
		say "The client secret is in $PWD/$4. Send that file as you would a password, and then delete it."
	fi
}

# role_assignment ROLE_NAME ROLE_ID SCOPE PRINCIPAL does nothing if the principal has the role there, or inherits it.
# An assignment has no tags, so its description shows whose it is.
role_assignment() {
	az_read role assignment list --role "$2" --scope "$3" --include-inherited --query "[?principalId=='$4' && !condition].id"
	if [ -z "$found" ]; then
		say "Assigning $1 on $3 to $4"
		az role assignment create --role "$2" --scope "$3" --assignee-object-id "$4" --assignee-principal-type ServicePrincipal \
			--description "shiftwiz-run=$run" --output none
	fi
}

# delete_role_assignment ID deletes an assignment that shiftwiz has seen to be the run's. Its name is never reused.
delete_role_assignment() {
	if az_if_exists "$1?api-version=2022-04-01" id; then
		say "Deleting the role assignment $1"
		az role assignment delete --ids "$1" --output none
	fi
}

# delete_client_secret GRAPH APPLICATION_ID KEY_ID
delete_client_secret() {
	if az_if_exists "$1/applications/$2" 'passwordCredentials[].keyId' && az_found "$3"; then
		say "Deleting the client secret $3"
		az ad app credential delete --id "$2" --key-id "$3" --output none
	fi
}

# delete_application GRAPH ID also deletes the service principal and the secrets. shiftwiz has seen that this id is the run's.
delete_application() {
	if az_if_exists "$1/applications/$2" displayName; then
		say "Deleting the application $found"
		az ad app delete --id "$2" --output none
	fi
}
