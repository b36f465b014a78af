// SPDX-License-Identifier: LGPL-2.1-or-later
/* The command line of `perfctr stat`, which is that of perf stat. */
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "flags.h"
#include "stat.h"

enum {
	OPT_CONTROL = UCHAR_MAX + 1,
	OPT_CPUTYPE,
	OPT_EACH_CGROUP,
	OPT_INTERVAL_COUNT,
	OPT_LOG_FD,
	OPT_PMU_FILTER,
	OPT_POST,
	OPT_PRE,
	OPT_TD_LEVEL,
	OPT_TIMEOUT,
	OPT_GROUPING = 0x200, /* plus an enum grouping */
};

static const char short_options[] = "+ABb:cD:de:G:ghI:jM:no:r:STvx:" TARGET_SHORT_OPTIONS;

static const struct option plain_options[] = {
	TARGET_LONG_OPTIONS,
	{ "cgroup", required_argument, NULL, 'G' },
	{ "control", required_argument, NULL, OPT_CONTROL },
	{ "cputype", required_argument, NULL, OPT_CPUTYPE },
	{ "delay", required_argument, NULL, 'D' },
	{ "detailed", no_argument, NULL, 'd' },
	{ "event", required_argument, NULL, 'e' },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "for-each-cgroup", required_argument, NULL, OPT_EACH_CGROUP },
	{ "help", no_argument, NULL, 'h' },
	{ "interval-count", required_argument, NULL, OPT_INTERVAL_COUNT },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "json-output", no_argument, NULL, 'j' },
	{ "log-fd", required_argument, NULL, OPT_LOG_FD },
	{ "metrics", required_argument, NULL, 'M' },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "output", required_argument, NULL, 'o' },
	{ "per-cache", optional_argument, NULL, OPT_GROUPING + BY_CACHE },
	{ "per-cluster", no_argument, NULL, OPT_GROUPING + BY_CLUSTER },
	{ "per-core", no_argument, NULL, OPT_GROUPING + BY_CORE },
	{ "per-core-type", no_argument, NULL, OPT_GROUPING + BY_CORE_TYPE },
	{ "per-die", no_argument, NULL, OPT_GROUPING + BY_DIE },
	{ "per-node", no_argument, NULL, OPT_GROUPING + BY_NODE },
	{ "per-socket", no_argument, NULL, OPT_GROUPING + BY_SOCKET },
	{ "per-thread", no_argument, NULL, OPT_GROUPING + BY_THREAD },
	{ "pfm-events", required_argument, NULL, 'e' },
	{ "pmu-filter", required_argument, NULL, OPT_PMU_FILTER },
	{ "post", required_argument, NULL, OPT_POST },
	{ "pre", required_argument, NULL, OPT_PRE },
	{ "repeat", required_argument, NULL, 'r' },
	{ "td-level", required_argument, NULL, OPT_TD_LEVEL },
	{ "timeout", required_argument, NULL, OPT_TIMEOUT },
};

#define FIELD(name) offsetof(struct stat_options, name)

