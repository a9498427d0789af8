# shellcheck shell=bash

# az_wait URL waits until Azure has finished writing a resource.
az_wait() {
	local tries=1
	until az_if_exists "$1" properties.provisioningState && [ "$found" = Succeeded ]; do
		if [ "$found" = Failed ] || [ "$found" = Canceled ] || [ "$tries" = 200 ]; then
			fail "${1%\?*} is in the state ${found:-Missing}; the activity log has the reason"
		fi
		tries=$((tries + 1))
		sleep 3
	done
}

# az_create URL BODY is refused if the resource exists. The "az network ... create" commands would overwrite it.
az_create() {
	say "Creating ${1%\?*}"
	az rest --method put --url "$1" --headers 'If-None-Match=*' --body "$2" --output none
	az_wait "$1"
}

# az_owner URL puts the resource's tag shiftwiz-run in $found. It fails if the resource does not exist.
az_owner() {
	az_if_exists "$1" 'tags."shiftwiz-run"'
}

# az_tags URL OPERATION TAGS leaves the resource's other tags unchanged.
az_tags() {
	az_wait "$1"
	az rest --method patch --url "${1%\?*}/providers/Microsoft.Resources/tags/default?api-version=2021-04-01" \
		--body "{\"operation\":\"$2\",\"properties\":{\"tags\":$3}}" --output none
	az_wait "$1"
}

# network_resource URL REGION PROPERTIES TAGS_TO_REMOVE TAGS
network_resource() {
	if ! az_owner "$1"; then
		az_create "$1" "{\"location\":\"$2\",\"properties\":$3,\"tags\":$5}"
	elif ours "${1%\?*}"; then
		az_tags "$1" Merge "$5"
		[ -z "$4" ] || az_tags "$1" Delete "$4"
	fi
}

# vnet_range URL RANGE OTHER_RANGE... corrects a vnet that lacks the first range.
vnet_range() {
	az_read rest --method get --url "$1" --query properties.addressSpace.addressPrefixes
	if ! az_found "$2"; then
		say "Setting the address space of ${1%\?*}"
		az network vnet update --ids "${1%\?*}" --address-prefixes "${@:2}" --output none
	fi
}

# vnet_subnet URL OWN_VNET_URL RANGE BODY. A subnet has no tags, so one with another range is changed only in the run's own vnet.
vnet_subnet() {
	if ! az_if_exists "$1" 'properties.addressPrefix || properties.addressPrefixes'; then
		az_create "$1" "$4"
	elif az_found "$3"; then
		az_wait "$1"
	elif [ -n "$2" ] && az_owner "$2" && [ "$found" = "$run" ]; then
		say "Setting the range of ${1%\?*}"
		az network vnet subnet update --ids "${1%\?*}" --address-prefixes "$3" --output none
	else
		fail "${1%\?*} exists with a range other than $3, and may be someone else's, so it was not changed"
	fi
}

# subnet_attachment URL PROPERTY FLAG ID attaches a route table or a security group.
subnet_attachment() {
	az_read rest --method get --url "$1" --query "properties.$2.id"
	if ! az_found "$4"; then
		say "Attaching $4 to ${1%\?*}"
		az network vnet subnet update --ids "${1%\?*}" "$3" "$4" --output none
	fi
}

# security_rule URL BODY leaves an existing rule unchanged, because you may have restricted its sources.
security_rule() {
	if az_if_exists "$1" id; then
		az_wait "$1"
	else
		az_create "$1" "$2"
	fi
}

# correct_security_rule URL PRIORITY PORT... leaves the rule's sources unchanged.
correct_security_rule() {
	say "Correcting ${1%\?*}"
	az network nsg rule update --ids "${1%\?*}" --access Allow --direction Inbound --protocol Tcp --priority "$2" \
		--destination-port-ranges "${@:3}" --output none
}

# zone_link LIST_URL VNET URL BODY does nothing if the zone is linked to the vnet under any name.
zone_link() {
	az_read rest --method get --url "$1" --query 'value[].properties.virtualNetwork.id'
	az_found "$2" || az_create "$3" "$4"
}

# az_delete URL waits until the resource is gone.
az_delete() {
	az resource delete --ids "${1%\?*}" --api-version "${1##*=}" --output none
}

# delete_network_resource URL. Azure refuses to delete a route table or a security group that is in use.
delete_network_resource() {
	if az_owner "$1" && deletable "${1%\?*}"; then
		az_delete "$1"
	fi
}

# delete_vnet URL stops if the vnet has subnets or peerings, because Azure would delete those too.
delete_vnet() {
	if az_owner "$1" && deletable "${1%\?*}"; then
		az_read rest --method get --url "$1" --query 'properties.[subnets, virtualNetworkPeerings][].id'
		[ -z "$found" ] || fail "${1%\?*} was not deleted, because it contains $found"
		az_delete "$1"
	fi
}

# delete_vnet_subnet URL OWN_VNET_URL RANGE. Azure refuses to delete a subnet that is in use.
delete_vnet_subnet() {
	if ! az_if_exists "$1" 'properties.addressPrefix || properties.addressPrefixes'; then
		return 0
	elif ! az_found "$3"; then
		say "Keeping ${1%\?*}, because its range is not $3."
	elif [ -z "$2" ]; then
		say "Deleting ${1%\?*}"
		az_delete "$1"
	elif az_owner "$2" && deletable "${1%\?*}"; then
		az_delete "$1"
	fi
}

# delete_security_rule URL GROUP_URL
delete_security_rule() {
	if az_if_exists "$1" id && az_owner "$2" && deletable "${1%\?*}"; then
		az_delete "$1"
	fi
}
