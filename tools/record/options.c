// SPDX-License-Identifier: LGPL-2.1-or-later
/* The flags of `perfctr record`, which are those of perf record. */
#include <limits.h>
#include <stddef.h>

#include "arguments.h"
#include "options.h"
#include "event_text.h"
#include "flags.h"
#include "text.h"

enum {
	OPT_AFFINITY = UCHAR_MAX + 1,
	OPT_CALL_GRAPH,
	OPT_CONTROL,
	OPT_FLUSH_SIZE,
	OPT_MAX_FILES,
	OPT_MAX_SIZE,
	OPT_SWITCH_OUTPUT,
	OPT_SYNTH,
	OPT_TUNING,
	OPT_USER_REGS,
};

#define MAX_COMPRESSION 22
#define MAX_PRIORITY 99

static const struct option plain_options[] = {
	TARGET_LONG_OPTIONS,
	{ "affinity", required_argument, NULL, OPT_AFFINITY },
	{ "aio", optional_argument, NULL, OPT_TUNING },
	{ "call-graph", required_argument, NULL, OPT_CALL_GRAPH },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "clockid", required_argument, NULL, 'k' },
	{ "compression-level", optional_argument, NULL, 'z' },
	{ "control", required_argument, NULL, OPT_CONTROL },
	{ "count", required_argument, NULL, 'c' },
	{ "delay", required_argument, NULL, 'D' },
	{ "event", required_argument, NULL, 'e' },
	{ "freq", required_argument, NULL, 'F' },
	{ "help", no_argument, NULL, 'h' },
	{ "max-size", required_argument, NULL, OPT_MAX_SIZE },
	{ "mmap-flush", required_argument, NULL, OPT_FLUSH_SIZE },
	{ "mmap-pages", required_argument, NULL, 'm' },
	{ "num-thread-synthesize", required_argument, NULL, OPT_TUNING },
	{ "output", required_argument, NULL, 'o' },
	{ "pfm-events", required_argument, NULL, 'e' },
	{ "proc-map-timeout", required_argument, NULL, OPT_TUNING },
	{ "realtime", required_argument, NULL, 'r' },
	{ "switch-max-files", required_argument, NULL, OPT_MAX_FILES },
	{ "switch-output", optional_argument, NULL, OPT_SWITCH_OUTPUT },
	{ "synth", required_argument, NULL, OPT_SYNTH },
	{ "uid", required_argument, NULL, 'u' },
	{ "user-regs", optional_argument, NULL, OPT_USER_REGS },
};

#define FIELD(name) offsetof(struct record_request, name)

