// SPDX-License-Identifier: LGPL-2.1-or-later
/* The command line of `perfctr mem record`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "record.h"

#define MIN_LDLAT 3
#define MAX_LDLAT 65535

enum {
	OPTION_TYPE = OPTION_RECORD_LAST + 1,
	OPTION_LDLAT
};

struct mem_request {
	struct record_request record; /* first: leave_out_stores() casts it to this struct */
	bool loads, stores, user, kernel;
	unsigned int ldlat;
	char *without_stores;
};

static void usage(void)
{
	printf("Usage: perfctr mem record [OPTION...] [--] [COMMAND [ARG...]]\n"
	       "Samples loads and stores, with address, latency and source, for perf mem report.\n\n"
	       "  -t, --type LIST         load, store or load,store (both, if the CPU has both)\n"
	       "      --ldlat N           sample only loads slower than N cycles (%d)\n"
	       "  -U, --all-user          sample user mode alone\n"
	       "  -K, --all-kernel        sample kernel mode alone\n"
	       "  -e, --event LIST        other events to sample beside them\n"
	       "%s  -a, -C, -p, --tid, -i   what to sample, as for perfctr record\n",
	       PERFCTR_DEFAULT_LDLAT, record_help);
}

static void parse_types(struct mem_request *request, const char *list)
{
	char *copy = must(strdup(list)), *rest = copy, *word;

	while ((word = strtok_r(rest, ", \t\r\n", &rest))) {
		if (!strcasecmp(word, "load") || !strcasecmp(word, "loads"))
			request->loads = true;
		else if (!strcasecmp(word, "store") || !strcasecmp(word, "stores"))
			request->stores = true;
		else
			die("-t takes load, store or load,store, not '%s'", word);
	}
	if (!request->loads && !request->stores)
		die("the list after -t is empty");
	free(copy);
}

static void add_memory_event(char **list, const struct mem_request *request,
			     enum perfctr_memory event)
{
	char name[PERFCTR_MEMORY_NAME_SIZE + sizeof("uk")];
	int length = perfctr_memory_name(event, event == PERFCTR_MEM_LOADS ? request->ldlat : 0,
					 name, sizeof(name));

	if (length < 0)
		die("cannot name the memory event: %s", strerror(-length));
	snprintf(name + length, sizeof(name) - length, "%s%s", request->user ? "u" : "",
		 request->kernel ? "k" : "");
	list_append(list, name);
}

/* As in perf mem, -U and -K also apply to those of -e's events that name no mode themselves. */
static void add_other_events(char **list, const struct mem_request *request)
{
	const uint32_t both_modes = PERFCTR_EVENT_USER | PERFCTR_EVENT_KERNEL;
	struct perfctr_events *events;
	struct perfctr_error error;

	if (request->user == request->kernel) {
		list_append(list, request->record.events);
		return;
	}
	events = perfctr_parse(request->record.events, NULL, 0, &error);
	if (!events)
		die("%s", error.message);
	for (unsigned int i = 0; i < events->nr; i++) {
		char *limited = format_text("{%s}:%c", events->spec[i], request->user ? 'u' : 'k');

		list_append(list, (events->event[i].flags & both_modes) == both_modes ?
					  limited :
					  events->spec[i]);
		free(limited);
	}
	perfctr_events_free(events);
}

static char *list_events(const struct mem_request *request, bool stores)
{
	char *list = NULL;

	if (request->loads)
		add_memory_event(&list, request, PERFCTR_MEM_LOADS);
	if (stores)
		add_memory_event(&list, request, PERFCTR_MEM_STORES);
	if (request->record.events)
		add_other_events(&list, request);
	return list;
}

static const char *leave_out_stores(const struct record_request *request,
				    const struct perfctr_refusal *refusal)
{
	if (refusal->reason != PERFCTR_UNSUPPORTED_EVENT || refusal->event != 1)
		return NULL;
	warnx("this CPU can't sample stores: sampling loads alone");
	return ((const struct mem_request *)request)->without_stores;
}

static bool mem_option(struct mem_request *request, int option, const char *argument)
{
	switch (option) {
	case OPTION_TYPE:
		parse_types(request, argument);
		return true;
	case OPTION_LDLAT:
		request->ldlat = parse_number("--ldlat", argument, MIN_LDLAT, MAX_LDLAT);
		return true;
	case 'U':
		request->user = true;
		return true;
	case 'K':
		request->kernel = true;
		return true;
	default:
		return record_option(&request->record, option, argument);
	}
}

static int record_memory_events(struct mem_request *request)
{
	if (!request->loads && !request->stores) {
		request->loads = true;
		request->stores = true;
		request->without_stores = list_events(request, false);
		request->record.fall_back = leave_out_stores;
	}
	if (request->ldlat && !request->loads)
		die("--ldlat is a threshold for loads, and -t leaves them out");
	request->record.events = list_events(request, request->stores);
	request->record.sample_type |= PERFCTR_SAMPLE_ADDR | PERFCTR_SAMPLE_WEIGHT |
				       PERFCTR_SAMPLE_DATA_SRC;
	return make_recording(&request->record);
}

int cmd_mem(int argc, char **argv)
{
	static const struct option options[] = {
		{ "type", required_argument, NULL, OPTION_TYPE },
		{ "ldlat", required_argument, NULL, OPTION_LDLAT },
		{ "all-user", no_argument, NULL, 'U' },
		{ "all-kernel", no_argument, NULL, 'K' },
		RECORD_LONG_OPTIONS,
		TARGET_LONG_OPTIONS,
		{ NULL, 0, NULL, 0 },
	};
	static const char letters[] = RECORD_SHORT_OPTIONS TARGET_SHORT_OPTIONS "UK";
	struct mem_request request = { .record.viewer = "perf mem report" };
	bool recording = false;

	for (;;) {
		int index = -1;
		int option = getopt_long(argc, argv, letters, options, &index);

		if (option == 'h') {
			usage();
			return 0;
		}
		if (option == -1) {
			/* As in perf mem, options may come before and after the word "record". */
			if (recording || optind == argc || strcmp(argv[optind], "record"))
				break;
			recording = true;
			optind++;
			continue;
		}
		/* As in perf mem, -t means --type. Threads are named with --tid alone. */
		if (option == 't' && index < 0)
			option = OPTION_TYPE;
		if (!mem_option(&request, option, optarg))
			bad_usage(argv[0]);
	}
	if (!recording) {
		warnx("mem has one action, record; 'perf mem report' shows the recording");
		bad_usage(argv[0]);
	}
	target_finish(&request.record.target, argv + optind);
	return record_memory_events(&request);
}
