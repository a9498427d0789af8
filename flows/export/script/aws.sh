# shellcheck shell=bash

# use_account ACCOUNT REGION
use_account() {
	export AWS_REGION=$2 AWS_PAGER=''
	found=$(aws sts get-caller-identity --query Account --output text)
	[ "$found" = "$1" ] || fail "this script is for the AWS account $1, but you are signed in to $found"
}

# aws_if_exists COMMAND... puts the output in $found. It fails if the resource does not exist, and stops on any other error.
aws_if_exists() {
	if found=$(aws "$@" --output text 2>"$errors"); then
		return 0
	fi
	grep -Eq '\((NoSuchEntity|[A-Za-z.]+NotFound)\)' "$errors" || fail "aws $1 $2: $(cat "$errors")"
	found=''
	return 1
}
