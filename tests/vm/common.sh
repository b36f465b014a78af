# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the rig's scripts share: messages, the cache and Debian packages.
# Progress goes to stderr, since stdout carries a script's result.

set -euo pipefail
shopt -s inherit_errexit
umask 022
PATH=$PATH:/usr/sbin:/sbin

vm=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
# shellcheck disable=SC2034
top=${vm%/tests/vm}
cache=$(realpath -m "${PERFCTR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfctr}")

say()
{
	printf 'rig: %s\n' "$*" >&2
}

# 125, as timeout(1) and env(1) do, to tell the rig's failures from a command's.
die()
{
	say "$@"
	exit 125
}

# Prints FILEs without comments and empty lines.
rows()
{
	sed -e 's/\r$//' -e 's/\(^\|\s\+\)#.*//' -e '/^\s*$/d' "$@"
}

# lookup FILE NAME WHAT prints the rest of the row that starts with NAME.
lookup()
{
	rows "$1" | awk -v name="${2,,}" '$1 == name { $1 = ""; print substr($0, 2); found = 1 }
		END { exit !found }' ||
		die "unknown $3 '$2'; choose from: $(rows "$1" | awk '{ print $1 }' | xargs)"
}

digest()
{
	sha256sum | cut -c 1-12
}

as_root()
{
	if [ "$EUID" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the packages listed in FILEs that are missing, and says so first.
need_packages()
{
	local missing

	command -v dpkg-query >/dev/null || die "the rig needs Debian 12"
	mapfile -t missing < <(comm -23 <(rows "$@" | xargs -n 1 | sort -u) <(dpkg-query -W \
		-f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
	[ ${#missing[@]} -gt 0 ] || return 0

	say "installing these Debian packages: ${missing[*]}"
	# An unrelated source that fails to update is no reason to stop.
	as_root apt-get -qq update >&2 || true
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=600 \
		--no-install-recommends install "${missing[@]}" >&2 </dev/null
}

# cached DIR COMMAND... runs COMMAND to fill DIR, once, however many checkouts ask at a time.
cached()
{
	local dir=$1
	shift

	[ ! -e "$dir/.complete" ] || return 0
	mkdir -p "${dir%/*}"
	(
		flock -n 9 || { say "waiting for another process to make $dir" && flock 9; }
		[ ! -e "$dir/.complete" ] || exit 0
		rm -rf "$dir"
		mkdir "$dir"
		"$@" >&2 9>&-
		touch "$dir/.complete"
	) 9>"$dir.lock"
}

# Prints apt source lines for a Debian suite, on the mirrors that this machine uses.
suite_sources()
{
	local suite=$1 base=${1%-backports} main security

	main=$(debian_mirror Debian)
	security=$(debian_mirror Debian-Security)
	[ -n "$main" ] || die "apt knows no Debian mirror; run 'apt-get update'"
	echo "deb $main $base main"
	[ "$suite" = "$base" ] || echo "deb $main $suite main"
	[ -z "$security" ] || echo "deb $security $base-security main"
}

debian_mirror()
{
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sed -n 1p
}

# suite_apt SUITE PROGRAM ARG... runs apt-get or apt-cache on private lists of SUITE, in which
# nothing is installed. It needs no privilege and leaves the machine's own apt alone. A suite
# written as NAME:i386 has the packages of that architecture, and NAME:source the source packages.
suite_apt()
{
	local state=$cache/apt/$1 program=("$2")

	[[ $1 != *:i386 ]] || program+=(-o APT::Architecture=i386 -o APT::Architectures=i386)
	shift 2
	"${program[@]}" -q -o Dir::Etc::SourceList="$state/sources.list" -o Dir::State="$state" \
		-o Dir::Etc::SourceParts="$state/none" -o Dir::Etc::PreferencesParts="$state/none" \
		-o Dir::State::status=/dev/null -o Dir::Cache="$state" -o Acquire::Languages=none \
		-o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 "$@"
}

suite_update()
{
	local state=$cache/apt/$1 type=deb

	[[ $1 != *:source ]] || type="deb-src"
	mkdir -p "$state/lists/partial" "$state/archives/partial" "$state/none"
	(
		flock 9
		suite_sources "${1%:*}" | sed "s/^deb/$type/" >"$state/sources.list"
		suite_apt "$1" apt-get -q update >&2
	) 9>"$state.lock"
}

# resolve SUITE PACKAGE... prints NAME=VERSION for the packages and all that they depend on.
resolve()
{
	local suite=$1
	shift

	# For any other suite, naming it would rank it above its own security updates.
	[[ $suite != *-backports ]] || set -- -t "$suite" "$@"
	suite_apt "$suite" apt-get -s --no-install-recommends install "$@" |
		sed -n 's/^Inst \([^ ]*\) (\([^ ]*\) .*/\1=\2/p'
}

# unpack SUITE DIR PACKAGE... downloads packages and unpacks their files under DIR.
unpack()
{
	local suite=$1 dir=$2 deb
	shift 2

	mkdir -p "$dir/.debs"
	(cd "$dir/.debs" && suite_apt "$suite" apt-get download "$@")
	for deb in "$dir"/.debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$dir"
	done
	rm -r "$dir/.debs"
}
