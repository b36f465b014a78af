// SPDX-License-Identifier: LGPL-2.1-or-later
/* `perfctr record`. */
#include <stdio.h>

#include "options.h"

static void usage(void)
{
	printf("Usage: perfctr record [OPTION...] [--] [COMMAND [ARG...]]\n"
	       "Samples events into a file for perf report, perf script and flame graphs.\n"
	       "With no command and no target it samples all CPUs. The options are perf record's.\n"
	       "\nWhat to sample:\n"
	       "  -e, --event LIST        the events (cycles, or cpu-clock with no PMU)\n"
	       "      --all-user, --all-kernel\n"
	       "                          one mode alone, for events that name none\n"
	       "%s%s",
	       target_help, record_help);
}

static const char *fall_back_to_cpu_clock(const struct record_request *request,
					  const struct perfctr_refusal *refusal)
{
	if (refusal->reason == PERFCTR_CANNOT_SAMPLE)
		notice(request,
		       "this CPU's counters raise no interrupt: sampling cpu-clock instead of cycles");
	else if (lacks_a_pmu(refusal))
		notice(request,
		       "this machine has no usable hardware counters: sampling cpu-clock instead of cycles");
	else
		return NULL;
	return "cpu-clock";
}

int cmd_record(int argc, char **argv)
{
	const struct option *options = record_long_options(NULL, 0);
	struct record_request request;
	int option;

	request_init(&request, "perf report");
	while ((option = getopt_long(argc, argv, RECORD_SHORT_OPTIONS, options, NULL)) != -1) {
		if (option == 'h') {
			usage();
			return 0;
		}
		if (!record_option(&request, option, optarg))
			bad_usage(argv[0]);
	}
	request_finish(&request, argv + optind);
	if (!request.events) {
		list_append(&request.events, "cycles");
		request.fall_back = fall_back_to_cpu_clock;
	}
	return make_recording(&request);
}