/* Flags that set one bool. As in perf, each has an opposite that adds or drops "no-". */
static const struct flag_switch switches[] = {
	{ "all-kernel", "no-all-kernel", FIELD(all_kernel), 0, 0 },
	{ "all-user", "no-all-user", FIELD(all_user), 0, 0 },
	{ "append", "no-append", FIELD(append), 0, 0 },
	{ "group", "no-group", FIELD(one_group), 'g', 0 },
	{ "hide-zero-events", "no-hide-zero-events", FIELD(hide_zeros), 0, 0 },
	{ "interval-clear", "no-interval-clear", FIELD(clear_screen), 0, 0 },
	{ "metric-no-group", NULL, FIELD(metrics_ungrouped), 0, 0 },
	{ "metric-only", "no-metric-only", FIELD(metric_only), 0, 0 },
	{ "multiplex", NULL, FIELD(multiplex), 0, 0 },
	{ "no-big-num", "big-num", FIELD(plain_numbers), 0, 'B' },
	{ "no-csv-summary", "csv-summary", FIELD(no_csv_summary), 0, 0 },
	{ "no-merge", "merge", FIELD(no_merge), 0, 0 },
	{ "no-scale", "scale", FIELD(no_scale), 0, 'c' },
	{ "null", "no-null", FIELD(no_events), 'n', 0 },
	{ "passes", NULL, FIELD(passes), 0, 0 },
	{ "percore-show-thread", NULL, FIELD(percore_on_each_cpu), 0, 0 },
	{ "quiet", "no-quiet", FIELD(quiet), 0, 0 },
	{ "strict", NULL, FIELD(strict), 0, 0 },
	{ "summary", "no-summary", FIELD(summary), 0, 0 },
	{ "sync", "no-sync", FIELD(sync), 'S', 0 },
	{ "table", "no-table", FIELD(table_of_runs), 0, 0 },
	{ "topdown", "no-topdown", FIELD(topdown), 0, 0 },
	{ "verbose", "no-verbose", FIELD(verbose), 'v', 0 },
	{ NULL, "inherit", FIELD(target.no_inherit), 0, 0 },
	/* These ask for what perfctr always does, or tune work that it doesn't have. */
	{ "hybrid-merge", NULL, FIELD(no_effect), 0, 0 },
	{ "metric-no-merge", NULL, FIELD(no_effect), 0, 0 },
	{ "metric-no-threshold", NULL, FIELD(no_effect), 0, 0 },
	{ "no-affinity", "affinity", FIELD(no_effect), 0, 0 },
};

#define NEEDS_BPF "it needs BPF, which perfctr doesn't use"
#define NEEDS_TPEBS "it needs timed PEBS, which the module lacks"

static const struct refused_flag refused_flags[] = {
	{ "bpf-attr-map", 0, NEEDS_BPF },
	{ "bpf-counters", 0, NEEDS_BPF },
	{ "bpf-prog", 'b', NEEDS_BPF },
	{ "filter", 0, "it filters tracepoints, and perfctr counts none" },
	{ "iostat", 0,
	  "it needs perf's map of PCIe root ports; count the uncore_iio PMUs with -e" },
	{ "record-tpebs", 0, NEEDS_TPEBS },
	{ "smi-cost", 0, "it needs counters that freeze during an SMI; -e msr/smi/ counts SMIs" },
	{ "tpebs-mode", 0, NEEDS_TPEBS },
	{ "transaction", 'T',
	  "it needs the TSX filters of a counter, which the module never allows" },
};

static const struct flags flags = FLAGS_OF(plain_options, switches, refused_flags);

static void set_grouping(struct stat_options *options, enum grouping grouping, const char *level)
{
	/* Among perf's ways to split the CPUs, the last one counts. */
	if (options->grouping != BY_NOTHING && options->grouping != grouping &&
	    !(splits_cpus(options->grouping) && splits_cpus(grouping)))
		die("choose one of -A, --per-thread, --per-core-type and the other --per- flags");
	options->grouping = grouping;
	if (grouping == BY_CACHE && level)
		options->cache_level = parse_number("--per-cache=L",
						    level + (*level == 'L' || *level == 'l'), 1, 9);
}

static void set_format(struct stat_options *options, enum format format)
{
	if (options->format != FORMAT_TABLE && options->format != format)
		die("choose one of -x and -j");
	options->format = format;
}

static void set_separator(struct stat_options *options, const char *separator)
{
	if (!*separator || strpbrk(separator, "\"\r\n"))
		die("-x takes a separator such as ',' or '\\t', with no quote or newline in it");
	set_format(options, FORMAT_CSV);
	options->separator = strcmp(separator, "\\t") ? separator : "\t";
}

static uint64_t parse_milliseconds(const char *option, const char *text, uint64_t least)
{
	return parse_number(option, text, least, INT_MAX) * NSEC_PER_MSEC;
}

