# shellcheck shell=bash

# ec2_vpc NAME CIDR ID REMOVED_TAGS TAGS. Here and below, ID is empty until shiftwiz has accepted the resource.
ec2_vpc() {
	ec2_ensure vpc "$1" "$2" '' "$3" "$4" "$5" create-vpc --cidr-block "$2"
}

# ec2_dns VPC enables DNS resolution and DNS hostnames, which a cluster needs.
ec2_dns() {
	ec2_do modify-vpc-attribute --vpc-id "$1" --enable-dns-support Value=true
	ec2_do modify-vpc-attribute --vpc-id "$1" --enable-dns-hostnames Value=true
}

# ec2_subnet NAME VPC ZONE CIDR ID REMOVED_TAGS TAGS
ec2_subnet() {
	ec2_ensure subnet "$1" "$2 $3 $4" '' "$5" "$6" "$7" create-subnet --vpc-id "$2" --availability-zone "$3" --cidr-block "$4"
}

# ec2_gateway NAME ID REMOVED_TAGS TAGS
ec2_gateway() {
	ec2_ensure internet-gateway "$1" '' '' "$2" "$3" "$4" create-internet-gateway
}

# ec2_attach GATEWAY VPC
ec2_attach() {
	ec2_do describe-internet-gateways --internet-gateway-ids "$1" --query 'InternetGateways[].Attachments[].VpcId'
	if [ -z "$found" ]; then
		say "Attaching $1 to $2"
		ec2_try Resource.AlreadyAssociated attach-internet-gateway --internet-gateway-id "$1" --vpc-id "$2" || true
	elif [ "$found" != "$2" ]; then
		fail "$1 is attached to $found instead of $2; detach it, and run this script again"
	fi
}

# ec2_address NAME ID REMOVED_TAGS TAGS
ec2_address() {
	ec2_ensure elastic-ip "$1" '' '' "$2" "$3" "$4" allocate-address --domain vpc
}

# ec2_nat NAME SUBNET ADDRESS TOKEN ID REMOVED_TAGS TAGS waits until the gateway is available.
ec2_nat() {
	ec2_ensure natgateway "$1" "$2 $3" "$4" "$5" "$6" "$7" create-nat-gateway --subnet-id "$2" --allocation-id "$3"
	[ "$state" != available ] || return 0
	say "Waiting for natgateway $1, which takes a few minutes"
	if ! aws ec2 wait nat-gateway-available --nat-gateway-ids "$out_id"; then
		ec2_do describe-nat-gateways --nat-gateway-ids "$out_id" --query 'NatGateways[].[FailureMessage || State]'
		fail "natgateway $1 ($out_id) is not available: $found; run this script again"
	fi
}

# ec2_route_table NAME VPC TOKEN ID REMOVED_TAGS TAGS
ec2_route_table() {
	ec2_ensure route-table "$1" "$2" "$3" "$4" "$5" "$6" create-route-table --vpc-id "$2"
}

# ec2_default_route TABLE TARGET_FLAG TARGET OTHER. OTHER says whether to keep or replace a working route to another target.
ec2_default_route() {
	local route=(--route-table-id "$1" --destination-cidr-block 0.0.0.0/0 "$2" "$3") target
	ec2_do describe-route-tables --route-table-ids "$1" \
		--query "RouteTables[].Routes[] | [?DestinationCidrBlock=='0.0.0.0/0'].[State, NatGatewayId || GatewayId]"
	read -r state target <<<"$found"
	if [ -z "$state" ]; then
		say "Routing $1 to $3"
		ec2_try RouteAlreadyExists create-route "${route[@]}" || true
	elif [ "$target" != "$3" ] && { [ "$state" = blackhole ] || [ "$4" = replace ]; }; then
		say "Replacing the default route of $1 with one to $3"
		ec2_do replace-route "${route[@]}"
	fi
}

# ec2_associate TABLE SUBNET
ec2_associate() {
	ec2_do describe-route-tables --filters "Name=association.subnet-id,Values=$2" --query 'RouteTables[].RouteTableId'
	if [ -z "$found" ]; then
		say "Associating $2 with $1"
		ec2_try Resource.AlreadyAssociated associate-route-table --route-table-id "$1" --subnet-id "$2" || true
	elif [ "$found" != "$1" ]; then
		fail "$2 uses the route table $found instead of $1; disassociate it, and run this script again"
	fi
}

