# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# build_client SOURCE OUTPUT c|c++ shared|static builds as a user would, with pkg-config alone.
build_client()
{
	local compiler=gcc flags

	[ "$3" = c ] || compiler=g++
	if [ "$4" = static ]; then
		flags="-static $(pkg-config --static --cflags --libs perfctr)"
	else
		flags=$(pkg-config --cflags --libs perfctr)
	fi
	# shellcheck disable=SC2086
	$compiler -Wall -Wextra -Werror -x "$3" "$1" -o "$2" $flags
}

# cmake_project_runs FOLDER [OPTION...] builds client-cmake/ there, against the installed perfctr,
# and runs its programs. They must find their libraries by themselves, and need no module.
cmake_project_runs()
{
	local build=$1 kind

	cmake -S "$(dirname "${BASH_SOURCE[0]}")/client-cmake" -B "$build" \
		-DCMAKE_C_FLAGS='-Wall -Wextra -Werror' "${@:2}"
	cmake --build "$build"
	for kind in '' _static; do
		same "perfctr $("$build/client$kind" cycles)" "$(perfctr --version)"
		PERFCTR_REGIONS_DIR=$build/files$kind "$build/regions$kind"
		ls "$build/files$kind"/*.regions
	done
	contains "$(ldd "$build/regions")" libperfctr-regions.so.1
	same "$(ldd "$build"/{client,regions}_static | grep libperfctr || true)" ''
}

# cmake_project_counts FOLDER [PREFIX...] counts that project's region, after words such as runuser's.
cmake_project_counts()
{
	local kind

	for kind in '' _static; do
		contains "$("${@:2}" perfctr regions -x, -e instructions:u -- "$1/regions$kind" 2>&1)" \
			ten,instructions:u,inclusive,1,10,10,10.00,10,,,
	done
}