/* Flags that set one bool. As in perf, each has an opposite with "no-" before it. */
static const struct flag_switch switches[] = {
	{ "all-cgroups", "no-all-cgroups", FIELD(all_cgroups), 0, 0 },
	{ "all-kernel", "no-all-kernel", FIELD(all_kernel), 0, 0 },
	{ "all-user", "no-all-user", FIELD(all_user), 0, 0 },
	{ "buildid-all", "no-buildid-all", FIELD(cache_all), 0, 0 },
	{ "data", "no-data", FIELD(addresses), 'd', 0 },
	{ "data-mmap", NULL, FIELD(data_maps), 0, 0 },
	{ "dry-run", "no-dry-run", FIELD(dry_run), 0, 0 },
	{ "group", "no-group", FIELD(one_group), 0, 0 },
	{ "kernel-callchains", "no-kernel-callchains", FIELD(kernel_chains_only), 0, 0 },
	{ "latency", "no-latency", FIELD(latency), 0, 0 },
	{ "namespaces", "no-namespaces", FIELD(namespaces), 0, 0 },
	{ "no-bpf-event", "bpf-event", FIELD(no_bpf), 0, 0 },
	{ "no-buffering", "buffering", FIELD(no_buffering), 0, 0 },
	{ "no-buildid", "buildid", FIELD(no_build_ids), 'B', 0 },
	{ "no-buildid-cache", "buildid-cache", FIELD(no_cache), 'N', 0 },
	{ "no-buildid-mmap", "buildid-mmap", FIELD(no_ids_in_mappings), 0, 0 },
	{ "no-data-mmap", NULL, FIELD(no_data_maps), 0, 0 },
	{ "no-samples", "samples", FIELD(no_samples), 'n', 0 },
	{ "overwrite", "no-overwrite", FIELD(overwrite), 0, 0 },
	{ "per-thread", "no-per-thread", FIELD(per_thread), 0, 0 },
	{ "quiet", "no-quiet", FIELD(quiet), 'q', 0 },
	{ "sample-mem-info", "no-sample-mem-info", FIELD(data_sources), 0, 0 },
	{ "stat", "no-stat", FIELD(thread_counts), 's', 0 },
	{ "strict-freq", "no-strict-freq", FIELD(strict_frequency), 0, 0 },
	{ "switch-events", "no-switch-events", FIELD(switches), 0, 0 },
	{ "tail-synthesize", "no-tail-synthesize", FIELD(tail_synthesize), 0, 0 },
	{ "timestamp-filename", "no-timestamp-filename", FIELD(timestamp_name), 0, 0 },
	{ "user-callchains", "no-user-callchains", FIELD(user_chains_only), 0, 0 },
	{ "verbose", "no-verbose", FIELD(verbose), 'v', 0 },
	{ "weight", "no-weight", FIELD(weights), 'W', 0 },
	{ NULL, "inherit", FIELD(target.no_inherit), 0, 0 },
	{ NULL, "no-no-buildid", FIELD(no_build_ids), 0, 0 },
	{ NULL, "no-no-buildid-cache", FIELD(no_cache), 0, 0 },
	{ NULL, "no-no-inherit", FIELD(target.no_inherit), 0, 0 },
	/* perfctr always records these. */
	{ "period", "no-period", FIELD(no_effect), 'P', 0 },
	{ "running-time", "no-running-time", FIELD(no_effect), 0, 0 },
	{ "sample-cpu", "no-sample-cpu", FIELD(no_effect), 0, 0 },
	{ "sample-identifier", "no-sample-identifier", FIELD(no_effect), 0, 0 },
	{ "timestamp", "no-timestamp", FIELD(no_effect), 'T', 0 },
	{ "timestamp-boundary", "no-timestamp-boundary", FIELD(no_effect), 0, 0 },
};

#define NEEDS_BPF "it needs BPF, which perfctr doesn't use"
#define NEEDS_LBR "it needs the last branch records (LBR), which the module lacks"
#define NEEDS_PAGE_WALK "it needs a walk of the page tables at each sample, which the module lacks"
#define NEEDS_TRACE "it needs a hardware trace such as Intel PT, which the module lacks"
#define NEEDS_TRACEPOINTS "it is for tracepoints, and perfctr records none"
#define OFF_CPU NEEDS_BPF "; use --switch-events, or -e context-switches -c 1 -g"

static const struct refused_flag refused_flags[] = {
	{ "aux-sample", 0, NEEDS_TRACE },
	{ "branch-any", 'b', NEEDS_LBR },
	{ "branch-filter", 'j', NEEDS_LBR },
	{ "clang-opt", 0, NEEDS_BPF },
	{ "clang-path", 0, NEEDS_BPF },
	{ "code-page-size", 0, NEEDS_PAGE_WALK },
	{ "data-page-size", 0, NEEDS_PAGE_WALK },
	{ "debuginfod", 0,
	  "it needs the network, which perfctr never uses; perf buildid-cache takes the same flag" },
	{ "exclude-perf", 0, NEEDS_TRACEPOINTS },
	{ "filter", 0, "it needs tracepoints, a hardware trace or BPF, and perfctr uses none" },
	{ "intr-regs", 'I',
	  "it needs the kernel's registers, which no sample holds; --user-regs gives the program's" },
	{ "kcore", 0, NEEDS_TRACE },
	{ "off-cpu", 0, OFF_CPU },
	{ "off-cpu-thresh", 0, OFF_CPU },
	{ "phys-data", 0, "it needs physical addresses, which no sample holds" },
	{ "raw-samples", 'R', NEEDS_TRACEPOINTS },
	{ "setup-filter", 0, NEEDS_BPF },
	{ "snapshot", 'S', NEEDS_TRACE },
	{ "switch-output-event", 0, NEEDS_TRACEPOINTS "; send SIGUSR2 with --switch-output" },
	{ "threads", 0,
	  "it needs a reader for each ring, and the library has one for all; try a larger -m" },
	{ "transaction", 0,
	  "it needs the TSX fields of a PEBS record, which the module leaves out" },
	{ "vmlinux", 0,
	  "it is for BPF prologues and trace filters; give it to perf report instead" },
};

static const struct flags flags = FLAGS_OF(plain_options, switches, refused_flags);