static void set_delay(struct stat_options *options, const char *text)
{
	char *end;
	bool until_told = strtol(text, &end, 10) == -1 && !end[strspn(end, SPACES)];

	options->delay_ns = until_told ? 0 : parse_milliseconds("-D, unless it is -1,", text, 0);
	options->target.starts_disabled = until_told || options->delay_ns;
}

static bool take_plain_option(struct stat_options *options, int option)
{
	switch (option) {
	case 'A':
		set_grouping(options, BY_CPU, NULL);
		break;
	case 'D':
		set_delay(options, optarg);
		break;
	case 'd':
		options->detail++;
		break;
	case 'e':
		options->lists[options->nr_lists++] = optarg;
		break;
	case 'G':
		options->cgroup_flags[options->nr_cgroup_flags++] =
			(struct cgroup_flag){ optarg, options->nr_lists };
		break;
	case 'h':
		stat_print_help();
		exit(EXIT_SUCCESS);
	case 'I':
		options->interval_ns = parse_milliseconds("-I", optarg, 1);
		break;
	case 'j':
		set_format(options, FORMAT_JSON);
		break;
	case 'M':
		list_append(&options->metrics, optarg);
		break;
	case 'o':
		if (!*optarg)
			die("the file name after -o is empty");
		options->output = optarg;
		break;
	case 'r':
		options->repeats = parse_number("-r", optarg, 0, INT_MAX);
		break;
	case 'x':
		set_separator(options, optarg);
		break;
	case OPT_CONTROL:
		options->control = optarg;
		break;
	case OPT_CPUTYPE:
		options->pmu_filter = is_core_pmu(optarg) ? optarg : format_text("cpu_%s", optarg);
		break;
	case OPT_EACH_CGROUP:
		list_append(&options->each_cgroup, optarg);
		break;
	case OPT_INTERVAL_COUNT:
		options->interval_count = parse_number("--interval-count", optarg, 0, INT_MAX);
		break;
	case OPT_LOG_FD:
		options->log_fd = parse_number("--log-fd", optarg, 0, INT_MAX);
		break;
	case OPT_PMU_FILTER:
		options->pmu_filter = optarg;
		break;
	case OPT_POST:
		options->post = optarg;
		break;
	case OPT_PRE:
		options->pre = optarg;
		break;
	case OPT_TD_LEVEL:
		options->topdown_level = parse_number("--td-level", optarg, 0, 2);
		options->topdown = true;
		break;
	case OPT_TIMEOUT:
		options->timeout_ns = parse_milliseconds("--timeout", optarg, 0);
		break;
	default:
		return target_option(&options->target, option, optarg);
	}
	return true;
}

static bool take_option(struct stat_options *options, int option)
{
	if (option >= OPT_GROUPING && option < FLAGS_FIRST_NUMBER) {
		set_grouping(options, option - OPT_GROUPING, optarg);
		return true;
	}
	return flags_take(&flags, option, options) || take_plain_option(options, option);
}

void stat_parse_options(struct stat_options *options, int argc, char **argv)
{
	struct option *long_options = flags_long_options(&flags, NULL, 0);
	const char *word;
	int option;

	*options = (struct stat_options){
		.lists = must(calloc(argc, sizeof(*options->lists))),
		.cgroup_flags = must(calloc(argc, sizeof(*options->cgroup_flags))),
		.repeats = 1,
	};
	while ((option = getopt_long(argc, argv, short_options, long_options, NULL)) != -1)
		if (!take_option(options, option))
			bad_usage(argv[0]);
	free(long_options);

	word = strcmp(argv[optind - 1], "--") ? argv[optind] : NULL;
	if (word && (!strcmp(word, "record") || !strcmp(word, "report")))
		die("'stat %s' is not supported: perfctr keeps no counts in perf.data files; %s",
		    word,
		    "save them with -o and -x or -j. To run a program of that name, put -- before it");
	stat_check_options(options, argv + optind);
}
