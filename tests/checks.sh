# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests that are shell scripts: named checks, and the total line that tests/run-matrix reads.

passed=0 failed=0 skipped=0

# check NAME COMMAND... runs COMMAND under `set -e`, and shows its output only if it fails.
check()
{
	local name=$1 output status
	shift

	set +e
	output=$(set -e && "$@" 2>&1 </dev/null)
	status=$?
	set -e
	if [ $status = 0 ]; then
		passed=$((passed + 1))
		echo "ok   $name"
	else
		failed=$((failed + 1))
		printf 'FAIL %s\n%s\n' "$name" "$output"
	fi
}

# skip NAME REASON
skip()
{
	skipped=$((skipped + 1))
	echo "skip $1: $2"
}

# same ACTUAL EXPECTED
same()
{
	[ "$1" = "$2" ] || { printf 'got:      %s\nexpected: %s\n' "$1" "$2" && return 1; }
}

# contains TEXT PART
contains()
{
	[[ $1 == *"$2"* ]] || { printf 'got:      %s\nwithout:  %s\n' "$1" "$2" && return 1; }
}

finish()
{
	echo "$passed passed, $failed failed, $skipped skipped"
	[ $failed = 0 ]
}
