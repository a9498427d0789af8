# shellcheck shell=bash

find_role() {
	aws_if_exists iam get-role --role-name="$1" --query "Role.Tags[?Key=='shiftwiz-run'].Value"
}

find_policy() {
	aws_if_exists iam get-policy --policy-arn "$1" --query "Policy.Tags[?Key=='shiftwiz-run'].Value"
}

find_provider() {
	aws_if_exists iam get-open-id-connect-provider --open-id-connect-provider-arn "$1" --query "Tags[?Key=='shiftwiz-run'].Value"
}

# role NAME PATH TRUST_FILE BOUNDARY REMOVED_TAG_KEYS TAGS. An empty BOUNDARY leaves it as it is, and None removes it.
role() {
	local name=$1 path=$2 trust=$3 boundary=$4 untag=$5 tags=$6
	if ! find_role "$name"; then
		say "Creating role $name"
		[ "$boundary" != None ] || boundary=''
		aws iam create-role --role-name="$name" --path "$path" --assume-role-policy-document "file://$trust" \
			${boundary:+--permissions-boundary "$boundary"} --tags "$tags" >/dev/null
	elif ours "role $name"; then
		say "Updating role $name"
		aws iam update-assume-role-policy --role-name="$name" --policy-document "file://$trust"
		if [ "$boundary" = None ]; then
			aws_if_exists iam get-role --role-name="$name" --query Role.PermissionsBoundary.PermissionsBoundaryArn
			[ "$found" = None ] || aws iam delete-role-permissions-boundary --role-name="$name"
		elif [ -n "$boundary" ]; then
			aws iam put-role-permissions-boundary --role-name="$name" --permissions-boundary "$boundary"
		fi
		[ -z "$untag" ] || aws iam untag-role --role-name="$name" --tag-keys "$untag"
		aws iam tag-role --role-name="$name" --tags "$tags"
	fi
}

# policy ARN NAME PATH FILE REMOVED_TAG_KEYS TAGS
policy() {
	local arn=$1 name=$2 path=$3 file=$4 untag=$5 tags=$6 live old
	if ! find_policy "$arn"; then
		say "Creating policy $name"
		aws iam create-policy --policy-name="$name" --path "$path" --policy-document "file://$file" --tags "$tags" >/dev/null
	elif ours "policy $name"; then
		say "Updating policy $name"
		aws_if_exists iam get-policy --policy-arn "$arn" --query Policy.DefaultVersionId
		live=$(aws iam get-policy-version --policy-arn "$arn" --version-id "$found" --query PolicyVersion.Document --output json)
		if [ "$(tr -d ' \r\n' <<<"$live")" != "$(tr -d ' \r\n' <"$file")" ]; then
			# IAM keeps at most five versions, so the oldest may have to make room.
			aws_if_exists iam list-policy-versions --policy-arn "$arn" --query 'sort_by(Versions[?!IsDefaultVersion], &CreateDate)[].VersionId'
			read -r -a old <<<"$found"
			[ "${#old[@]}" -lt 4 ] || aws iam delete-policy-version --policy-arn "$arn" --version-id "${old[0]}"
			aws iam create-policy-version --policy-arn "$arn" --policy-document "file://$file" --set-as-default >/dev/null
		fi
		[ -z "$untag" ] || aws iam untag-policy --policy-arn "$arn" --tag-keys "$untag"
		aws iam tag-policy --policy-arn "$arn" --tags "$tags"
	fi
}

# attach ROLE POLICY_ARN
attach() {
	aws iam attach-role-policy --role-name="$1" --policy-arn "$2"
}

