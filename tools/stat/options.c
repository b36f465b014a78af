// SPDX-License-Identifier: LGPL-2.1-or-later
/* The command line of `perfctr stat`. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

enum {
	OPT_APPEND = UCHAR_MAX + 1,
	OPT_MULTIPLEX,
	OPT_PASSES,
	OPT_PER_CORE_TYPE,
	OPT_PER_THREAD,
	OPT_TD_LEVEL,
	OPT_TOPDOWN,
};

static const char short_options[] = "+Ade:hI:jM:o:r:x:" TARGET_SHORT_OPTIONS;

static const struct option long_options[] = {
	TARGET_LONG_OPTIONS,
	{ "append", no_argument, NULL, OPT_APPEND },
	{ "detailed", no_argument, NULL, 'd' },
	{ "event", required_argument, NULL, 'e' },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "help", no_argument, NULL, 'h' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "json-output", no_argument, NULL, 'j' },
	{ "metrics", required_argument, NULL, 'M' },
	{ "multiplex", no_argument, NULL, OPT_MULTIPLEX },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "output", required_argument, NULL, 'o' },
	{ "passes", no_argument, NULL, OPT_PASSES },
	{ "per-core-type", no_argument, NULL, OPT_PER_CORE_TYPE },
	{ "per-thread", no_argument, NULL, OPT_PER_THREAD },
	{ "repeat", required_argument, NULL, 'r' },
	{ "td-level", required_argument, NULL, OPT_TD_LEVEL },
	{ "topdown", no_argument, NULL, OPT_TOPDOWN },
	{},
};

static _Noreturn void print_help(void)
{
	printf("Usage: perfctr stat [OPTION...] [--] [COMMAND [ARG...]]\n\n"
	       "Counts events in COMMAND, its threads and its children, or else in:\n%s",
	       target_help);
	fputs("\nEvents (see 'perfctr list'):\n"
	      "  -e, --event LIST        such as cycles,instructions:u,r00c0\n"
	      "  -d, --detailed          add the caches; twice, the TLBs; three times, prefetches\n"
	      "  -M, --metrics LIST      metrics or groups of them; see 'perfctr list metric'\n"
	      "      --topdown           show where the pipeline's slots went\n"
	      "      --td-level N        the same, down to level 1 or 2\n"
	      "      --passes            rerun COMMAND until each event has had a counter\n"
	      "      --multiplex         let events take turns, and estimate their totals\n"
	      "\nResults:\n"
	      "  -r, --repeat N          the mean and spread of N runs; 0 runs until Ctrl-C\n"
	      "  -I, --interval-print MS print the counts every MS milliseconds\n"
	      "  -A, --no-aggr           one line per CPU, with -a or -C\n"
	      "      --per-thread        one line per thread, with -p or -t\n"
	      "      --per-core-type     one line per core type of a hybrid CPU\n"
	      "  -x, --field-separator S CSV, with perf stat's columns\n"
	      "  -j, --json-output       a JSON object per line, with perf stat's keys\n"
	      "  -o, --output FILE       write to FILE, not to standard error\n"
	      "      --append            add to the end of FILE\n",
	      stdout);
	exit(EXIT_SUCCESS);
}

static void set_grouping(struct stat_options *options, enum grouping grouping)
{
	if (options->grouping != BY_NOTHING && options->grouping != grouping)
		die("choose one of -A, --per-thread and --per-core-type");
	options->grouping = grouping;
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

static bool take_option(struct stat_options *options, int option)
{
	switch (option) {
	case 'A':
		set_grouping(options, BY_CPU);
		break;
	case 'd':
		options->detail++;
		break;
	case 'e':
		options->lists[options->nr_lists++] = optarg;
		break;
	case 'h':
		print_help();
	case 'I':
		options->interval_ns = parse_number("-I", optarg, 1, INT_MAX) * NSEC_PER_MSEC;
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
	case OPT_APPEND:
		options->append = true;
		break;
	case OPT_MULTIPLEX:
		options->multiplex = true;
		break;
	case OPT_PASSES:
		options->passes = true;
		break;
	case OPT_PER_CORE_TYPE:
		set_grouping(options, BY_CORE_TYPE);
		break;
	case OPT_PER_THREAD:
		set_grouping(options, BY_THREAD);
		break;
	case OPT_TD_LEVEL:
		options->topdown_level = parse_number("--td-level", optarg, 0, 2);
		options->topdown = true;
		break;
	case OPT_TOPDOWN:
		options->topdown = true;
		break;
	default:
		return target_option(&options->target, option, optarg);
	}
	return true;
}

static void check_combination(const struct stat_options *options)
{
	bool reruns = options->passes || options->repeats != 1;

	if (options->grouping == BY_CPU && options->target.kind != PERFCTR_TARGET_CPUS)
		die("-A splits the counts by CPU, so it needs -a or -C");
	if (options->grouping == BY_THREAD && !options->target.nr_ids)
		die("--per-thread splits the counts of running tasks, so it needs -p or -t");
	if (options->passes && options->multiplex)
		die("choose one of --passes and --multiplex");
	if (reruns && !options->target.command)
		die("-r and --passes run a command several times, so they need one");
	if (reruns && options->interval_ns)
		die("-I follows a single run, so it can't go with -r or --passes");
	if (options->append && !options->output)
		die("--append needs -o");
}

void stat_parse_options(struct stat_options *options, int argc, char **argv)
{
	int option;

	*options = (struct stat_options){
		.lists = must(calloc(argc, sizeof(*options->lists))),
		.repeats = 1,
	};
	while ((option = next_option(argc, argv, short_options, long_options, NULL)) != -1)
		if (!take_option(options, option))
			bad_usage(argv[0]);
	target_finish(&options->target, argv + optind);
	check_combination(options);
}
