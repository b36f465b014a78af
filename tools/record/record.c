// SPDX-License-Identifier: LGPL-2.1-or-later
/* The command line of `perfctr record`. */
#include <stdio.h>
#include <string.h>

#include "record.h"

const char record_help[] =
	"  -c, --count N           take a sample every N events\n"
	"  -F, --freq HZ           or about HZ samples a second on each busy CPU (4000)\n"
	"  -g, --call-graph fp     record call chains, by frame pointer\n"
	"  -m, --mmap-pages N      the pages in each CPU's ring, rounded up to a power of two\n"
	"  -o, --output FILE       where to write (perf.data); an earlier one becomes FILE.old\n"
	"  -N, --no-buildid-cache  don't copy programs and libraries into perf's cache, ~/.debug\n"
	"  -B, --no-buildid        record no build ids either: perf then trusts each file's path\n";

static void usage(void)
{
	printf("Usage: perfctr record [OPTION...] [--] [COMMAND [ARG...]]\n"
	       "Samples events into a file for perf report, perf script and flame graphs.\n\n"
	       "  -e, --event LIST        what to sample (cycles, or cpu-clock with no PMU)\n"
	       "  -d, --data              record the address of each page fault\n"
	       "%s%s",
	       record_help, target_help);
}

static unsigned int parse_pages(const char *text)
{
	uint64_t asked = parse_number("-m", text, 1, PERFCTR_MAX_RING_PAGES);
	unsigned int pages = 1;

	while (pages < asked)
		pages *= 2;
	return pages;
}

bool record_option(struct record_request *request, int option, const char *argument)
{
	switch (option) {
	case 'e':
		list_append(&request->events, argument);
		break;
	case 'c':
		request->period = parse_number("-c", argument, 1, PERFCTR_MAX_PERIOD);
		break;
	case 'F':
		request->frequency = parse_number("-F", argument, 1, NSEC_PER_SEC);
		break;
	case OPTION_CALL_GRAPH:
		if (strcasecmp(argument, "fp"))
			die("call chains come from frame pointers: --call-graph takes fp, not '%s'",
			    argument);
		request->sample_type |= PERFCTR_SAMPLE_CALLCHAIN;
		break;
	case 'g':
		request->sample_type |= PERFCTR_SAMPLE_CALLCHAIN;
		break;
	case 'd':
		request->sample_type |= PERFCTR_SAMPLE_ADDR;
		break;
	case 'm':
		request->pages = parse_pages(argument);
		break;
	case 'B':
		request->no_build_ids = true;
		break;
	case 'N':
		request->no_cache = true;
		break;
	case 'o':
		if (!argument[0] || !strcmp(argument, "-"))
			die("-o takes the name of a file: a recording can't be streamed to standard output");
		request->path = argument;
		break;
	default:
		return target_option(&request->target, option, argument);
	}
	if (request->period && request->frequency)
		die("choose a period (-c) or a frequency (-F), not both");
	return true;
}

static const char *fall_back_to_cpu_clock(const struct record_request *request
					  __attribute__((unused)),
					  const struct perfctr_refusal *refusal)
{
	if (refusal->reason == PERFCTR_CANNOT_SAMPLE)
		warnx("this CPU's counters raise no interrupt: sampling cpu-clock instead of cycles");
	else if (lacks_a_pmu(refusal))
		warnx("this machine has no usable hardware counters: sampling cpu-clock instead of cycles");
	else
		return NULL;
	return "cpu-clock";
}

int cmd_record(int argc, char **argv)
{
	static const struct option options[] = {
		RECORD_LONG_OPTIONS,
		TARGET_LONG_OPTIONS,
		{ NULL, 0, NULL, 0 },
	};
	static const char letters[] = RECORD_SHORT_OPTIONS TARGET_SHORT_OPTIONS;
	struct record_request request = { .viewer = "perf report" };
	int option;

	while ((option = getopt_long(argc, argv, letters, options, NULL)) != -1) {
		if (option == 'h') {
			usage();
			return 0;
		}
		if (!record_option(&request, option, optarg))
			bad_usage(argv[0]);
	}
	target_finish(&request.target, argv + optind);
	if (!request.events) {
		list_append(&request.events, "cycles");
		request.fall_back = fall_back_to_cpu_clock;
	}
	return make_recording(&request);
}
