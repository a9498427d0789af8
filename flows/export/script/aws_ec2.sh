# shellcheck shell=bash

# ec2_type TYPE selects the CLI's names for a type of resource. $fixed has the values that only its create can set.
# shellcheck disable=SC2034 # Only apply.sh uses all of these variables.
ec2_type() {
	type=$1 filters=--filters
	case $type in
	vpc) noun=vpc object=Vpc fixed=', CidrBlock' ;;
	subnet) noun=subnet object=Subnet fixed=', VpcId, AvailabilityZone, CidrBlock' ;;
	internet-gateway) noun=internet-gateway object=InternetGateway fixed='' ;;
	elastic-ip) noun=allocation object=Allocation fixed='' ;;
	natgateway) noun=nat-gateway object=NatGateway fixed=', SubnetId, NatGatewayAddresses[0].AllocationId' filters=--filter ;;
	route-table) noun=route-table object=RouteTable fixed=', VpcId' ;;
	vpc-endpoint) noun=vpc-endpoint object=VpcEndpoint fixed=', VpcId, ServiceName' ;;
	esac
	describe=describe-${noun}s list=${object}s reply=$object. delete=("delete-$noun" "--$noun-id")
	case $type in
	elastic-ip) describe=describe-addresses list=Addresses reply='' delete=(release-address --allocation-id) ;;
	vpc-endpoint) delete=(delete-vpc-endpoints --vpc-endpoint-ids) ;;
	esac
}

# ec2_call RETRIED EXPECTED COMMAND... puts the output in $found. The first two arguments are patterns of error codes.
# It retries for five minutes on the first, fails on the second, and stops on any other error.
ec2_call() {
	local retried=$1 expected=$2 tries=0
	shift 2
	until found=$(aws ec2 "$@" --output text 2>"$errors"); do
		found='' tries=$((tries + 1))
		if grep -Eq "\(($expected)\)" "$errors"; then
			return 1
		elif [ "$tries" -gt 60 ] || ! grep -Eq "\(($retried)\)" "$errors"; then
			fail "aws ec2 $1: $(cat "$errors")"
		fi
		[ "$tries" -gt 1 ] || say "Retrying $1 for up to five minutes:$(tr '\n' ' ' <"$errors")"
		sleep 5
	done
}

# ec2_try EXPECTED COMMAND... retries "not found", because EC2 takes a while to show a new resource everywhere.
ec2_try() {
	ec2_call '[A-Za-z.]+NotFound' "$@"
}

# ec2_do COMMAND...
ec2_do() {
	ec2_try none "$@"
}

# ec2_remove COMMAND... accepts that the resource is gone, and waits for the resources that were just deleted to release it.
ec2_remove() {
	ec2_call 'DependencyViolation|InvalidIPAddress.InUse' '[A-Za-z.]+NotFound|Gateway.NotAttached' "$@" || true
}

# ec2_ended STATE succeeds for a resource that EC2 still lists, but that is of no use.
ec2_ended() {
	case $1 in
	[Dd]eleted | [Dd]eleting | [Ff]ailed) return 0 ;;
	*) return 1 ;;
	esac
}

