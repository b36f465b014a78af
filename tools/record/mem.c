// SPDX-License-Identifier: LGPL-2.1-or-later
/* The command line of `perfctr mem record`. */
#include <ctype.h>

#include "arguments.h"
#include "options.h"
#include "text.h"

#define MIN_LDLAT 3
#define MAX_LDLAT 65535

enum {
	OPTION_TYPE = OPTION_OF_SUBCOMMAND,
	OPTION_LDLAT
};

struct mem_request {
	struct record_request record; /* first: leave_out_stores() casts it to this struct */
	bool loads, stores;
	unsigned int ldlat;
	char *without_stores;
};

static void usage(void)
{
	printf("Usage: perfctr mem record [OPTION...] [--] [COMMAND [ARG...]]\n"
	       "Samples loads and stores, with address, latency and source, for perf mem report.\n\n"
	       "What to sample:\n"
	       "  -t, --type LIST         load, store or load,store (both, if the CPU has both)\n"
	       "      --ldlat N           sample only loads slower than N cycles (%d; on AMD, all)\n"
	       "  -U, --all-user          sample user mode alone\n"
	       "  -K, --all-kernel        sample kernel mode alone\n"
	       "  -e, --event LIST        ldlat-loads, ldlat-stores, or other events to sample beside them\n"
	       "  -a, -C, -p, --tid, -i   the target, as for perfctr record\n"
	       "%s",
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
	snprintf(name + length, sizeof(name) - length, "%s%s", request->record.all_user ? "u" : "",
		 request->record.all_kernel ? "k" : "");
	list_append(list, name);
}

static char *list_events(const struct mem_request *request, bool stores)
{
	char *list = NULL;

	if (request->loads)
		add_memory_event(&list, request, PERFCTR_MEM_LOADS);
	if (stores)
		add_memory_event(&list, request, PERFCTR_MEM_STORES);
	if (request->record.events)
		list_append(&list, request->record.events);
	return list;
}

static const char *leave_out_stores(const struct record_request *request,
				    const struct perfctr_refusal *refusal)
{
	if (refusal->reason != PERFCTR_UNSUPPORTED_EVENT || refusal->event != 1)
		return NULL;
	notice(request, "this CPU can't sample stores: sampling loads alone");
	return ((const struct mem_request *)request)->without_stores;
}

static _Noreturn void list_perf_names(void)
{
	puts("ldlat-loads\nldlat-stores\nmem-ldst");
	exit(EXIT_SUCCESS);
}

/* perf mem has names of its own for the memory events. Each adds to the types. */
static void add_events(struct mem_request *request, const char *list)
{
	char *copy = must(strdup(list)), *rest = copy, *word, *others = NULL;

	if (is_word(list, "list"))
		list_perf_names();
	while ((word = strsep(&rest, ","))) {
		bool loads = is_word(word, "ldlat-loads") || is_word(word, "mem-ldst");
		bool stores = is_word(word, "ldlat-stores") || is_word(word, "mem-ldst");

		request->loads |= loads;
		request->stores |= stores;
		if (!loads && !stores)
			list_append(&others, word);
	}
	if (others)
		list_append(&request->record.events, others);
	free(others);
	free(copy);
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
		request->record.all_user = true;
		return true;
	case 'K':
		request->record.all_kernel = true;
		return true;
	case 'e':
		add_events(request, argument);
		return true;
	case 'f': /* it lets perf mem report read another user's file */
		return true;
	case 'p':
		/* In perf mem, -p takes no argument and asks for physical addresses. */
		if (!isdigit((unsigned char)argument[strspn(argument, SPACES)]))
			refuse_flag_by_name("phys-data");
		return record_option(&request->record, option, argument);
	default:
		return record_option(&request->record, option, argument);
	}
}

/* IBS gives a latency only to a load that misses, so any real threshold would drop every hit. */
static unsigned int default_ldlat(void)
{
	struct perfctr_info info = { .size = sizeof(info) };
	bool has_ibs = !perfctr_get_info(&info, NULL) && info.features & PERFCTR_HAS_IBS;

	return has_ibs ? MIN_LDLAT : PERFCTR_DEFAULT_LDLAT;
}

static int record_memory_events(struct mem_request *request)
{
	if (request->ldlat && request->stores && !request->loads)
		die("--ldlat is a threshold for loads, and -t leaves them out");
	request->ldlat = request->ldlat ?: default_ldlat();
	if (!request->loads && !request->stores) {
		request->loads = true;
		request->stores = true;
		request->without_stores = list_events(request, false);
		request->record.fall_back = leave_out_stores;
	}
	request->record.events = list_events(request, request->stores);
	return make_recording(&request->record);
}

static bool is_short_for(const char *text, const char *word)
{
	return strlen(text) >= 3 && starts_with(word, text);
}

int cmd_mem(int argc, char **argv)
{
	static const struct option own[] = {
		{ "type", required_argument, NULL, OPTION_TYPE },
		{ "ldlat", required_argument, NULL, OPTION_LDLAT },
		{ "force", no_argument, NULL, 'f' },
	};
	static const char letters[] = RECORD_SHORT_OPTIONS "UKf";
	const struct option *options = record_long_options(own, ARRAY_SIZE(own));
	struct mem_request request = { 0 };
	bool recording = false;

	request_init(&request.record, "perf mem report");
	request.record.addresses = true;
	request.record.weights = true;
	request.record.one_cgroup_for_all = true;
	for (;;) {
		int index = -1;
		int option = getopt_long(argc, argv, letters, options, &index);

		if (option == 'h') {
			usage();
			return 0;
		}
		if (option == -1) {
			/* As in perf mem, options may come before and after the word "record". */
			if (recording || optind == argc || !is_short_for(argv[optind], "record"))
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
	request_finish(&request.record, argv + optind);
	return record_memory_events(&request);
}
