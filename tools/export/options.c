// SPDX-License-Identifier: LGPL-2.1-or-later
/* The command line of `perfctr export`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cgroups.h"
#include "options.h"
#include "target.h"

#define DEFAULT_INTERVAL_MS 5000
#define MIN_INTERVAL_MS 10
#define DEFAULT_DEPTH 2
#define MAX_DEPTH 16
#define DEFAULT_CGROUPS 1000
#define MAX_CGROUPS (PERFCTR_MAX_CGROUPS - 1) /* the root has a row too */
#define DEFAULT_KEEP_SECONDS 300

enum {
	OPT_DEPTH = 0x100,
	OPT_KEEP,
	OPT_MAX_CGROUPS,
};

static const struct option long_options[] = {
	{ "depth", required_argument, NULL, OPT_DEPTH },
	{ "event", required_argument, NULL, 'e' },
	{ "help", no_argument, NULL, 'h' },
	{ "interval", required_argument, NULL, 'I' },
	{ "keep", required_argument, NULL, OPT_KEEP },
	{ "max-cgroups", required_argument, NULL, OPT_MAX_CGROUPS },
	{ "mode", required_argument, NULL, TARGET_OPTION_MODE },
	{},
};

static void print_help(void)
{
	printf("Usage: perfctr export [OPTION...] FILE\n\n"
	       "Counts the machine and its cgroups until it is stopped, and keeps their totals in FILE\n"
	       "for the textfile collector of Prometheus's node_exporter.\n\n"
	       "  -e, --event LIST        the events; by default cycles,instructions,cache-misses\n"
	       "  -I, --interval MS       replace FILE every MS milliseconds (%d)\n"
	       "      --depth N           count cgroups down to N levels below the root (%d); 0 for none\n"
	       "      --max-cgroups N     show at most N cgroups (%d)\n"
	       "      --keep SECONDS      show a removed cgroup's last totals for so long (%d)\n"
	       "      --mode MODE         shared, the default, counts through perf; direct is cheaper,\n"
	       "                          but keeps perf and the NMI watchdog off the PMU\n",
	       DEFAULT_INTERVAL_MS, DEFAULT_DEPTH, DEFAULT_CGROUPS, DEFAULT_KEEP_SECONDS);
}

static void take_option(struct export_options *options, int option, const char *command)
{
	struct target target = {};

	switch (option) {
	case 'e':
		list_append(&options->events, optarg);
		break;
	case 'h':
		print_help();
		exit(EXIT_SUCCESS);
	case 'I':
		options->interval_ns = parse_number("-I", optarg, MIN_INTERVAL_MS, INT_MAX) *
				       NSEC_PER_MSEC;
		break;
	case OPT_DEPTH:
		options->depth = parse_number("--depth", optarg, 0, MAX_DEPTH);
		break;
	case OPT_KEEP:
		options->keep_ns = parse_number("--keep", optarg, 0, INT_MAX) * NSEC_PER_SEC;
		break;
	case OPT_MAX_CGROUPS:
		options->max_cgroups = parse_number("--max-cgroups", optarg, 1, MAX_CGROUPS);
		break;
	case TARGET_OPTION_MODE:
		target_option(&target, option, optarg);
		options->mode = target.mode;
		break;
	default:
		bad_usage(command);
	}
}

/* The root cgroup's row stands for the machine, so cgroups need the whole tree. */
static void check_cgroups(struct export_options *options, bool demanded)
{
	const char *lack;

	if (!options->depth || (cgroup_mount() && cgroup_mount_is_whole()))
		return;
	lack = cgroup_mount() ? "only a part of the machine's cgroup tree is mounted here" :
				"cgroup v2 is not mounted";
	if (demanded)
		die("cannot count cgroups: %s", lack);
	warnx("%s, so the machine alone is counted", lack);
	options->depth = 0;
}

void export_parse_options(struct export_options *options, int argc, char **argv)
{
	bool has_depth = false;
	int option;

	*options = (struct export_options){
		.mode = PERFCTR_SET_SHARED,
		.interval_ns = DEFAULT_INTERVAL_MS * NSEC_PER_MSEC,
		.keep_ns = DEFAULT_KEEP_SECONDS * NSEC_PER_SEC,
		.depth = DEFAULT_DEPTH,
		.max_cgroups = DEFAULT_CGROUPS,
	};
	while ((option = getopt_long(argc, argv, "e:hI:", long_options, NULL)) != -1) {
		take_option(options, option, argv[0]);
		has_depth |= option == OPT_DEPTH;
	}
	if (optind != argc - 1 || !*argv[optind]) {
		warnx("export takes one file to write, such as /var/lib/prometheus/node-exporter/perfctr.prom");
		bad_usage(argv[0]);
	}
	options->file = argv[optind];
	check_cgroups(options, has_depth);
}