const struct option *record_long_options(const struct option *own, size_t nr_own)
{
	return flags_long_options(&flags, own, nr_own);
}

void refuse_flag_by_name(const char *name)
{
	flags_refuse(&flags, name);
}

static void skip_event(struct event_text *text __attribute__((unused)),
		       void *context __attribute__((unused)))
{
}

/* As in perf, names go to the events in turn, and a lone name goes to all the events before it. */
static void add_cgroups(struct record_request *request, const char *list)
{
	unsigned int nr_events = event_list_walk(request->events ?: "", skip_event, NULL);
	struct word_list *cgroups = &request->cgroups;
	char *copy = must(strdup(list)), *rest = copy, *word;

	if (!list[strspn(list, "," SPACES)])
		die("the list after -G is empty");
	while ((word = strsep(&rest, ","))) {
		char *name = trimmed_copy(word, strlen(word));

		word_list_add(cgroups, name);
		free(name);
	}
	free(copy);
	request->one_cgroup_for_all |= !nr_events;
	if (cgroups->nr == 1 && !request->one_cgroup_for_all)
		while (cgroups->nr < nr_events)
			word_list_add(cgroups, cgroups->word[0]);
}

static bool take_sampling_option(struct record_request *request, int option, const char *argument)
{
	switch (option) {
	case 'e':
		list_append(&request->events, argument);
		break;
	case 'c':
		request->period = parse_number("-c", argument, 1, PERFCTR_MAX_PERIOD);
		break;
	case 'F':
		request->frequency = is_word(argument, "max") ?
					     MAX_FREQUENCY :
					     parse_number("-F, unless it is max,", argument, 1,
							  INT_MAX);
		break;
	case 'g':
		if (!request->call_graph.unwinding)
			request->call_graph = configured_call_graph();
		break;
	case OPT_CALL_GRAPH:
		parse_call_graph("--call-graph", argument, &request->call_graph);
		break;
	case OPT_USER_REGS:
		request->user_regs = parse_registers(argument);
		break;
	case 'k':
		request->clock = parse_clock(argument);
		break;
	case 'G':
		add_cgroups(request, argument);
		break;
	case 'u':
		request->user = argument;
		break;
	case 'D':
		request->target.starts_disabled = parse_delay(argument, &request->delay);
		break;
	case OPT_CONTROL:
		request->control = argument;
		break;
	case OPT_SYNTH:
		request->synth = parse_synth(argument);
		break;
	default:
		return false;
	}
	return true;
}

static bool take_output_option(struct record_request *request, int option, const char *argument)
{
	switch (option) {
	case 'o':
		if (!*argument)
			die("the file name after -o is empty");
		request->path = argument;
		break;
	case 'm':
		request->pages = parse_pages(argument);
		break;
	case 'z':
		request->compression = argument ? parse_number("-z", argument, 0, MAX_COMPRESSION) :
						  1;
		break;
	case 'r':
		request->priority = parse_number("-r", argument, 0, MAX_PRIORITY);
		break;
	case OPT_MAX_SIZE:
		request->max_size = parse_size("--max-size", argument);
		break;
	case OPT_SWITCH_OUTPUT:
		parse_switch_output(argument, &request->switch_output);
		break;
	case OPT_MAX_FILES:
		request->switch_output.max_files = parse_number("--switch-max-files", argument, 0,
								INT_MAX);
		break;
	default:
		return false;
	}
	return true;
}

/* These tune how perf does its own work, and change nothing in a recording. */
static bool check_tuning_option(int option, const char *argument)
{
	if (option == OPT_AFFINITY && !is_word(argument, "node") && !is_word(argument, "cpu"))
		die("--affinity takes node or cpu, not '%s'", argument);
	if (option == OPT_FLUSH_SIZE)
		parse_size("--mmap-flush", argument);
	if (option == OPT_TUNING && argument)
		parse_number("each of --aio, --num-thread-synthesize and --proc-map-timeout",
			     argument, 0, UINT_MAX);
	return option == OPT_AFFINITY || option == OPT_FLUSH_SIZE || option == OPT_TUNING;
}

bool record_option(struct record_request *request, int option, const char *argument)
{
	return flags_take(&flags, option, request) ||
	       take_sampling_option(request, option, argument) ||
	       take_output_option(request, option, argument) ||
	       check_tuning_option(option, argument) ||
	       target_option(&request->target, option, argument);
}