# ec2_s3_endpoint NAME VPC TABLES TOKEN ID REMOVED_TAGS TAGS
ec2_s3_endpoint() {
	local service=com.amazonaws.$AWS_REGION.s3 tables table served
	read -r -a tables <<<"$3"
	ec2_ensure vpc-endpoint "$1" "$2 $service" "$4" "$5" "$6" "$7" \
		create-vpc-endpoint --vpc-id "$2" --vpc-endpoint-type Gateway --service-name "$service" --route-table-ids "${tables[@]}"
	ec2_do describe-vpc-endpoints --vpc-endpoint-ids "$out_id" --query 'VpcEndpoints[].RouteTableIds[]'
	served=$found
	for table in "${tables[@]}"; do
		[[ $served == *"$table"* ]] || ec2_do modify-vpc-endpoint --vpc-endpoint-id "$out_id" --add-route-table-ids "$table"
	done
}

# ec2_nothing_uses SUBNET stops if anything but a NAT gateway or an endpoint is in the subnet, as a cluster's nodes would be.
ec2_nothing_uses() {
	local nat="starts_with(Description || '', 'Interface for NAT Gateway ')"
	local endpoint="starts_with(Description || '', 'VPC Endpoint Interface ')"
	ec2_do describe-network-interfaces --filters "Name=subnet-id,Values=$1" \
		--query "NetworkInterfaces[?!($nat || $endpoint)].NetworkInterfaceId"
	[ -z "$found" ] || fail "something still uses $1, through the network interfaces ${found//$'\t'/ }, so nothing was changed"
}

# ec2_delete_endpoint ID checks the reply, because EC2 reports this call's failures there.
ec2_delete_endpoint() {
	ec2_remove delete-vpc-endpoints --vpc-endpoint-ids "$1" --query 'Unsuccessful[].Error.[Code, Message]'
	[ -z "$found" ] || [[ $found == *NotFound* ]] || fail "could not delete $1: $found"
}

# ec2_delete_s3_endpoint NAME ID
ec2_delete_s3_endpoint() {
	if ec2_deletable vpc-endpoint "vpc-endpoint $1 ($2)" "$2"; then
		ec2_delete_endpoint "$2"
	fi
}

# ec2_delete_guardduty VPC CONDITION deletes the endpoint that GuardDuty adds to a VPC with instances, and leaves to its owner.
ec2_delete_guardduty() {
	local service=com.amazonaws.$AWS_REGION.guardduty-data endpoint
	ec2_do describe-vpc-endpoints --filters "Name=vpc-id,Values=$1" Name=tag:GuardDutyManaged,Values=true \
		"Name=service-name,Values=$service,$service-fips" --query "VpcEndpoints[?State!='deleting' && State!='deleted' && $2].VpcEndpointId"
	for endpoint in $found; do
		say "Deleting GuardDuty's endpoint $endpoint"
		ec2_delete_endpoint "$endpoint"
	done
}

# ec2_disassociate TABLE ASSOCIATION
ec2_disassociate() {
	if ec2_deletable route-table "association $2 of $1" "$1"; then
		ec2_remove disassociate-route-table --association-id "$2"
	fi
}

# ec2_delete_nat NAME ID waits until the gateway has released its address and its subnet.
ec2_delete_nat() {
	if ec2_deletable natgateway "natgateway $1 ($2)" "$2"; then
		ec2_remove delete-nat-gateway --nat-gateway-id "$2"
	elif [[ $rows != *deleting* ]]; then
		return 0
	fi
	aws ec2 wait nat-gateway-deleted --nat-gateway-ids "$2"
}

# ec2_detach GATEWAY VPC
ec2_detach() {
	if ec2_deletable internet-gateway "the attachment of $1 to $2" "$1"; then
		ec2_remove detach-internet-gateway --internet-gateway-id "$1" --vpc-id "$2"
	fi
}

# ec2_delete_subnet NAME ID VPC
ec2_delete_subnet() {
	if ec2_deletable subnet "subnet $1 ($2)" "$2"; then
		ec2_delete_guardduty "$3" "contains(SubnetIds, '$2')"
		ec2_remove delete-subnet --subnet-id "$2"
	fi
}

# ec2_delete_vpc NAME ID CLUSTER_ID first deletes the security groups that the run's cluster and GuardDuty left, but no others.
ec2_delete_vpc() {
	local left="(GroupName=='GuardDutyManagedSecurityGroup-$2' && Tags[?Key=='GuardDutyManaged' && Value=='true'])" group
	[ -z "$3" ] || left="$left || starts_with(GroupName, '$3-') || Tags[?Key=='api.openshift.com/id' && Value=='$3']"
	if ec2_deletable vpc "vpc $1 ($2)" "$2"; then
		ec2_delete_guardduty "$2" @
		ec2_do describe-security-groups --filters "Name=vpc-id,Values=$2" --query "SecurityGroups[?GroupName!='default' && ($left)].GroupId"
		for group in $found; do
			say "Deleting security group $group"
			ec2_remove delete-security-group --group-id "$group"
		done
		ec2_remove delete-vpc --vpc-id "$2"
	fi
}
