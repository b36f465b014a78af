# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
#
# Bash completion for perfctr. Options, events and metrics come from the command itself.

_perfctr_offer()
{
	mapfile -t COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${cur#"${2-}"}")
}

# _perfctr_names COMMAND [KIND]
_perfctr_names()
{
	"$1" list -j "${@:2}" 2>/dev/null | grep -o '"name": *"[^"]*"' | cut -d'"' -f4
}

# Only the last name of a list is being typed.
_perfctr_offer_in_list()
{
	_perfctr_offer "$1" "${cur%"${cur##*[,\{]}"}"
}

_perfctr_metrics()
{
	_perfctr_offer_in_list "$(_perfctr_names "$1" metric; _perfctr_names "$1" metricgroup)"
}

_perfctr_operand()
{
	case ${words[1]}:$prev in
	list:-*) ;;
	list:metric*) _perfctr_metrics "$1" ;;
	list:*) _perfctr_offer_in_list "metric metricgroup $(_perfctr_names "$1")" ;;
	import:*) _filedir -d ;;
	export:*) _filedir ;;
	regions:regions) _perfctr_offer report ;;
	regions:*) _filedir ;;
	esac
}

_perfctr()
{
	local cur prev words cword i subcommand

	_init_completion -n : || return
	subcommand=("${words[1]}")
	[[ ${words[1]} != mem ]] || subcommand+=(record)

	if ((cword == 1)); then
		_perfctr_offer 'stat record mem regions export list import info --help --version'
		return
	elif ((cword == ${#subcommand[@]})); then
		_perfctr_offer record
		return
	fi

	for ((i = 2; i < cword; i++)); do
		if [[ ${words[i]} == -- ]]; then
			_command_offset $((i + 1 + COMP_CWORD - cword))
			return
		fi
	done

	case $prev:$cur in
	-e:* | --event:* | --pfm-events:*) _perfctr_offer_in_list "$(_perfctr_names "$1")" ;;
	-M:* | --metrics:*) _perfctr_metrics "$1" ;;
	--mode:*) _perfctr_offer 'direct shared' ;;
	--call-graph:*) _perfctr_offer 'fp dwarf' ;;
	-k:* | --clockid:*) _perfctr_offer 'monotonic monotonic_raw realtime boottime tai' ;;
	--td-level:*) _perfctr_offer '1 2' ;;
	--cputype:*) _perfctr_offer 'core atom' ;;
	--control:*) _perfctr_offer 'fifo: fd:' && compopt -o nospace ;;
	--pre:* | --post:*) _perfctr_offer "$(compgen -c -- "$cur")" ;;
	--unit:* | --pmu-filter:*) _perfctr_offer "$(ls /sys/bus/event_source/devices)" ;;
	-G:* | --cgroup:* | --for-each-cgroup:*)
		_perfctr_offer_in_list "$(find /sys/fs/cgroup -mindepth 1 -type d -printf '%P\n' 2>/dev/null |
			grep -x '[[:alnum:]_./@:-]*')" ;;
	-o:* | --output:*) _filedir ;;
	--dir:*) _filedir -d ;;
	-p:* | --pid:*) _pids ;;
	*:-*) _perfctr_offer "$("$1" "${subcommand[@]}" --help | grep -oE -- '--[a-z-]+' | sort -u)" ;;
	*) _perfctr_operand "$1" ;;
	esac
}

complete -F _perfctr perfctr