# ec2_list FILTER CONDITION SKIPPED_ID puts the usable resources in $ids, and everything that EC2 lists in $rows.
# It describes the last one in $out_id, $state and $values, and puts its shiftwiz-run tag in $found.
# shellcheck disable=SC2034 # Only apply.sh uses all of these variables.
ec2_list() {
	local id its_state tag rest
	ec2_do "$describe" "$filters" "$1" --query "${list}[?$2].[${object}Id, State, Tags[?Key=='shiftwiz-run'].Value | [0]$fixed]"
	rows=$found ids=''
	while read -r id its_state tag rest; do
		if [ -n "$id" ] && [ "$id" != "$3" ] && ! ec2_ended "$its_state"; then
			ids=${ids:+$ids }$id out_id=$id state=$its_state found=$tag values=${rest//$'\t'/ }
		fi
	done <<<"$rows"
}

# ec2_find NAME ID SKIPPED_ID looks for the ID, if there is one, and then for the name. Names are not unique in EC2,
# so a resource must also have this run's tag, or be one of shiftwiz's that has lost its tag.
ec2_find() {
	local tagged="Tags[?Key=='shiftwiz-run' && Value=='$run']" untagged="Tags[?Key=='shiftwiz-name'] && !(Tags[?Key=='shiftwiz-run'])"
	ids=''
	[ -z "$2" ] || ec2_list "Name=$noun-id,Values=$2" @ "$3"
	[ -n "$ids" ] || ec2_list "Name=tag:Name,Values=$1" "($tagged) || ($untagged)" "$3"
}

# ec2_create NAME TOKEN COMMAND... creates a resource, and waits until EC2 lists it.
ec2_create() {
	local name=$1 token=$2 created='' attempt=0
	shift 2
	say "Creating $type $name"
	while [ -z "$created" ]; do
		# A token is spent once its resource has failed or been deleted, so each replacement has the next number.
		attempt=$((attempt + 1))
		[ "$attempt" -le 20 ] || fail "EC2 has refused 20 client tokens for $type $name"
		# The CLI must not repeat a request whose reply was lost.
		if AWS_MAX_ATTEMPTS=1 ec2_try IdempotentParameterMismatch "$@" ${token:+--client-token "$token-$attempt"} \
			--query "${reply}[${object}Id, State]"; then
			read -r created state <<<"$found"
			if ec2_ended "$state"; then created=''; fi
		fi
	done
	attempt=0
	until ec2_find "$name" '' '' && [[ $rows == *"$created"* ]]; do
		attempt=$((attempt + 1))
		[ "$attempt" -le 120 ] || fail "EC2 does not list the new $type $created yet; run this script again later"
		sleep 5
	done
	if [ -n "$ids" ] && [ "$ids" != "$created" ]; then
		say "Deleting $created, because a stale read had hidden an earlier $type $name"
		ec2_remove "${delete[@]}" "$created"
		ec2_find "$name" '' "$created"
	fi
}

# ec2_ensure TYPE NAME FIXED_VALUES TOKEN ID REMOVED_TAGS TAGS COMMAND... creates a resource, or corrects its tags. It sets $out_id.
ec2_ensure() {
	local name=$2 wanted=$3 token=$4 known=$5 untag=$6 tags=$7 existed pause
	ec2_type "$1"
	shift 7
	ec2_find "$name" "$known" ''
	pause=$((15 - SECONDS))
	if [ -z "$ids" ] && [ "$pause" -gt 0 ]; then
		say "Waiting $pause s, in case EC2 does not show yet what an earlier run of this script created"
		sleep "$pause"
		ec2_find "$name" "$known" ''
	fi
	existed=$ids
	[ -n "$existed" ] || ec2_create "$name" "$token" "$@" --tag-specifications "[{\"ResourceType\":\"$type\",\"Tags\":$tags}]"
	[ -n "$ids" ] || fail "$type $name has failed or disappeared; run this script again"
	[ "$ids" = "$out_id" ] || fail "$type $name matches several resources, $ids; delete the duplicates that are not in use"
	ours "$type $name ($out_id)"
	[ "$out_id" = "$known" ] || [ "$values" = "$wanted" ] ||
		fail "$type $name ($out_id) has $values, but needs $wanted; delete it, and run this script again"
	if [ -n "$existed" ]; then
		say "Updating the tags of $type $name"
		[ -z "$untag" ] || ec2_do delete-tags --resources "$out_id" --tags "$untag"
		ec2_do create-tags --resources "$out_id" --tags "$tags"
	fi
}

# ec2_deletable TYPE WHAT ID succeeds if the resource exists, and has this run's tag.
ec2_deletable() {
	ec2_type "$1"
	ec2_list "Name=$noun-id,Values=$3" @ ''
	[ -n "$ids" ] && deletable "$2"
}

# ec2_delete TYPE NAME ID
ec2_delete() {
	if ec2_deletable "$1" "$1 $2 ($3)" "$3"; then
		ec2_remove "${delete[@]}" "$3"
	fi
}