# provider ARN URL CLIENT_IDS THUMBPRINT REMOVED_TAG_KEYS TAGS. Without a THUMBPRINT, IAM fetches it.
provider() {
	local arn=$1 url=$2 clients=$3 thumbprint=$4 untag=$5 tags=$6
	if ! find_provider "$arn"; then
		say "Creating OIDC provider $url"
		aws iam create-open-id-connect-provider --url "$url" --client-id-list "$clients" \
			${thumbprint:+--thumbprint-list "$thumbprint"} --tags "$tags" >/dev/null
	elif ours "OIDC provider $url"; then
		say "Updating OIDC provider $url"
		aws_if_exists iam get-open-id-connect-provider --open-id-connect-provider-arn "$arn" --query "ClientIDList[?@=='openshift']"
		[ -n "$found" ] || aws iam add-client-id-to-open-id-connect-provider --open-id-connect-provider-arn "$arn" --client-id openshift
		[ -z "$untag" ] || aws iam untag-open-id-connect-provider --open-id-connect-provider-arn "$arn" --tag-keys "$untag"
		aws iam tag-open-id-connect-provider --open-id-connect-provider-arn "$arn" --tags "$tags"
	fi
}

# service_role NAME SERVICE. The whole account shares the role, so it has no tags.
service_role() {
	if ! aws_if_exists iam get-role --role-name="$1" --query Role.Arn; then
		say "Creating service-linked role $1"
		aws iam create-service-linked-role --aws-service-name "$2" >/dev/null
	fi
}

# user NAME TAGS. The whole account shares the user, so an existing one is not changed.
user() {
	if ! aws_if_exists iam get-user --user-name="$1" --query User.Arn; then
		say "Creating user $1"
		aws iam create-user --user-name="$1" --tags "$2" >/dev/null
	fi
}

# attach_to_user USER POLICY_ARN
attach_to_user() {
	aws iam attach-user-policy --user-name="$1" --policy-arn "$2"
}

# detach ROLE POLICY_ARN
detach() {
	say "Detaching $2 from role $1"
	aws_if_exists iam detach-role-policy --role-name="$1" --policy-arn "$2" || true
}

# delete_inline_policy ROLE NAME
delete_inline_policy() {
	say "Deleting inline policy $2 of role $1"
	aws_if_exists iam delete-role-policy --role-name="$1" --policy-name="$2" || true
}

# no_cluster_uses WORKER_ROLE stops if the role is in an instance profile, as it is while a cluster has nodes.
no_cluster_uses() {
	aws_if_exists iam list-instance-profiles-for-role --role-name="$1" --query 'InstanceProfiles[].InstanceProfileName' || true
	[ -z "$found" ] || fail "a cluster still uses the role $1, through the instance profile $found, so nothing was changed"
}

# delete_role NAME first removes the role's policies, as IAM requires.
delete_role() {
	local item
	if find_role "$1" && deletable "role $1"; then
		aws_if_exists iam list-attached-role-policies --role-name="$1" --query 'AttachedPolicies[].PolicyArn' || true
		for item in $found; do detach "$1" "$item"; done
		aws_if_exists iam list-role-policies --role-name="$1" --query PolicyNames || true
		for item in $found; do delete_inline_policy "$1" "$item"; done
		aws_if_exists iam delete-role --role-name="$1" || true
	fi
}

# delete_policy ARN never detaches the policy, so IAM refuses it if anything still has the policy.
delete_policy() {
	local version
	if find_policy "$1" && deletable "policy $1"; then
		aws_if_exists iam list-policy-versions --policy-arn "$1" --query 'Versions[?!IsDefaultVersion].VersionId' || true
		for version in $found; do aws iam delete-policy-version --policy-arn "$1" --version-id "$version"; done
		aws_if_exists iam delete-policy --policy-arn "$1" || true
	fi
}

# delete_provider ARN
delete_provider() {
	if find_provider "$1" && deletable "OIDC provider $1"; then
		aws_if_exists iam delete-open-id-connect-provider --open-id-connect-provider-arn "$1" || true
	fi
}

# delete_access_key USER ID. A key has no tags, but IAM returned this id to the run, and never reuses it.
delete_access_key() {
	say "Deleting access key $2 of user $1"
	aws_if_exists iam delete-access-key --user-name="$1" --access-key-id "$2" || true
}
