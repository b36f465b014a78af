# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The vendors' lists in Debian's Linux source. It follows vm/common.sh; need_lists puts them in $lists.

source_suite=bookworm source_package=linux-source-6.12
lists=${cache:?}/event-lists/$source_package

fetch_lists()
{
	local folder=$source_package/tools/perf/pmu-events/arch/x86

	say "fetching the event lists of $source_package"
	suite_update "$source_suite"
	unpack "$source_suite" "$lists/deb" "$source_package"
	tar -x -C "$lists" -I 'xz -T0' -f "$lists/deb/usr/src/$source_package.tar.xz" \
		--strip-components=6 "$folder"
	rm -r "$lists/deb"
}

need_lists()
{
	cached "$lists" fetch_lists
}
